import numpy as np
import pytest
import xarray as xr

import keeptrack as kt
from keeptrack.holes.score import identity_score
from keeptrack.holes.sphere import sun
from tests.holes import oracle
from tests.holes.scenes import caps, events_of, ids_by_frame, restless, stack


def assert_agrees_with_the_oracle(maps, **settings):
    catalogue = kt.track_holes(maps, "published", **settings)
    layout = catalogue.layout
    regions, links, reasons = oracle.track(
        layout.to_grid(maps.values) > 0.7, sun.to_days(maps.time), layout.grid, **settings
    )
    assert catalogue.regions["id"].tolist() == [region.id for region in regions]
    assert catalogue.links.set_index(["source", "target"])["overlap"].to_dict() == pytest.approx(links)
    for explanation in catalogue.explain(regions[-1].id, maps.time.values[-1]):
        found = {row.id: (row.vote, row.overlap) for row in explanation.candidates.itertuples()}
        assert found == {
            id: pytest.approx(pair, abs=1e-6) for id, pair in reasons[explanation.region].items()
        }


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"weighted_vote": False, "neighbours": 4},
        {"vote_threshold": 0, "window_days": 2, "overlap_threshold": 0.3},
    ],
    ids=str,
)
def test_it_agrees_with_the_plain_reading(seed, settings):
    assert_agrees_with_the_oracle(restless(seed), **settings)


def test_the_window_includes_its_last_day_and_always_the_map_before():
    hole, other = caps((0, 100, 10)), caps((0, 250, 10))
    assert ids_by_frame(kt.track_holes(stack([hole, other, hole], [0, 1, 6]), "published")) == [[1], [2], [1]]
    assert ids_by_frame(kt.track_holes(stack([hole, other, hole], [0, 1, 6.01]), "published")) == [
        [1],
        [2],
        [3],
    ]
    assert ids_by_frame(kt.track_holes(stack([hole, hole], [0, 400]), "published")) == [[1], [1]]


def test_the_lower_id_wins_a_tie_and_the_other_has_merged():
    maps = stack([caps((0, 80, 8), (0, 120, 8)), caps((0, 100, 25))])
    catalogue = kt.track_holes(maps, "published")
    assert ids_by_frame(catalogue) == [[1, 2], [1]]
    assert events_of(catalogue) == [(1, "merge", 1, 2)]


def test_pieces_share_an_id_and_history_takes_them_together():
    catalogue = kt.track_holes(stack([caps((0, 100, 25)), caps((0, 80, 8), (0, 120, 8))]), "published")
    assert ids_by_frame(catalogue) == [[1], [1, 1]]
    both = catalogue.history.iloc[-1]
    assert (both.n_regions, both.lon, both.area_sr) == pytest.approx(
        (2, 100, catalogue.regions["area_sr"][1:].sum())
    )


class TestOnRealMaps:
    @pytest.fixture
    def maps(self, data):
        return xr.load_dataset(data / "chmap-2010.nc")

    def test_it_agrees_with_the_plain_reading(self, maps):
        assert_agrees_with_the_oracle(maps["mask"][:24])

    def test_it_finds_the_published_ids(self, maps):
        catalogue = kt.track_holes(maps["mask"], "published")
        labels, published = catalogue.labels().values, maps["published_id"].values
        assert identity_score(published, labels) >= 0.92

        (id,) = np.unique(labels[2][published[2] == 7])
        (on_the_seam,) = catalogue.regions.query(f"frame == 2 and id == {id}").itertuples()
        assert id in labels[2, :, 0]
        assert id in labels[2, :, -2]
        assert min(on_the_seam.lon, 360 - on_the_seam.lon) < 10

        shown = np.flatnonzero((published == 6).any(axis=(1, 2)))
        assert np.diff(shown).max() > 5
        assert len({np.bincount(labels[frame][published[frame] == 6]).argmax() for frame in shown}) == 1
