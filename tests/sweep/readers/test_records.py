"""What solvers leave behind: uneven steps, a line cut short, wall clocks, and layouts of their own."""

from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers import read_files
from tests.sweep.readers.test_tables import CIRCLES, TIMES, VALUES, advised, assert_circles, one_file_each

K = {"k": 4}


def circles_at(*clocks, fmt="%.8e"):
    paths = [f"Re_{value}.dat" for value in VALUES]
    for path, value, times in zip(paths, VALUES, clocks, strict=True):
        rows = np.column_stack([times, value / 100 * np.cos(times), value / 100 * np.sin(times)])
        np.savetxt(path, rows, fmt, header="Time Cd Cl")
    return paths


def assert_turning_at_one_radian(given):
    for points in given.points:
        turns = np.diff(np.unwrap(np.arctan2(points[:, 1], points[:, 0])))
        assert turns / given.settings.dt == pytest.approx(1, abs=0.01)


def adaptive(usual, period=40):
    return np.cumsum(usual * (1 + 0.3 * np.sin(2 * np.pi * np.arange(300) / period)))


@pytest.mark.parametrize("dt", [None, 0.2])
@pytest.mark.parametrize(
    "clocks",
    [
        [adaptive(0.25), adaptive(0.17), adaptive(0.12)],
        [adaptive(0.25, period=4)] * 3,
        [TIMES, TIMES / 2, TIMES],
        [TIMES, np.delete(TIMES, [40, 41]), TIMES],
    ],
)
def test_uneven_steps_are_resampled(clocks, dt):
    given = read_files(circles_at(*clocks), K | {"dt": dt})
    assert given.parameters == VALUES
    assert dt in (None, given.settings.dt)
    assert "resampled to dt" in given.description
    assert_turning_at_one_radian(given)


def test_times_that_were_saved_with_few_digits_are_even():
    given = read_files(circles_at(*[np.arange(300) / 30] * 3, fmt=["%.2f", "%.8f", "%.8f"]), K)
    assert not given.resampled
    assert_turning_at_one_radian(given)


def test_a_gap_in_a_record_is_not_filled():
    given = read_files(circles_at(TIMES, np.delete(TIMES, range(30, 60)), TIMES), K)
    assert (given.parameters, given.first_times) == ([100, 150, 150, 200], [0.25, 0.25, 15.25, 0.25])
    assert_turning_at_one_radian(given)


def test_resampling_to_far_more_samples_is_refused():
    with pytest.raises(InputError, match="longer step with --dt"):
        read_files(circles_at(TIMES, TIMES / 1000, TIMES), K)


@pytest.mark.parametrize("row", ["{t:e}\t{x:e}\t{y:e}", "{t} ({x:e} {y:e})"])
@pytest.mark.parametrize("lost", [1, 2, 4, 8, 14, 20])
def test_a_last_line_that_is_cut_short_is_left_out(row, lost):
    paths = one_file_each("# Time U" if "(" in row else "# Time Cd Cl", row)
    paths[1].write_text(paths[1].read_text().rstrip()[:-lost])
    given = read_files(paths, K)
    assert given.points[1] == pytest.approx(CIRCLES[1, :-1], abs=1e-5)
    assert "line 101 of Re_150.dat, which is cut short" in given.description


@pytest.mark.parametrize("row", ["{t},{x:e},{y:e}", "{t},{x:g},{y:g}", "{t},{x},{y}"])
def test_a_whole_last_line_needs_no_line_end(row):
    paths = one_file_each("t,u,v", row)
    for path in paths:
        path.write_text(path.read_text().rstrip())
    assert_circles(read_files(paths, K))


@pytest.mark.parametrize(
    ("header", "row", "dt"),
    [
        ('"Iteration","CL","CD","Time(min)"', "{i},{x},{y},{square}", None),
        ('"Time_Iter", "Time(sec)" , "CD" , "CL"', "{i},0.0{n},{x},{y}", None),
        ('"Time_Iter", "Cur_Time", "Time(sec)" , "CD" , "CL"', "{i},{t},0.0{n},{x},{y}", 0.25),
        ("Time(sec),u,v", "{t},{x},{y}", 0.25),
        ("time,u,v,walltime", "{t},{x},{y},8{Re}.4", 0.25),
    ],
)
def test_a_wall_clock_is_neither_time_nor_coordinate_nor_parameter(header, row, dt):
    assert_circles(read_files(one_file_each(header, row), K), dt)


