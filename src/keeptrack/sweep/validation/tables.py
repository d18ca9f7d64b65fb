"""The result of a validation, and how it prints."""

import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING

from keeptrack.sweep.validation.comparison import BASELINES, NEAREST_RUN
from keeptrack.sweep.validation.scores import SCORES
from keeptrack.sweep.validation.verdict import misfits, on_centroids, on_trajectories

if TYPE_CHECKING:
    import pandas as pd

MAX_LISTED_COORDINATES = 6
_WIDTH = 100
_HEADINGS = {"pooled": "pooled", NEAREST_RUN: "baseline"}


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """Errors at parameter values that were withheld. A sweep of centroids alone has only `centroids`."""

    centroids: "pd.DataFrame"
    """The `measure`, with a row for each withheld value and a column for each method and baseline."""
    skipped: dict[float, str]
    """Why an inner value could not be withheld."""
    order: int
    """Of the published model."""
    trajectories: "pd.DataFrame | None" = None
    """A row for each withheld value and predictor: its scores, and its dominant frequency beside the true."""
    coordinates: "pd.DataFrame | None" = None
    """A row for each of those and each coordinate: its mean and deviation beside the true."""
    spectra: "pd.DataFrame | None" = None
    """The share of the `power` at each `frequency`, for each withheld value and predictor, and for "true"."""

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
        """The best method for centroids; whether the trajectory beats the baseline; and its faults."""
        sentences = on_centroids(self.centroids.mean(), self.measure, self._style)
        if self.trajectories is not None and self.coordinates is not None:
            sentences += on_trajectories(self.trajectories, self.coordinates, "pooled")
        return " ".join(sentences)

    @property
    def side_by_side(self) -> "pd.DataFrame | None":
        """A row for each withheld value and figure, as text: true, pooled and by the baseline."""
        import pandas as pd

        if self.trajectories is None or self.coordinates is None:
            return None
        rows: dict[tuple[str, str], dict[str, str]] = {}

        def note(source: dict, figure: str, column: str) -> None:
            row = rows.setdefault((f"{source['parameter']:.12g}", figure), {})
            row["true"] = f"{source['true_' + column]:.4g}"
            row[_HEADINGS[source["predictor"]]] = f"{source[column]:.4g}"

        listed = self.coordinates[self.coordinates["coordinate"].isin(self._listed(self.coordinates))]
        moments = listed.groupby(["parameter", "predictor"])
        for scores in self.trajectories.dropna(subset="spectrum").to_dict("records"):
            if heading := _HEADINGS.get(scores["predictor"]):
                note(scores, "dominant frequency", "frequency")
                error = rows.setdefault((f"{scores['parameter']:.12g}", "spectrum error"), {})
                error[heading] = f"{scores['spectrum']:.1%}"
                for each in moments.get_group((scores["parameter"], scores["predictor"])).to_dict("records"):
                    note(each, f"mean of {each['coordinate']}", "mean")
                    note(each, f"deviation of {each['coordinate']}", "deviation")
        index = pd.MultiIndex.from_tuples(rows, names=["β", ""])
        return pd.DataFrame(list(rows.values()), index, ["true", *_HEADINGS.values()], object).fillna("")

    @property
    def notes(self) -> list[str]:
        """Sentences that say what the figures are."""
        notes = [f"Not withheld, being {why}: β = {values}." for why, values in self._skipped().items()]
        if self.coordinates is None:
            return ["Distance: from each withheld centroid to the predicted one that it matches.", *notes]
        if self.coordinates["coordinate"].nunique() > MAX_LISTED_COORDINATES:
            notes.append(f"The {MAX_LISTED_COORDINATES} coordinates that are predicted worst are listed.")
        return [
            "The baseline is the nearest run, rescaled in each coordinate and in time. For a second true "
            "run, one half of the withheld record is scored against the other: the noise of a short record.",
            "Spectrum: the share of the power at the wrong frequency. Amplitude: the error of the worst "
            "coordinate's deviation. Visits: the share of time in the wrong cluster. Shape: the distance "
            "between the distributions of states, over their spread. Memory: the autocorrelation's error.",
            "Excess inertia: how much worse the predicted centroids fit the withheld samples than their own "
            "k-means does. Smooth, rigid and flexible match independent k-means. "
            f"The published model has order {self.order}.",
            *notes,
        ]

    def __repr__(self) -> str:
        parts = [f"Withheld {len(self.centroids)} of the parameter values, each in turn."]
        if self.trajectories is not None and (figures := self.side_by_side) is not None:
            means = self.trajectories.groupby("predictor", sort=False)[list(SCORES)].mean()
            table = means.rename_axis(index=None, columns="Trajectories: mean error")
            parts += [figures.to_string(), table.to_string(float_format="{:.1%}".format, na_rep="none")]
        errors = self.centroids.agg(["mean", "max"]).T.rename(columns={"max": "worst"})
        errors = errors.rename_axis(columns=f"Centroids: {self.measure}")
        parts.append(errors.to_string(float_format=lambda error: format(error, self._style)))
        parts.append("\n".join(textwrap.fill(note, _WIDTH) for note in self.notes))
        parts.append(textwrap.fill(self.verdict, _WIDTH))
        return "\n\n".join(parts)

    @property
    def _style(self) -> str:
        return ".3g" if self.trajectories is None else "z.1%"

    @staticmethod
    def _listed(coordinates: "pd.DataFrame") -> "pd.Index":
        shown = coordinates[coordinates["predictor"].isin(_HEADINGS)]
        worst = misfits(shown).max(axis=1).groupby(shown["coordinate"]).max()
        return worst.nlargest(MAX_LISTED_COORDINATES).index

    def _skipped(self) -> dict[str, str]:
        reasons: dict[str, list[str]] = {}
        for value, why in self.skipped.items():
            reasons.setdefault(why, []).append(f"{value:.12g}")
        return {why: ", ".join(values) for why, values in reasons.items()}
