import numpy as np
import pytest
from matplotlib.figure import Figure

from keeptrack._util.errors import InputError
from keeptrack.report.sweep_plot import plot_sweep, track_colours
from keeptrack.sweep import cluster_sweep, track_sweep


def test_flat_axes_show_each_track_in_the_plane_where_it_spreads():
    centroids = np.random.default_rng(0).normal(size=(4, 3, 3)) * [1, 0.01, 1]
    sweep, ax = track_sweep(centroids, range(4)), Figure().add_subplot()
    assert plot_sweep(sweep, ax, beta=3) is ax
    lines, _ = ax.get_legend_handles_labels()
    assert np.array_equal([line.get_xydata() for line in lines], sweep.centroids.swapaxes(0, 1)[..., [0, 2]])
    assert np.array_equal([text.get_position() for text in ax.texts], sweep.centroids[3][:, [0, 2]])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "z")


@pytest.mark.parametrize(
    ("dimensions", "projection", "label"), [(1, None, "β"), (3, "3d", "x"), (9, "3d", "PC 1")]
)
def test_any_dimension_is_drawn_over_its_trajectory(dimensions, projection, label, tmp_path):
    sweep = cluster_sweep(np.random.default_rng(0).normal(size=(3, 50, dimensions)), range(3), 2)
    ax = plot_sweep(sweep, Figure().add_subplot(projection=projection))
    ax.figure.savefig(tmp_path / "sweep.png")
    assert ax.get_xlabel() == label
    assert len(ax.lines) == 1 + 2 * 2


def test_a_flat_sweep_is_refused_on_solid_axes():
    with pytest.raises(InputError, match="flat axes"):
        plot_sweep(track_sweep([[[0, 0]]], [0]), Figure().add_subplot(projection="3d"))


def test_neighbouring_tracks_differ_in_colour():
    places = np.random.default_rng(0).permutation(30)
    colours = np.array(track_colours(track_sweep([places[:, None]], [0])))[np.argsort(places)]
    assert (colours[1:] != colours[:-1]).all()
