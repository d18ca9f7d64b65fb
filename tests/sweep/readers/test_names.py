from pathlib import Path

import pytest

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers.names import parameters_in_names

FOAM = "postProcessing/forces"


def values_in(names, word=None):
    return list(parameters_in_names(list(map(Path, names.split())), word).values)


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
        ("run1.csv run2.csv", [1, 2]),
        ("run1_28.csv run2_29.csv", [28, 29]),
        ("rho_28.csv rho_28_seed2.csv rho_29.csv", [28, 28, 29]),
        ("rho_28_a.csv rho_28_b.csv rho_29_a.csv", [28, 28, 29]),
        ("Re100/run1.csv Re100/run2.csv Re200/run1.csv", [100, 100, 200]),
    ],
)
def test_values_in_file_names(names, values):
    assert values_in(names) == values


@pytest.mark.parametrize("names", ["a.csv b.csv", "1_28.csv 2_29.csv", "set1/rho_28.csv set2/rho_29_v2.csv"])
def test_names_that_do_not_show_one_value_are_refused(names):
    with pytest.raises(InputError, match=r"exactly one number.*name the files as in"):
        values_in(names)


@pytest.mark.parametrize(
    ("names", "values"),
    [
        ("Re100_Ma0.1.csv Re200_Ma0.2.csv", [100, 200]),
        ("Re_100/mesh1/f.dat Re_200/mesh2/f.dat", [100, 200]),
        ("Re100_run1.csv Re100_run2.csv", [100, 100]),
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
    with pytest.raises(InputError, match="both at 100, but are not named like two runs"):
        values_in(" ".join(names))


@pytest.mark.parametrize("names", ["mu_1.csv mu_m5.csv", "Re_500.csv Re_10k.csv", "mu_0_5.csv mu_0_25.csv"])
def test_a_number_that_may_mean_another_is_refused(names):
    with pytest.raises(InputError, match="Write it in full"):
        values_in(names)
