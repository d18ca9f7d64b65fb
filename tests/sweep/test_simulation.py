import numpy as np
import pytest

from keeptrack._util.errors import InputError
from keeptrack.sweep import simulate
from keeptrack.sweep.simulation.systems import SYSTEMS


@pytest.mark.parametrize("name", SYSTEMS)
def test_each_system_keeps_moving_over_its_default_range(name):
    trajectories = simulate(name, SYSTEMS[name].span, samples=2000)
    assert (trajectories.std("time") > 0.3).all()
    assert np.abs(trajectories).max() < 100


@pytest.mark.parametrize(
    ("name", "beta", "equilibrium"),
    [
        ("lorenz", 28, (72**0.5, 72**0.5, 27)),
        ("rossler", 1.01, (0.01, -0.1, 0.1)),
        ("chen", 28, (63**0.5, 63**0.5, 21)),
        ("lu", 20, (60**0.5, 60**0.5, 20)),
        ("four-wing", 8, (10**0.5, 10**0.5, -9)),
    ],
)
def test_each_system_rests_at_its_equilibrium(name, beta, equilibrium):
    assert SYSTEMS[name].rate(0, equilibrium, beta) == pytest.approx((0, 0, 0), abs=1e-12)


def test_van_der_pol_settles_on_its_cycle_even_when_stiff():
    trajectories = simulate("Van der Pol", [0.5, 100], samples=4000, dt=0.1, initial=(0.1, 0), transient=50)
    assert trajectories[..., 0].max("time").values == pytest.approx([2, 2], abs=0.02)


def test_a_function_of_ones_own_is_solved_with_the_transient_dropped():
    decay = simulate(lambda t, state, beta: -beta * state, [2, 1], 10, dt=0.1, initial=[1], transient=0.25)
    assert decay.time[0] == 0.25
    assert decay[..., 0].values == pytest.approx(np.exp(-np.outer([2, 1], decay.time)), rel=1e-5)


@pytest.mark.parametrize("power", [1, 2], ids=["exponentially", "in finite time"])
def test_divergence_names_the_value(power):
    with pytest.raises(InputError, match=r"β = 1\.5 diverges"):
        simulate(lambda t, state, beta: beta * state**power, [-1, 1.5], 500, 0.1, [1], transient=0)


@pytest.mark.parametrize(
    ("system", "options", "message"),
    [
        ("lorentz", {}, "Choose one of lorenz"),
        ("Lü", {"dt": -1}, "must be positive"),
        ("Rössler", {"samples": 10**10}, "limit"),
        ("lorenz", {"initial": [1, 2]}, "3 numbers"),
        (lambda t, state, beta: state, {}, "needs both dt and initial"),
    ],
)
def test_bad_requests_are_refused(system, options, message):
    with pytest.raises(InputError, match=message):
        simulate(system, [1], **options)
