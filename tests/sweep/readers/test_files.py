import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy.io import savemat

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers import read_files, track_files

VALUES = [1.5, 2.0]
GIVEN = np.array([[[0, 1], [5, 6], [9, 2]], [[5.5, 6], [9, 2.5], [0.5, 1]]])
TRACKED = [[[0, 1], [5, 6], [9, 2]], [[0.5, 1], [5.5, 6], [9, 2.5]]]
VISITS = np.tile([0, 0, 1, 1, 2, 2], 4)
TRAJECTORIES = np.array(TRACKED)[:, VISITS]
TIMES = 0.25 * np.arange(len(VISITS))


def csv(name, header, row, sets=GIVEN, values=VALUES):
    lines = [
        row.format(beta=beta, i=i, t=i / 4, x=x, y=y)
        for beta, points in zip(values, sets, strict=True)
        for i, (x, y) in enumerate(points)
    ]
    Path(name).write_text("\n".join([header, *lines]))
    return name


def assert_tracked(paths, **settings):
    sweep = track_files(paths, settings)
    assert sweep.parameters.tolist() == VALUES
    assert sweep.centroids == pytest.approx(np.array(TRACKED))
    return sweep


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("rho,u,v", "{beta},{x},{y}"),
        ("", "{beta} {x} {y}"),
        ("X;Y;Beta", "{x};{y};{beta}"),
        (",Re,Cluster,x (m),y (m)", "{i},{beta},{i},{x},{y}"),
        ("mu,alpha,beta", "{beta},{x},{y}"),
        ("y,x,rho,remarks", "{y},{x},{beta},checked"),
        ("u,v,rho", "{x},{y},{beta}"),
        ("k,x,y", "{beta},{x},{y}"),
        ("T,label,x,y", "{beta},{i},{x},{y}"),
        ("beta,name,x,y", "{beta},centroid {i},{x},{y}"),
    ],
)
def test_centroids_in_one_csv(header, row):
    assert_tracked(csv("c.csv", header, row))


def test_the_parameter_can_be_named():
    assert_tracked(csv("c.csv", "u,v,Rho", "{x},{y},{beta}"), parameter="rho")


@pytest.mark.parametrize(
    ("header", "row"),
    [("x,y", "{x},{y}"), ("", "{x},{y}"), ("u,v", "{x},{y}"), ("rho,u,v", "{beta},{x},{y}")],
)
def test_one_csv_for_each_value(header, row):
    assert_tracked([csv(f"run2_rho-{VALUES[i]}.csv", header, row, [GIVEN[i]], [VALUES[i]]) for i in (1, 0)])


def test_files_may_order_their_columns_differently():
    first = csv("a.csv", "beta,u,v", "{beta},{x},{y}", GIVEN[:1], VALUES[:1])
    assert_tracked([first, csv("b.csv", "v,u,beta", "{y},{x},{beta}", GIVEN[1:], VALUES[1:])])


def test_trajectories_in_csv_are_sorted_by_time_and_give_dt():
    path = Path(csv("t.csv", "time,rho,x,y", "{t},{beta},{x},{y}", TRAJECTORIES))
    header, *rows = path.read_text().splitlines()
    path.write_text("\n".join([header, *reversed(rows)]))
    assert assert_tracked(path, k=3).transitions(2).times[0, 1] == 0.5


def test_npz_with_labels_of_ones_own():
    np.savez("c.npz", centroids=GIVEN, beta=VALUES, labels=[[0, 1, 2], [2, 0, 1]], dt=0.1)
    sweep = assert_tracked("c.npz")
    assert (np.array(sweep.labels) == [0, 1, 2]).all()
    assert sweep.dt == 0.1


