"""The page's predictions: what the sweep expects halfway between two values, beside those two."""

from dataclasses import dataclass

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.report.sweep.geometry import as_drawn
from keeptrack.report.sweep.motion import Figures, drawn_spectrum, figures_of
from keeptrack.report.sweep.selection import Selection
from keeptrack.report.thinning import evenly_spread
from keeptrack.sweep import Sweep
from keeptrack.sweep.checks import short_names
from keeptrack.sweep.spectra import segment_length, spectrum
from keeptrack.sweep.tracking.interpolation import bracket
from keeptrack.sweep.trajectory import Request, reduced_trajectory
from keeptrack.sweep.types import Floats

MAX_PREDICTIONS = 12

_SEGMENTS = 8  # A prediction is so many segments of its spectrum long.
_POINTS = 1_200
_POINTS_A_VISIT = 6  # Enough for the passage through a cluster to look smooth.


@dataclass(frozen=True)
class Prediction:
    label: str
    panels: list[dict[str, object]]
    """The runs on either side, with the prediction between them."""
    dt: float
    """The time between the points of the panels' paths."""
    note: str
    """Why there is no trajectory, if the model refused."""
    figures: Figures | None
    """Those of the predicted trajectory."""


def model_for(sweep: Sweep) -> str | None:
    """The best model of trajectories that the sweep holds enough for."""
    if sweep.recordings is not None:
        return "pooled"
    if sweep.labels is not None:
        return "published"
    return None


def predictions(sweep: Sweep, shown: Selection) -> list[Prediction]:
    """One for each of some gaps without a break. A single run is set beside its own model."""
    if len(sweep.parameters) == 1:
        if model_for(sweep):
            return [_prediction(sweep, shown, [0])]
        return []
    gaps = [low for low in range(len(sweep.parameters) - 1) if low not in sweep.breaks]
    chosen = [gaps[index] for index in evenly_spread(len(gaps), MAX_PREDICTIONS)]
    return [_prediction(sweep, shown, [low, low + 1]) for low in chosen]


def _prediction(sweep: Sweep, shown: Selection, neighbours: list[int]) -> Prediction:
    known = sweep.parameters[neighbours]
    beta = float(known.mean())
    labels = short_names(known)
    label = labels[0]
    if len(known) > 1:
        *labels, label = short_names(np.append(known, beta))
    stride, length = _stretch(sweep, neighbours)

    motions = [sweep.motions[index] for index in neighbours if sweep.motions]
    segment = min((segment_length(motion.runs, motion.turn) for motion in motions), default=0)

    def panel(title: str, value: float, centroids: Floats, path: Floats | None) -> dict[str, object]:
        at = np.array([value])
        return {
            "title": title,
            "centroids": as_drawn(sweep.view.project(centroids[shown.tracks])[None], at)[0],
            "path": None if path is None else as_drawn(path[None], at)[0],
        }

    panels = []
    for index, name in zip(neighbours, labels, strict=True):
        path = _run(sweep, index, stride, length)
        panels.append(panel(f"Given, β = {name}", sweep.parameters[index], sweep.centroids[index], path))
    samples = max(stride * length, _SEGMENTS * segment)
    try:
        states, note = _predicted_run(sweep, beta, samples), ""
    except InputError as error:  # The runs are too short for the model.
        states, note = None, str(error)
    path = None if states is None else sweep.view.project_reduced(states[::stride][:length], sweep.basis)
    panels.insert(1, panel(f"Predicted, β = {label}", beta, sweep.predict(beta), path) | {"predicted": True})

    figures, dt = None, sweep.dt or 1
    if motions and states is not None:
        records = [motion.runs for motion in motions]
        records.insert(1, [states])
        for each, runs in zip(panels, records, strict=True):
            frequencies, shares = spectrum(runs, segment)
            each["spectrum"] = drawn_spectrum(frequencies / dt, shares)
        figures = figures_of(sweep, beta, [states], segment)
    return Prediction(label, panels, stride * dt, note, figures)


def _stretch(sweep: Sweep, neighbours: list[int]) -> tuple[int, int]:
    """How far apart to take the samples that are drawn, and how many."""
    if sweep.labels is None:
        return 1, _POINTS
    sequence = min((sweep.labels[index] for index in neighbours), key=len)
    visits = 1 + int(np.count_nonzero(np.diff(sequence)))
    stride = min(len(sequence) // (visits * _POINTS_A_VISIT), len(sequence) // _POINTS)
    return max(1, stride), min(_POINTS, len(sequence))


def _run(sweep: Sweep, index: int, stride: int, length: int) -> Floats | None:
    if sweep.recordings is not None:
        longest = max(sweep.motions[index].runs, key=len)
        return sweep.view.project_reduced(longest[::stride][:length], sweep.basis)
    if sweep.view.paths is not None:
        return sweep.view.paths[index, :length]
    return None


def _predicted_run(sweep: Sweep, beta: float, samples: int) -> Floats | None:
    """In the coordinates in which the sweep was clustered."""
    model = model_for(sweep)
    if model is None:
        return None
    place = bracket(sweep.parameters, sweep.breaks, beta, extrapolate=False, cross_breaks=False)
    return reduced_trajectory(sweep, place, Request.load(samples=samples, model=model))
