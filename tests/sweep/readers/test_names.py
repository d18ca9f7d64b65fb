from pathlib import Path

import pytest

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers.names import values_in_names

FOAM = "postProcessing/forces"


def values_in(names, word=None):
    return values_in_names(list(map(Path, names.split())), word).values


@pytest.mark.parametrize(
    ("names", "values"),
    [
        ("v2_rho-1.csv v2_rho-2.5.csv", [1, 2.5]),
        ("mu-0.5.csv mu0.5.csv", [-0.5, 0.5]),
        ("mu_-2.csv mu_-1e-3.csv", [-2, -0.001]),
        ("mu_.5.csv mu_-.25.csv", [0.5, -0.25]),
        ("T_300K.csv T_350K.csv", [300, 350]),
        ("rho_28.5 rho_29.25", [28.5, 29.25]),
        ("c6p5/states.csv c7/states.csv", [6.5, 7]),
        ("Re_100/out/probe1/U Re_150/out/probe1/U", [100, 150]),
        ("Re_100/Re_100.dat Re_150/Re_150.dat", [100, 150]),
        (f"Re_100/{FOAM}/0/force.dat Re_150/{FOAM}/50/force_50.dat", [100, 150]),
        (f"100/{FOAM}/0/force.dat 100/{FOAM}/20/force.dat 150/{FOAM}/0/force.dat", [100, 100, 150]),
        (f"Re_100/{FOAM}/0/force.dat", [100]),
        ("2024-01-05/rho_28.csv 2024-01-06/rho_29.csv", [28, 29]),
        ("run_100.csv run_150.csv", [100, 150]),
        ("run_28.5.csv run_29.5.csv", [28.5, 29.5]),
        ("case_28.csv case_29.csv", [28, 29]),
        ("mu_1.csv mu_2.csv", [1, 2]),
        ("Re050.csv Re100.csv", [50, 100]),
        ("Re_100_3D.csv Re_200_3D.csv", [100, 200]),
        ("f_1kHz.csv f_2.5kHz.csv", [1, 2.5]),
        ("rho_28,5.csv rho_29,25.csv", [28.5, 29.25]),
        ("case1/Re_100.csv case2/Re_200.csv", [100, 200]),
        ("Re100_run1.csv Re100_run3.csv Re200_run1.csv", [100, 100, 200]),
        ("rho_28.csv rho_28_seed2.csv rho_29.csv", [28, 28, 29]),
        ("rho_28_a.csv rho_28_b.csv rho_29_a.csv", [28, 28, 29]),
        ("Re100/run1.csv Re100/run2.csv Re200/run1.csv", [100, 100, 200]),
    ],
)
def test_values_in_file_names(names, values):
    assert values_in(names) == values


@pytest.mark.parametrize(
    "names",
    [
        "a.csv b.csv",
        "set1/rho_28.csv set2/rho_29_v2.csv",
        "mu_1.csv mu_m5.csv",
        "run1.csv run2.csv",
        "case1.csv case2.csv case3.csv",
        "0.csv 1.csv",
        "seed_42.csv seed_123.csv",
        "Re_100/run7.csv Re_100/run9.csv",
    ],
)
def test_names_that_do_not_show_one_value_are_refused(names):
    with pytest.raises(InputError, match=r"exactly one number.*--values"):
        values_in(names)


@pytest.mark.parametrize(
    ("names", "values"),
    [
        ("Re100_Ma0.1.csv Re200_Ma0.2.csv", [100, 200]),
        ("Re_100/mesh1/f.dat Re_200/mesh2/f.dat", [100, 200]),
        ("Re100_run1.csv Re100_run2.csv", [100, 100]),
        ("Re_100/seed7.csv Re_100/seed8.csv Re_100/seed9.csv", [100, 100, 100]),
    ],
)
def test_a_word_chooses_among_several_numbers(names, values):
    with pytest.raises(InputError, match=r"--parameter Re\b"):
        values_in(names)
    assert values_in(names, "Re") == values


@pytest.mark.parametrize(
    "pair", [f"{FOAM}/0/force.dat {FOAM}/0/moment.dat", "postProcessing/near/0/U postProcessing/far/0/U"]
)
def test_different_quantities_are_not_runs(pair):
    names = [f"Re_{value}/{name}" for value in (100, 200) for name in pair.split()]
    with pytest.raises(InputError, match="both at 100, but their names differ"):
        values_in(" ".join(names))


def test_runs_at_two_values_of_a_second_parameter_are_not_pooled():
    with pytest.raises(InputError, match="differ in 'Ma'"):
        values_in("Re100_Ma0.1.csv Re100_Ma0.3.csv Re200_Ma0.1.csv Re200_Ma0.3.csv", "Re")


@pytest.mark.parametrize(
    "names",
    [
        "mu_m1.csv mu_m5.csv",
        "Re_500.csv Re_10k.csv",
        "Re_10k.csv Re_20k.csv",
        "Ra_1M.csv Ra_2M.csv",
        "Re_1k5.csv Re_2k5.csv",
        "f_500Hz.csv f_1kHz.csv",
        "Re_500.csv Re_1,000.csv",
        "Re_1_000.csv Re_2_000.csv",
        "mu_0_5.csv mu_0_25.csv",
        "rho_28_5.csv rho_29_5.csv",
        "rho_28-5.csv rho_29.csv",
        "Ur_4_25.csv Ur_4_5.csv",
        "Ma08.csv Ma085.csv Ma09.csv",
        "Ma08.csv Ma09.csv",
    ],
)
def test_a_number_that_may_mean_another_is_refused(names):
    with pytest.raises(InputError, match=r"more than one way.*--values"):
        values_in(names)
