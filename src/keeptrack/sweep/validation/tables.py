"""The result of a validation, and how it reads."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from keeptrack.sweep.types import Floats
from keeptrack.sweep.validation.scores import SCORES

if TYPE_CHECKING:
    import pandas as pd

NEAREST_RUN, SECOND_RUN = BASELINES = ("nearest run, rescaled", "second true run")
PREDICTORS = ("pooled", "published", *BASELINES)
TIE = 0.02  # Methods whose errors differ by less than this share are equal.
_WIDTH = 100


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """Errors at parameter values that were withheld. Lower is better throughout."""

    centroids: "pd.DataFrame"
    """The `measure`, with a row for each withheld value and a column for each method and baseline."""
    trajectories: "pd.DataFrame | None"
    """A row for each withheld value and predictor, with its scores. None for a sweep of centroids alone."""
    skipped: dict[float, str]
    """Why an inner value could not be withheld."""
    order: int
    """Of the published model."""

    @classmethod
    def of(
        cls,
        withheld: Floats,
        errors: Sequence[Mapping[str, float]],
        scores: Sequence[Mapping[str, Mapping[str, float]]] | None,
        skipped: dict[float, str],
        order: int,
    ) -> Self:
        """From the errors by method, and the scores by predictor, at each withheld value."""
        import pandas as pd

        centroids = pd.DataFrame(list(errors), index=pd.Index(withheld, name="parameter"))
        if scores is None:
            return cls(centroids, None, skipped, order)
        rows = [
            {"parameter": value, "predictor": predictor, **at_value.get(predictor, {})}
            for value, at_value in zip(withheld, scores, strict=True)
            for predictor in PREDICTORS
        ]
        return cls(centroids, pd.DataFrame(rows), skipped, order)

    @property
    def measure(self) -> str:
        """What the cells of `centroids` are: "excess inertia", a share, or "distance"."""
        return "distance" if self.trajectories is None else "excess inertia"

    @property
    def methods(self) -> list[str]:
        """The columns of `centroids` that are not baselines."""
        return [name for name in self.centroids if name not in BASELINES]

    @property
    def verdict(self) -> str:
        """A sentence that names the best method for centroids, and by how much."""
        errors = self.centroids[self.methods].mean().sort_values(kind="stable")
        least = errors.iloc[0]
        tied = errors <= least + TIE * abs(least) + np.finfo(float).eps
        winners = errors.index[tied]
        figure = f"a mean {self.measure} of {self._figure(least)}"
        if tied.all():
            return f"No method is better than another here: all have {figure}."
        runner_up, error = next(errors[~tied].items())
        subject = f"{winners[0]} predicts"
        if len(winners) > 1:
            subject = f"{', '.join(winners[:-1])} and {winners[-1]} predict"
        verdict = f"{subject.capitalize()} the withheld centroids best, with {figure}."
        verdict += f" Next is {runner_up}, with {self._figure(error)}"
        if least > 0:
            return f"{verdict}, or {error / least:.2f} times as much."
        return f"{verdict}."

    @property
    def notes(self) -> list[str]:
        """Sentences that say what the figures are."""
        notes = [f"Not withheld, being {why}: β = {values}." for why, values in self._skipped().items()]
        if self.trajectories is None:
            return ["Distance: from each withheld centroid to the predicted one that it matches.", *notes]
        return [
            "Excess inertia: how much worse the predicted centroids fit the withheld samples than their own "
            "k-means does. Smooth, rigid and flexible match independent k-means.",
            "Visits: the share of time spent in the wrong cluster. Shape: the distance between the "
            "distributions of states, over their spread. Memory: the RMS error of the autocorrelation.",
            f"The published model has order {self.order}. For a second true run, half of the withheld record "
            "is scored against the other half, so it shows the sampling noise of records half as long.",
            *notes,
        ]

    def __repr__(self) -> str:
        errors = self.centroids.agg(["mean", "max"]).T.rename(columns={"max": "worst"})
        parts = [
            f"Withheld {len(self.centroids)} of the parameter values, each in turn. Lower is better.",
            errors.rename_axis(columns=f"Centroids: {self.measure}").to_string(float_format=self._figure),
        ]
        if self.trajectories is not None:
            means = self.trajectories.groupby("predictor", sort=False)[list(SCORES)].mean()
            table = means.rename_axis(index=None, columns="Trajectories: mean")
            parts.append(table.to_string(float_format="{:.3f}".format, na_rep="none"))
        parts.append(textwrap.fill(self.verdict, _WIDTH))
        parts.append("\n".join(textwrap.fill(note, _WIDTH) for note in self.notes))
        return "\n\n".join(parts)

    def _figure(self, error: float) -> str:
        return f"{error:.3g}" if self.trajectories is None else f"{error:.1%}"

    def _skipped(self) -> dict[str, str]:
        reasons: dict[str, list[str]] = {}
        for value, why in self.skipped.items():
            reasons.setdefault(why, []).append(f"{value:.12g}")
        return {why: ", ".join(values) for why, values in reasons.items()}