def test_one_array_file_for_each_value():
    for value, trajectory in zip(VALUES, TRAJECTORIES, strict=True):
        np.savez(f"run{int(7 / value)}.npz", states=trajectory, parameter=value, t=TIMES)
        np.save(f"rho_{value}.npy", trajectory)
    assert assert_tracked(Path().glob("*.npz"), k=3).dt == 0.25
    assert assert_tracked(Path().glob("*.npy"), k=3).dt is None


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
def test_netcdf_dimensions_are_found_by_name(engine):
    array = xr.DataArray(TRAJECTORIES, {"rho": VALUES, "time": TIMES, "dim": ["x", "y"]}, name="state")
    array.transpose("time", "dim", "rho").to_netcdf("one.nc", engine=engine)
    array.to_dataset("dim").to_netcdf("split.nc", engine=engine)
    for index in (0, 1):
        array.rename(rho="beta")[index].to_netcdf(f"part{index}.nc", engine=engine)
    for paths in ("one.nc", "split.nc", ["part0.nc", "part1.nc"]):
        assert assert_tracked(paths, k=3).dt == 0.25


@pytest.mark.parametrize("name", ["tracked.nc", "tracked.csv"])
def test_a_result_can_be_tracked_again(name):
    assert_tracked(csv("c.csv", "beta,x,y", "{beta},{x},{y}")).save(name)
    assert_tracked(name, method="flexible")


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("beta,x\n1,0\n1,1\n2,0\n2,1\n3,0\n", {}, "β = 3 has 1 centroids"),
        ("beta,x,y\n1,0,0\n2,0,\n", {}, "line 3: column 'y' is empty, NaN or infinite at β = 2"),
        ("beta,x\n1,0\n,1\n", {}, "line 3 has no parameter value"),
        ("u,v,rho\n0,1,5\n2,3,5\n4,1,6\n6,3,6\n", {}, "not clear which column"),
        ("x,y\n0,1\n2,3\n", {}, "does not hold its parameter value"),
        ("beta,x\n1,0\n", {"parameter": "rho"}, "no column 'rho'"),
        ("beta,t,x\n1,0,0\n1,1,1\n", {}, "-k"),
        ("beta,t,x\n1,0,0\n1,1,1\n1,0,2\n", {"k": 1}, "line 4: the time is missing or repeated at β = 1"),
        ("beta,x\n1,0\n1,1\n2,0\n2,1\n1,3\n1,4\n", {"k": 1}, "line 6: a second block of rows at β = 1"),
    ],
)
def test_a_bad_csv_is_named_with_its_fault(text, settings, message):
    Path("bad.csv").write_text(text)
    with pytest.raises(InputError, match=f"^bad.csv.*{message}"):
        track_files("bad.csv", settings)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"centroids": np.array([[0], [1, 2]], object), "beta": VALUES}, "pickled"),
        ({"centroids": GIVEN}, "no parameter values"),
        ({"a": GIVEN, "b": GIVEN, "beta": VALUES}, "not clear which"),
        ({"centroids": GIVEN, "beta": [1, 2, 3]}, "3 parameter values"),
        ({"centroids": GIVEN, "beta": ["a", "b"]}, "real numbers"),
    ],
)
def test_a_bad_npz_is_named_with_its_fault(arrays, message):
    np.savez("bad.npz", **arrays)
    with pytest.raises(InputError, match=f"^bad.npz.*{message}"):
        track_files("bad.npz")


def test_among_many_files_those_at_fault_are_named():
    for name, value in {"a": 1, "b": 2, "c": 2}.items():
        np.savez(name, centroids=GIVEN[0], beta=value)
    with pytest.raises(InputError, match=r"^b.npz, c.npz: β = 2 is repeated"):
        track_files(["a.npz", "b.npz", "c.npz"])


def test_a_file_given_twice_is_not_two_runs():
    np.save("rho_1.npy", TRAJECTORIES[0])
    with pytest.raises(InputError, match="given twice"):
        read_files(["rho_1.npy", "./rho_1.npy"], {"k": 3})


