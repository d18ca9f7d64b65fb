"""What the tables of a validation mean, in sentences."""

from typing import TYPE_CHECKING

import numpy as np

from keeptrack.sweep.validation.comparison import BASELINES, NEAREST_RUN, SECOND_RUN

if TYPE_CHECKING:
    import pandas as pd

TIE = 0.02  # Methods whose errors in centroids differ by less than this share are equal.
# One trajectory beats another if the other's score is this many times its own, and this much more.
CLEAR_FACTOR, CLEAR_GAP = 1.1, 0.002
COMPARED = ("spectrum", "shape")
BAD_DEVIATION = 0.2  # As a share of the true one.
BAD_MEAN = 1.0  # In true deviations.
BAD_SPECTRUM, BEYOND_CHANCE = 0.25, 1.5  # The error, and how many times a second true run's.
_NAMED_COORDINATES = 3


def on_centroids(errors: "pd.Series", measure: str, style: str) -> list[str]:
    """From the mean errors: the best of the methods and by how much, and whether the baseline beats it."""
    methods = errors.drop(list(BASELINES), errors="ignore")
    best, baseline = _best_method(methods, measure, style), errors.get(NEAREST_RUN, np.inf)
    if methods.min() > CLEAR_FACTOR * abs(baseline) + CLEAR_GAP:
        return [best, f"The baseline's centroids are better, with {baseline:{style}}."]
    return [best]


def _best_method(errors: "pd.Series", measure: str, style: str) -> str:
    errors = errors.sort_values(kind="stable")
    least = errors.iloc[0]
    tied = errors <= least + TIE * abs(least) + np.finfo(float).eps
    winners = errors.index[tied]
    figure = f"a mean {measure} of {least:{style}}"
    if tied.all():
        return f"No method is better than another for centroids: all have {figure}."
    runner_up, error = next(errors[~tied].items())
    subject = f"{winners[0]} predicts"
    if len(winners) > 1:
        subject = f"{', '.join(winners[:-1])} and {winners[-1]} predict"
    verdict = f"{subject.capitalize()} the withheld centroids best, with {figure}."
    verdict += f" Next is {runner_up}, with {error:{style}}"
    if least > 0:
        return f"{verdict}, or {error / least:.2f} times as much."
    return f"{verdict}."


def on_trajectories(trajectories: "pd.DataFrame", coordinates: "pd.DataFrame", model: str) -> list[str]:
    """Whether the model beats the baseline, and what it predicts badly."""
    scores = trajectories.set_index(["predictor", "parameter"]).sort_index()
    own = scores.loc[model].dropna(subset="spectrum")
    if own.empty:
        return [f"The runs are too short for the {model} model, so no trajectory was tested."]
    means = own.mean(), scores.loc[NEAREST_RUN].loc[own.index].mean()
    faults = [*_bad_spectra(scores, model), *_bad_coordinates(coordinates[coordinates["predictor"] == model])]
    if faults:
        return [_against_baseline(*means, model), f"Badly predicted: {'; '.join(faults)}."]
    return [_against_baseline(*means, model), f"Every coordinate's deviation is within {_ceiling(own)}."]


def misfits(coordinates: "pd.DataFrame") -> "pd.DataFrame":
    """The error of each row's `deviation` and `mean`, where 1 is the limit of bad."""
    true = coordinates["true_deviation"]
    return coordinates[[]].assign(
        deviation=(coordinates["deviation"] - true).abs() / (BAD_DEVIATION * true),
        mean=(coordinates["mean"] - coordinates["true_mean"]).abs() / (BAD_MEAN * true),
    )


def _ceiling(scores: "pd.DataFrame") -> str:
    return f"{np.ceil(1000 * scores['amplitude'].max()) / 1000:.1%}"


def _against_baseline(own: "pd.Series", baseline: "pd.Series", model: str) -> str:
    def won(first: "pd.Series", second: "pd.Series") -> str:
        return " and ".join(
            name for name in COMPARED if second[name] > CLEAR_FACTOR * first[name] + CLEAR_GAP
        )

    figures = ", ".join(f"{name} {own[name]:.1%} against {baseline[name]:.1%}" for name in COMPARED)
    if lost := won(baseline, own):
        return f"The baseline wins on {lost}: the {model} trajectory is behind the {NEAREST_RUN} ({figures})."
    if gained := won(own, baseline):
        return f"The {model} trajectory beats the {NEAREST_RUN}, on {gained} ({figures})."
    return f"The {model} trajectory is as good as the {NEAREST_RUN}, and no better ({figures})."


def _bad_spectra(scores: "pd.DataFrame", model: str) -> list[str]:
    errors = scores["spectrum"].unstack("predictor").reindex(columns=[model, SECOND_RUN]).fillna(0)
    bad = errors[model][errors[model] > np.maximum(BAD_SPECTRUM, BEYOND_CHANCE * errors[SECOND_RUN])]
    if bad.empty:
        return []
    return [f"the spectrum at β = {bad.idxmax():.12g}, with {bad.max():.0%} of the power misplaced"]


def _bad_coordinates(coordinates: "pd.DataFrame") -> list[str]:
    """Each coordinate at its worst, and the worst first."""
    errors = misfits(coordinates)
    rows = coordinates.assign(misfit=errors.max(axis=1), figure=errors.idxmax(axis=1))
    bad = rows[rows["misfit"] > 1].sort_values("misfit", ascending=False).drop_duplicates("coordinate")
    faults = [
        f"the {row['figure']} of {row['coordinate']} at β = {row['parameter']:.12g}, "
        f"{row[row['figure']]:.4g} for a true {row['true_' + row['figure']]:.4g}"
        for row in bad.head(_NAMED_COORDINATES).to_dict("records")
    ]
    if len(bad) > len(faults):
        faults.append(f"and {len(bad) - len(faults)} more of the coordinates")
    return faults
