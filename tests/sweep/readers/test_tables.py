"""Tables of states on circles of radius Re / 100, a quarter of a time unit apart."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers import read_files, track_files

VALUES = [100, 150, 200]
TIMES = 0.25 * np.arange(1, 101)
CIRCLES = np.multiply.outer(np.array(VALUES) / 100, np.column_stack([np.cos(TIMES), np.sin(TIMES)]))
PROBES = "# Probe 0 (1 0 0)\n# Probe 1 (4 0 0)\n"
FLUENT = '"cl-rfile"\n"Time Step" "cl etc.."\n'


def lines(row, index, count=None):
    samples = enumerate(zip(TIMES[:count], CIRCLES[index], strict=False))
    share = 1 / (count or 1)
    return [
        row.format(Re=VALUES[index], i=i + 1, t=t, x=x, y=y, n=7 * i % 5 + 30, share=share, square=t * t)
        for i, (t, (x, y)) in samples
    ]


def one_file_each(header, row, name="Re_{}.dat", count=None):
    paths = [Path(name.format(value)) for value in VALUES]
    for index, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([header, *lines(row, index, count)]) + "\n")
    return paths


def one_file(header, row, count=None):
    Path("all.csv").write_text(
        "\n".join([header, *(line for i in range(3) for line in lines(row, i, count))])
    )
    return "all.csv"


def assert_circles(given, dt=0.25, count=None):
    """Any further coordinates are zero."""
    points = np.array(given.points)
    assert given.parameters == VALUES
    assert points[..., :2] == pytest.approx(CIRCLES[:, :count], abs=1e-5)
    assert not points[..., 2:].any()
    assert given.settings.dt == dt


def advised(paths, settings, cause):
    """The settings that each piece of advice in the refusal leads to."""
    with pytest.raises(InputError, match=cause) as refusal:
        read_files(paths, settings)
    options = re.findall(r"pass --([a-z-]+) (.+?)\.(?: |$)", str(refusal.value))
    return [settings | {option.replace("-", "_"): shlex.split(value)[0]} for option, value in options]


@pytest.mark.parametrize(
    ("header", "row", "names"),
    [
        (
            "# Force coefficients\n# lRef : 1\n#\n# Time   \tCd(f) \tCd(r)",
            "{t} \t{x:e}\t{y:e}",
            "Cd(f) Cd(r)",
        ),
        ("# Time Cd Cl", "{t}\t{x}\t{y}", "Cd Cl"),
        ("# Time Cd Cl", "{t}\t{x} {y}", "Cd Cl"),
        ("# Time \tCd \tCl \tCd\tCl", "{t}\t{x}\t{y}", "column2 column3"),
        (PROBES + "#   Probe   0   1\n#    Time", "   {t}   {x}   {y}", "probe0 probe1"),
        (PROBES + "# Time 0 1", "{t} {x} {y}", "probe0 probe1"),
        (PROBES * 200 + "# Time", "{t} {x} {y}", "probe0 probe1"),
        ("#  x  1  4\n#  y  0  0\n#  z  0  0\n#  Time", "{t} {x} {y}", "column2 column3"),
        ("# Probe 0 (1 0 0)\n#  Probe  0\n#  Time", " {t}  ({x} {y} 0)", "probe0_x probe0_y probe0_z"),
        (
            "# CofR : (0 0 0)\n# Time \t(total_x total_y total_z)",
            "{t}\t({x} {y} 0)",
            "total_x total_y total_z",
        ),
        ("# Time  f(p v)", "{t}\t(({x} {y} 0) (0 0 0))", "f_p_x f_p_y f_p_z f_v_x f_v_y f_v_z"),
        ("# Time f(p, v)", "{t} ((({x} {y} 0) (0 0 0)))", "f_p_x f_p_y f_p_z f_v_x f_v_y f_v_z"),
        ("t,u", '{t},"[{x}, {y}]"', "u_x u_y"),
        (FLUENT + '("Time Step" "cl" "cd" "flow-time")', "{i} {x} {y} {t}", "cl cd"),
        (
            '("Time Step" "flow-time" "delta-time" "iters-per-timestep" "a" "b")',
            "{i} {t} .25 {n} {x} {y}",
            "a b",
        ),
        ('"Time_Iter","Inner_Iter",  "Cur_Time"  ,  "CD"  ,  "CL"', "{i}, {n}, {t}, {x}, {y}", "CD CL"),
        ("% Model: a.mph\n% Time (s)    u (m/s)    v (m/s)", "{t}   {x}   {y}", "u (m/s) v (m/s)"),
        ("t [s] u [m] v [m]", "{t} {x} {y}", "u [m] v [m]"),
        ("# Time [s]\tCd\tCl", "{t}\t{x}\t{y}", "Cd Cl"),
        ("# Time U\n", "{t} ({x} {y})", "U_x U_y"),
        ("# t,u,v", "{t} {x} {y}", "u v"),
        ("time,0,1", "{t},{x},{y}", ""),
        ("Time,T,k", "{t},{x},{y}", "T k"),
        ("t,T,beta", "{t},{x},{y}", "T beta"),
        ("time,u,v\ns,m/s,m/s", "{t},{x},{y}", "u v"),
        ("time_s;u;v\n[s];[-];[-]", "{t};{x};{y}", "u v"),
        ("My run,,\nt,u,v\n(s),,°C", "{t},{x},{y}", "u v"),
        ("t u v\ns 1 1", "{t} {x} {y}", "u v"),
    ],
)
def test_tables_as_solvers_and_people_write_them(header, row, names):
    given = read_files(one_file_each(header, row), {"k": 4})
    assert_circles(given)
    assert " ".join(given.names) == names


@pytest.mark.parametrize("name", ["forces/0/coefficient.dat", "probes/0/p", "report-file.out"])
def test_case_folders_give_centroids_on_the_circles(name):
    sweep = track_files(
        one_file_each("# Time\tCd\tCl", "{t}\t{x}\t{y}", "Re_{}/postProcessing/" + name), {"k": 8}
    )
    assert (sweep.parameters.tolist(), sweep.dt, sweep.names) == (VALUES, 0.25, ("Cd", "Cl"))
    assert pytest.approx(np.tile([1, 1.5, 2], (8, 1)), rel=0.05) == np.linalg.norm(sweep.centroids, axis=2).T


@pytest.mark.parametrize(
    ("write", "header", "row", "column"),
    [
        (one_file_each, "", "{t}\t{x}\t{y}", "1"),
        (one_file_each, "", "{t} ({x} {y} 0)", "1"),
        (one_file_each, "u,v,Zeit in s", "{x},{y},{t}", "Zeit in s"),
        (one_file_each, "# Re = 100", "{t} {x} {y}", "1"),
        (one_file, "", "{Re},{t},{x},{y}", "2"),
        (one_file, "Re,tau,u,v", "{Re},{t},{x},{y}", "tau"),
    ],
)
def test_a_clock_is_never_a_coordinate_and_both_ways_out_work(write, header, row, column):
    paths = write(header, row)
    as_time, left_out = advised(paths, {"k": 4}, f"column '{column}' only rises")
    assert_circles(read_files(paths, as_time))
    assert_circles(read_files(paths, left_out), dt=None)


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("t,u,v,cpu", "{t},{x},{y},{square}", "'cpu' only rises"),
        ("t,u,v,flag", "{t},{x},{y},{n}", "'flag' holds whole numbers"),
        ("Re,t,u,v,nu", "{Re},{t},{x},{y},0.{Re}", "'nu' changes only with the parameter"),
    ],
)
def test_other_bookkeeping_beside_a_trajectory_is_refused(header, row, cause):
    paths = one_file_each(header, row)
    (settings,) = advised(paths, {"k": 4}, cause)
    assert_circles(read_files(paths, settings))


def test_a_coordinate_that_only_rises_can_be_stated():
    given = read_files(one_file_each("t,u,s", "{t},{x},{square}"), {"k": 4}, columns=["s", 2])
    assert given.points[0] == pytest.approx(np.column_stack([TIMES**2, CIRCLES[0, :, 0]]))


@pytest.mark.parametrize(
    ("write", "header", "row"),
    [
        (one_file, "beta,x,y,count", "{Re},{x},{y},{n}"),
        (one_file, "Re,x,y,count", "{Re},{x},{y},{n}"),
        (one_file, "Re,u,v,N", "{Re},{x},{y},{n}"),
        (one_file, "Re,u,v,cluster_weight", "{Re},{x},{y},0.{n}"),
        (one_file, "Re,u,v,p", "{Re},{x},{y},{share}"),
        (one_file, "Re,a1,a2,energy", "{Re},{x},{y},0.{n}"),
        (one_file, "", "{Re},{i},{x},{y}"),
        (one_file_each, "x,y,size", "{x},{y},0.{n}"),
    ],
)
def test_measures_beside_centroids_are_refused_and_the_advice_works(write, header, row):
    paths = write(header, row, count=4)
    (settings,) = advised(paths, {}, "--columns")
    assert_circles(read_files(paths, settings), dt=None, count=4)


def test_stating_the_columns_keeps_the_parameter_of_each_file():
    paths = one_file_each("rho,u,v,count", "{Re},{x},{y},{n}", "case{}7.csv", count=4)
    assert_circles(read_files(paths, columns="u,v"), dt=None, count=4)


@pytest.mark.parametrize(
    ("write", "header", "row", "settings"),
    [
        (one_file, "u,v,Re,nu", "{x},{y},{Re},0.{Re}", {"k": 4}),
        (one_file, "mode,Re,u,v", "{i},{Re},{x},{y}", {}),
    ],
)
def test_an_unclear_parameter_is_refused_and_the_advice_works(write, header, row, settings):
    paths = write(header, row, count=5)
    choices = advised(paths, settings, "not clear which column is the parameter")
    (settings,) = [choice for choice in choices if choice["parameter"] == "Re"]
    assert_circles(read_files(paths, settings, columns="u,v"), dt=None, count=5)


def test_the_one_column_that_tells_equal_times_apart_is_the_parameter():
    assert_circles(read_files(one_file("u,v,t,Re", "{x},{y},{t},{Re}"), {"k": 4}))


@pytest.mark.parametrize(
    ("write", "header", "row"),
    [(one_file, "Re,beta,t,x,y", "{Re},2.5,{t},{x},{y}"), (one_file_each, "beta,t,x,y", "2.5,{t},{x},{y}")],
)
def test_a_fixed_beta_is_not_the_parameter_beside_one_that_changes(write, header, row):
    paths = write(header, row)
    settings = advised(paths, {"k": 4}, "--parameter Re")[0]
    assert_circles(read_files(paths, settings, columns="x,y"))


def test_a_temperature_is_not_sorted_as_a_time():
    paths = one_file_each("T,u", "{x},{y}")
    with pytest.raises(InputError, match=r"'T' goes up and down.*list it in --columns"):
        read_files(paths, {"k": 4, "dt": 0.25})
    assert_circles(read_files(paths, {"k": 4}, columns="T,u"), dt=None)


def test_a_run_that_has_settled_keeps_its_first_coordinate():
    paths = one_file_each("t,u,v", "{t},{x},{y}")
    paths[0].write_text("t,u,v\n" + "".join(f"{t},1.5,0\n" for t in TIMES))
    given = read_files(paths, {"k": 4})
    assert (given.parameters, given.names) == (VALUES, ("u", "v"))


@pytest.mark.parametrize("name", ["Re_{}.csv", "Re_{}/postProcessing/forces/0/force.dat"])
def test_one_file_may_be_one_run(name):
    given = read_files(one_file_each("t,u,v", "{t},{x},{y}", name)[1], {"k": 4})
    assert (given.parameters, given.names) == ([150], ("u", "v"))


def test_several_runs_at_one_value_in_files_or_in_one_table():
    paths = [path for run in (1, 2) for path in one_file_each("t,x,y", "{t},{x},{y}", f"Re{{}}_run{run}.csv")]
    given = read_files(paths, {"k": 4})
    assert given.parameters == VALUES * 2
    assert given.description.startswith("Read 6 runs at 3 values.")
    assert [len(given.track().samples(index)) for index in range(3)] == [2, 2, 2]

    rows = [line for run in "ab" for index in range(3) for line in lines(run + ",{Re},{t},{x},{y}", index)]
    Path("all.csv").write_text("\n".join(["run,Re,t,x,y", *rows]))
    given = read_files("all.csv", {"k": 4})
    assert (given.parameters, given.settings.dt) == ([100, 100, 150, 150, 200, 200], 0.25)
    assert np.array(given.points) == pytest.approx(CIRCLES.repeat(2, axis=0))


def test_the_description_names_every_column():
    path = one_file("label,Re,step,t,u,v,note\n,,,s,m,m,", "{n},{Re},{i},{t},{x},{y},fine")
    assert read_files(path, {"k": 4}).description == (
        "Read 3 runs at 3 values. Parameter: Re, 100 to 200. Time: t, dt = 0.25.\n"
        "Coordinates: u, v. Left out: label, step, note, the units on line 2."
    )


def test_the_numbered_header_of_pandas_is_not_a_sample():
    paths = [f"Re_{value}.csv" for value in VALUES]
    for path, circle in zip(paths, CIRCLES, strict=True):
        pd.DataFrame(circle).to_csv(path)
    assert_circles(read_files(paths, {"k": 4}), dt=None)
    pd.DataFrame(CIRCLES[0]).to_csv(paths[0], index=False)
    with pytest.raises(InputError, match="line 1 could hold the columns' names or a point"):
        read_files(paths, {"k": 4})


@pytest.mark.parametrize(
    ("header", "row", "settings", "message"),
    [
        ("t,u,v,stamp", "{t},{x},{y},2024-01-{n}", {}, "'stamp': '2024-01-30' is not a number, nor"),
        ("t,u,v,w", "{t},{x},{y},N/A", {}, "line 2: column 'w' is empty, NaN"),
        ("t,u,v,w", "{t},{x},{y},-1e+300", {}, "line 2: column 'w' is empty, NaN"),
        ("t,u,,v", "{t},{x},{x},{y}", {}, "column 3 holds numbers but has no name"),
        ("t,u,v", "{t},{x},{y}", {"columns": "u,w"}, "no column 'w', only t, u, v"),
        ("t,u,v", "{t},{x},{y}", {"columns": "u,2"}, "a column twice"),
        ("t,u,v", "{t},{x},{y}", {"columns": "u,v", "time_column": "u"}, "two roles"),
    ],
)
def test_no_cell_is_dropped_without_a_word(header, row, settings, message):
    paths = one_file_each(header, row)
    with pytest.raises(InputError, match=message):
        read_files(paths, {"k": 4} | settings)
    assert_circles(read_files(paths, {"k": 4}, columns="u,v"))


def test_files_with_other_coordinates_are_refused_until_they_are_numbered():
    paths = one_file_each("t,u,v", "{t},{x},{y}")
    paths[1].write_text(paths[1].read_text().replace("u,v", "u,p"))
    with pytest.raises(InputError, match=r"has the coordinates u, p, but Re_100.dat has u, v"):
        read_files(paths, {"k": 4})
    assert_circles(read_files(paths, {"k": 4}, columns="2-3"))


def test_the_command_says_what_it_read_and_takes_the_columns(command):
    paths = one_file_each("", "{t} {n} {x} {y}")
    run = command("sweep", "track", *paths, "-k", 4, "--time-column", 1, "--columns", "3,4", "-o", "s.csv")
    assert run.stderr.splitlines()[:3] == [
        "Read 3 runs at 3 values. Parameter: Re in the files' names, 100 to 200. Time: column 1, dt = 0.25.",
        "Coordinates: columns 3, 4. Left out: 2.",
        "  β = 100: Re_100.dat",
    ]
    tracks = pd.read_csv("s.csv")
    assert np.hypot(tracks.x, tracks.y).to_numpy() == pytest.approx(0.9 * tracks.parameter / 100, rel=0.05)


@pytest.mark.parametrize(
    "pattern",
    [
        "sweep-clock-as-coordinate/probes/*",
        "sweep-clock-as-coordinate/coeffs/*",
        "sweep-openfoam-vectors/forces/*",
        "sweep-openfoam-vectors/probeU/*",
        "sweep-fluent-report/*",
        "sweep-case-folders/*/*/*/*/*",
    ],
)
def test_the_sample_cases(cases, pattern):
    given = read_files(sorted(cases.glob(pattern)), {"k": 4})
    radii = np.linalg.norm(given.points, axis=2)
    assert (given.parameters, given.settings.dt) == (VALUES, 0.25)
    assert np.abs(radii.T - [1, 1.5, 2]).max() < 1e-4