def test_a_column_that_disagrees_with_the_names_is_not_taken_in_silence():
    paths = one_file_each("time,x,y,cells", "{t},{x},{y},8{Re}")
    by_name, by_column = advised(paths, K, "not clear which column is the parameter")
    assert_circles(read_files(paths, by_name, columns="x,y"))
    assert read_files(paths, by_column).parameters == [8100, 8150, 8200]


def test_numbered_files_take_the_parameter_from_their_first_column():
    paths = one_file_each("Re,time,x,y", "{Re},{t},{x},{y}")
    paths = [path.rename(f"wake_{number}.csv") for number, path in enumerate(paths)]
    assert_circles(read_files(paths, K))
    paths[1].write_text(paths[1].read_text().replace("150,12.5,", ",12.5,"))
    with pytest.raises(InputError, match=r"wake_1.csv, line 51 has no parameter value"):
        read_files(paths, K)


@pytest.mark.parametrize(
    ("name", "header", "called"),
    [
        ("Re_{}.dat", 'TITLE = "f"\nVARIABLES = "Time", "Cd", "Cl"\nZONE T="c", I=100, F=POINT', "Tecplot"),
        ("Re_{}/cyl.his", "1\n2.0 0.0", "Nek5000"),
    ],
)
def test_a_layout_that_is_not_read_is_named(name, header, called):
    with pytest.raises(InputError, match=f"{called}.*Save it as CSV"):
        read_files(one_file_each(header, "{t} {x} {y}", name), K)


def test_the_axis_that_matches_the_times_is_time():
    for value, circle in zip(VALUES, CIRCLES, strict=True):
        np.savez(f"Re_{value}.npz", t=TIMES, y=circle.T)
        xr.Dataset({"state": (("a", "n"), circle.T), "t": ("n", TIMES)}).to_netcdf(f"Re_{value}.nc")
    np.savez("all.npz", t=TIMES, states=CIRCLES.swapaxes(1, 2), parameters=VALUES)
    for paths in ("Re*.npz", "Re*.nc", "all.npz"):
        assert_circles(read_files(sorted(Path().glob(paths)), K))
    np.savez("Re_1.npz", t=TIMES[1:], y=CIRCLES[0])
    with pytest.raises(InputError, match="99 times"):
        read_files("Re_1.npz", K)


def test_values_are_stated_in_the_order_of_the_files():
    paths = one_file_each("t,u,v", "{t},{x},{y}", "Re_0_{}k.csv")
    np.savez("first.npz", t=TIMES, states=CIRCLES[0])
    given = read_files([paths[2], "first.npz", paths[1]], K, values=[200, 100, 150])
    radii = [round(100 * np.hypot(*points[0])) for points in given.points]
    assert sorted(radii) == VALUES
    assert given.parameters == radii
    assert "  β = 200: Re_0_200k.csv" in given.description.splitlines()
    with pytest.raises(InputError, match="2 values for 3 files"):
        read_files(paths, K, values=[1, 2])


def test_values_do_not_overrule_a_file_that_holds_several():
    np.savez("all.npz", states=CIRCLES, parameters=VALUES)
    with pytest.raises(InputError, match="Leave out --values"):
        read_files("all.npz", K, values=[1])


def test_the_command_takes_values_and_says_which_file_got_which(command):
    paths = one_file_each("t,u,v", "{t},{x},{y}", "Re_{}k.csv")
    run = command("sweep", "track", *paths, "-k", 4, "--values", "-1,1.5,2e3", "-o", "s.csv")
    assert run.returncode == 0
    assert "  β = -1: Re_100k.csv\n  β = 1.5: Re_150k.csv\n  β = 2000: Re_200k.csv" in run.stderr


def test_the_run_says_how_it_read_a_dash():
    given = read_files(one_file_each("t,u,v", "{t},{x},{y}", "Re-{}.csv"), K)
    assert_circles(given)
    assert "hyphen, not a minus" in given.description


@pytest.mark.parametrize(
    "pattern",
    [
        "sweep-uneven-steps/*",
        "sweep-last-line-cut/in-a-number/*",
        "sweep-last-line-cut/column-missing/*",
        "sweep-su2-wall-clock/with-cur-time/*",
        "sweep-time-on-last-axis/two-rows/*",
        "sweep-walltime-as-parameter/*",
    ],
)
def test_the_sample_cases(cases, pattern):
    given = read_files(sorted(cases.glob(pattern)), K)
    assert given.parameters == VALUES
    assert_turning_at_one_radian(given)