def test_a_clock_in_an_array_is_refused_until_it_is_named():
    for value, trajectory in zip(VALUES, TRAJECTORIES, strict=True):
        np.save(f"rho_{value}.npy", np.column_stack([TIMES, trajectory]))
    paths = sorted(Path().glob("*.npy"))
    with pytest.raises(InputError, match=r"column '1' only rises.*--time-column 1.*--columns 2,3\."):
        read_files(paths, {"k": 3})
    assert assert_tracked(paths, k=3, time_column=1).dt == 0.25
    assert assert_tracked(paths, k=3, columns="2,3").dt is None


def test_arrays_and_their_components_can_be_chosen_by_name():
    array = xr.DataArray(TRAJECTORIES, {"rho": VALUES, "tau": TIMES, "dim": ["u", "v"]}, name="state")
    array.to_dataset("dim").assign(p=array[..., 0] + 1).transpose().to_netcdf("split.nc")
    with pytest.raises(InputError, match=r"not clear which.*--columns"):
        read_files("split.nc", {"k": 3})
    given = read_files("split.nc", {"k": 3}, columns="u,v", time_column="tau")
    assert given.description.endswith("rho, 1.5 to 2. Time: tau, dt = 0.25.\nCoordinates: u, v. Left out: p.")
    assert np.array_equal(given.points, TRAJECTORIES)
    array.to_netcdf("one.nc")
    given = read_files("one.nc", {"k": 3}, columns=["v"], time_column="tau")
    assert np.array_equal(given.points, TRAJECTORIES[..., 1:])


def test_netcdf_may_have_an_axis_of_runs():
    array = xr.DataArray(TRAJECTORIES, {"rho": VALUES, "time": TIMES, "dim": ["x", "y"]}, name="state")
    xr.concat([array, array + 1], "seed").to_netcdf("runs.nc")
    given = read_files("runs.nc", {"k": 3})
    assert given.parameters == VALUES * 2
    assert np.array_equal(given.points, [*TRAJECTORIES, *TRAJECTORIES + 1])

    array.swap_dims(rho="run").to_netcdf("sweep1.nc")
    with pytest.raises(InputError, match="--parameter one of rho"):
        read_files("sweep1.nc", {"k": 3})
    assert_tracked("sweep1.nc", k=3, parameter="rho")


def write_workbook(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")


def write_zarr(path):
    path.mkdir()
    (path / "zarr.json").write_text("{}")


@pytest.mark.parametrize("name", ["data", "data.csv", "data.npz", "data.nc"])
@pytest.mark.parametrize(
    ("write", "called"),
    [
        (write_workbook, "Excel"),
        (write_zarr, "Zarr"),
        (lambda path: savemat(path, {"x": GIVEN}, appendmat=False), "MATLAB"),
        (lambda path: path.write_bytes(pickle.dumps([1.5, 2.5])), "pickle"),
    ],
)
def test_a_format_that_is_not_read_is_named_whatever_the_file_is_called(name, write, called):
    write(Path(name))
    with pytest.raises(InputError, match=f"{called}.* does not read. Save its numbers as CSV"):
        read_files(name)


def test_an_array_under_another_name_is_read():
    with Path("c.dat").open("wb") as file:
        np.savez(file, centroids=GIVEN, beta=VALUES)
    assert_tracked("c.dat")


@pytest.mark.parametrize("suffix", [".csv", ".npy", ".nc"])
def test_names_with_stray_bytes_and_escapes_are_read(suffix):
    for value, points in zip(VALUES, GIVEN, strict=True):
        np.savetxt("c.csv", points, header="u\x1b[31m v")
        np.save("c.npy", points)
        xr.DataArray(points, name="centroids").to_netcdf("c.nc")
        Path("c" + suffix).rename(os.fsdecode(b"caf\xe9\x1b[31m_rho_") + f"{value}{suffix}")
    paths = list(Path().glob("caf*"))
    assert_tracked(paths)
    assert all(map(str.isprintable, read_files(paths).description.split("\n")))
