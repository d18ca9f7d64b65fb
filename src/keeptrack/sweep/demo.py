"""A small sweep that needs no input."""

import numpy as np

from keeptrack.sweep.build import cluster_sweep
from keeptrack.sweep.result import Sweep
from keeptrack.sweep.simulation.solver import simulate


def lorenz_sweep() -> Sweep:
    """Twenty clusters on the Lorenz attractor, followed through 13 values of ρ from 28 to 40."""
    parameters = np.linspace(28, 40, 13)
    trajectories = simulate("lorenz", parameters, samples=15_000)
    return cluster_sweep(trajectories, parameters, k=20, dt=trajectories.attrs["dt"])
