"""Trajectories of a dynamical system at each value of its parameter."""

import re
import unicodedata
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from keeptrack._util.errors import InputError
from keeptrack.sweep import checks
from keeptrack.sweep.simulation.systems import SYSTEMS, State, System
from keeptrack.sweep.types import Floats

if TYPE_CHECKING:
    import xarray as xr

MAX_NUMBERS = 500_000_000
TRANSIENT_STEPS = 5_000
SOLVER_OPTIONS = {"rtol": 1e-7, "atol": 1e-9, "mxstep": 20_000}

Rate = Callable[[float, Floats, float], ArrayLike]


def built_in(name: str) -> System:
    """The system of this name, however it is capitalised, accented or hyphenated."""

    def letters(text: str) -> str:
        return re.sub("[^a-z]", "", unicodedata.normalize("NFD", text.lower()))

    for known, system in SYSTEMS.items():
        if letters(known) == letters(name):
            return system
    raise InputError(f"There is no system called {name!r}. Choose one of {', '.join(SYSTEMS)}.")


def simulate(
    system: str | Rate,
    parameters: ArrayLike,
    samples: int = 20_000,
    dt: float | None = None,
    initial: State | None = None,
    transient: float | None = None,
) -> "xr.DataArray":
    """Trajectories with the dimensions (parameter, time, dimension), in the order of `parameters`.

    Parameters
    ----------
    system
        The name of a built-in system, or a function `rate(t, state, beta)` that gives d(state)/dt.
    parameters
        The values of beta.
    samples
        The number of samples to keep at each value.
    dt
        The time between samples. Built-in systems have a default. The solver chooses its own steps.
    initial
        The state at time 0. Built-in systems have a default.
    transient
        The time to run before the first sample. By default 5,000 sampling steps.
    """
    import xarray as xr

    if isinstance(system, str):
        known = built_in(system)
        if dt is None:
            dt = known.dt
        if initial is None:
            initial = known.initial
        if len(initial) != len(known.initial):
            raise InputError(f"initial must be {len(known.initial)} numbers for {system}, not {initial}.")
        if transient is None:
            transient = TRANSIENT_STEPS * known.dt

        def rate(t: float, state: Floats, beta: float) -> State:
            return known.rate(t, state.tolist(), beta)  # Python's own floats are faster one at a time.

        system = rate
    if dt is None or initial is None:
        raise InputError("A system of your own needs both dt and initial.")
    if transient is None:
        transient = TRANSIENT_STEPS * dt
    if not (samples >= 1 and 0 < dt < np.inf and 0 <= transient < np.inf):
        raise InputError(
            f"samples ({samples}) and dt ({dt}) must be positive, and transient ({transient}) 0 or more."
        )
    ascending, order = checks.sorted_parameters(parameters)
    values = ascending[np.argsort(order)]
    if len(values) * (samples + transient / dt) * len(initial) > MAX_NUMBERS:
        raise InputError(
            f"The simulation is over the limit of {MAX_NUMBERS:,} numbers. Ask for fewer samples."
        )

    kept = transient + dt * np.arange(samples)
    times = np.concatenate([np.linspace(0, transient, int(np.ceil(transient / dt)), endpoint=False), kept])
    trajectories = np.empty((len(values), samples, len(initial)))
    for trajectory, beta in zip(trajectories, values.tolist(), strict=True):
        trajectory[:] = _integrate(system, initial, times, beta)[-samples:]
    coordinates = {"parameter": values, "time": kept}
    return xr.DataArray(
        trajectories, coordinates, ("parameter", "time", "dimension"), "trajectories", {"dt": dt}
    )


def _integrate(rate: Rate, initial: State, times: Floats, beta: float) -> Floats:
    from scipy.integrate import ODEintWarning, odeint

    try:
        with warnings.catch_warnings(action="error", category=ODEintWarning), np.errstate(all="ignore"):
            states = odeint(rate, initial, times, (beta,), tfirst=True, **SOLVER_OPTIONS)
    except (ODEintWarning, OverflowError):
        raise InputError(
            f"The trajectory at {checks.at(beta)} diverges, or changes too fast to integrate. "
            "Leave that parameter value out, start elsewhere, or lower dt."
        ) from None
    checks.check_bounded(states, beta)
    return states
