"""Predicted trajectories beside withheld runs, as tables."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from keeptrack.sweep.fit import Fit
from keeptrack.sweep.motion import Motion
from keeptrack.sweep.network.curves import spline_through
from keeptrack.sweep.pooled.model import nearest_motions
from keeptrack.sweep.pooled.moving import Mover, Trust
from keeptrack.sweep.recording import halved
from keeptrack.sweep.spectra import dominant_frequency, spectrum
from keeptrack.sweep.types import Floats
from keeptrack.sweep.validation.scores import SCORES, Judge

if TYPE_CHECKING:
    import pandas as pd

NEAREST_RUN, SECOND_RUN = BASELINES = ("nearest run, rescaled", "second true run")
TRUE = "true"
# A prediction is this many times as long as the withheld runs, so that little of its score is chance,
LENGTH_FACTOR = 5
MAX_PREDICTED_NUMBERS = 3_000_000  # unless that is more than these, and than the runs themselves.
# As shares of the largest deviation. A coordinate may have its own unit, but a mode is a part of one field.
FAINTEST_COORDINATE, FAINTEST_MODE = 1e-6, 0.05


class Rescaled:
    """The baseline, which needs no model: the nearest run, with its moments and its pace interpolated."""

    def __init__(self, motions: list[Motion], beta: float) -> None:
        near, place = nearest_motions(motions, beta)
        self.source, self._mover = near[place.nearer], Mover(near, beta)

    def moved(self, points: Floats) -> Floats:
        return self._mover.moved(points, self.source, Trust())

    def runs(self) -> list[Floats]:
        moved = self._mover.runs(self.source, Trust())
        return [spline_through(*run, np.arange(int(run.duration) + 1)) for run in moved]


def predicted_length(truth: Motion) -> int:
    samples, axes = truth.recording.standard.shape
    return min(LENGTH_FACTOR * samples, max(samples, MAX_PREDICTED_NUMBERS // axes))


class Comparison:
    """Gathers the rows of a validation's `trajectories`, `coordinates` and `spectra`."""

    def __init__(self, fit: Fit) -> None:
        self._dt, self._names = fit.dt or 1.0, fit.axis_names
        self._faintest = FAINTEST_COORDINATE if fit.basis is None else FAINTEST_MODE
        self._rows: dict[str, list[dict[str, Any]]] = {"trajectories": [], "coordinates": [], "spectra": []}

    def add(self, truth: Motion, cells: Floats, predictions: Mapping[str, list[Floats] | None]) -> None:
        """A row for each predictor, blank if it had too little to go on, and one for a second true run."""
        # A longer segment shows more of an error, so all are judged at the resolution of the shortest.
        segment = min(max(map(len, runs)) for runs in predictions.values() if runs is not None)
        judge = Judge(truth.runs, cells, segment, len(self._names), self._faintest)
        self._add_spectrum({"parameter": truth.parameter, "predictor": TRUE}, truth.runs, judge.segment)
        for predictor, runs in predictions.items():
            keys = {"parameter": truth.parameter, "predictor": predictor}
            self._add_scores(keys, runs, judge)
            if runs is not None:
                self._add_spectrum(keys, runs, judge.segment)
                self._add_coordinates(keys, np.concatenate(runs)[:, judge.varying], judge)
        first, second = halved(truth.runs)
        keys = {"parameter": truth.parameter, "predictor": SECOND_RUN}
        self._add_scores(keys, second, Judge(first, cells, segment, len(self._names), self._faintest))

    def table(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        return pd.concat(map(pd.DataFrame, self._rows[name]), ignore_index=True)

    def _add_scores(self, keys: dict[str, Any], runs: list[Floats] | None, judge: Judge) -> None:
        scores, frequency = dict.fromkeys(SCORES, np.nan), np.nan
        if runs is not None:
            scores, frequency = judge.score(runs), dominant_frequency(runs, judge.segment)
        frequencies = {"frequency": [frequency / self._dt], "true_frequency": judge.frequency / self._dt}
        self._rows["trajectories"].append(keys | scores | frequencies)

    def _add_spectrum(self, keys: dict[str, Any], runs: list[Floats], segment: int) -> None:
        frequencies, shares = spectrum(runs, segment)
        self._rows["spectra"].append(keys | {"frequency": frequencies / self._dt, "power": shares})

    def _add_coordinates(self, keys: dict[str, Any], states: Floats, judge: Judge) -> None:
        columns = {
            "coordinate": [self._names[axis] for axis in judge.varying],
            "mean": states.mean(axis=0),
            "true_mean": judge.mean[judge.varying],
            "deviation": states.std(axis=0),
            "true_deviation": judge.deviation[judge.varying],
        }
        self._rows["coordinates"].append(keys | columns)
