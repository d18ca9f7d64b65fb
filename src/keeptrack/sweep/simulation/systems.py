"""The built-in dynamical systems. docs/sweep-methods.md gives their equations and sources."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

State = Sequence[float]


class System(NamedTuple):
    rate: Callable[..., State]
    """`rate(t, state, beta)`: the time derivative of the state."""
    initial: State
    dt: float
    """A sampling step that resolves the motion."""
    span: tuple[float, float]
    """A range of the parameter in which the motion is bounded and does not die out."""


def lorenz(t: float, state: State, rho: float) -> State:
    x, y, z = state
    return 10 * (y - x), x * (rho - z) - y, x * y - 8 / 3 * z


def rossler(t: float, state: State, c: float) -> State:
    x, y, z = state
    return -y - z, x + 0.1 * y, 0.1 + z * (x - c)


def chen(t: float, state: State, c: float) -> State:
    x, y, z = state
    return 35 * (y - x), (c - 35 - z) * x + c * y, x * y - 3 * z


def lu(t: float, state: State, c: float) -> State:
    x, y, z = state
    return 36 * (y - x), c * y - x * z, x * y - 3 * z


def four_wing(t: float, state: State, beta: float) -> State:
    x, y, z = state
    return beta * x + y + y * z, (y - x) * z, 1 - x * y - z


def van_der_pol(t: float, state: State, mu: float) -> State:
    x, y = state
    return y, mu * (1 - x * x) * y - x


SYSTEMS = {
    "lorenz": System(lorenz, (1, 1, 1), 0.01, (28, 33)),
    "rossler": System(rossler, (1, 1, 1), 0.05, (6, 13)),
    "chen": System(chen, (1, 1, 1), 0.005, (24, 28)),
    "lu": System(lu, (1, 1, 1), 0.005, (18, 22)),
    "four-wing": System(four_wing, (1, -1, 1), 0.01, (8, 11)),
    "van-der-pol": System(van_der_pol, (2, 0), 0.02, (0.5, 3)),
}
