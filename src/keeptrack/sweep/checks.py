"""Turning what users pass into clean arrays, with messages that name the parameter value at fault."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from keeptrack._util.errors import InputError
from keeptrack.sweep.types import Floats, Indices, Snapshots

MAX_CENTROIDS = 5_000
MAX_MAGNITUDE = 1e100  # Sums of squares must not overflow.
# A trajectory diverges if its range grows by these factors in its second half, and in its last tenth.
DIVERGENT_GROWTH, DIVERGENT_FINAL_GROWTH = 1000, 3
MIN_SAMPLES_TO_DIVERGE = 20


def at(parameter: float) -> str:
    """A parameter value as messages name it."""
    return f"β = {parameter:.12g}"


def short_names(values: Floats) -> list[str]:
    """Distinct values as text, in six digits or as many more as tell them apart."""
    for digits in range(6, 18):
        names = [f"{value:.{digits}g}" for value in values]
        if len(set(names)) == len(names):
            break
    return names


def clean_parameters(parameters: ArrayLike) -> Floats:
    """Finite values, in the order given."""
    values = np.atleast_1d(_real(parameters, "parameters")).astype(float)
    if values.ndim != 1 or not values.size:
        raise InputError(f"parameters must be a list of one or more numbers, not of shape {values.shape}.")
    if not np.isfinite(values).all():
        raise InputError(f"{at(values[~np.isfinite(values)][0])} is not finite. Correct or remove it.")
    return values


def sorted_parameters(parameters: ArrayLike) -> tuple[Floats, Indices]:
    """Distinct parameter values ascending, and the place of each in the input."""
    values = clean_parameters(parameters)
    order = np.argsort(values)
    values = values[order]
    repeated = values[1:][np.diff(values) == 0]
    if repeated.size:
        raise InputError(f"{at(repeated[0])} is repeated. Give each parameter value once.")
    return values, order


def in_order(given: Iterable[ArrayLike], order: Indices, name: str) -> list[ArrayLike]:
    """One item for each parameter value, in that order."""
    if hasattr(given, "to_numpy"):
        given = given.to_numpy()
    try:
        items = list(given)
    except TypeError:
        raise InputError(f"{name} must be a list with one array for each parameter value.") from None
    if len(items) != len(order):
        raise InputError(
            f"There are {len(order)} parameter values but {len(items)} sets of {name}. Give one set for each."
        )
    return [items[index] for index in order]


def clean_centroids(sets: Sequence[ArrayLike], parameters: Floats) -> Floats:
    """An (n, K, d) array of finite numbers."""
    arrays = _point_sets(sets, parameters, "centroids")
    _require_equal([len(array) for array in arrays], parameters, "centroids")
    check_centroid_count(len(arrays[0]))
    centroids = np.stack(arrays, dtype=float)
    faults = np.argwhere(~(np.abs(centroids) < MAX_MAGNITUDE))
    if faults.size:
        index, label, axis = faults[0]
        raise InputError(
            f"Centroid {label} at {at(parameters[index])} holds {centroids[index, label, axis]}. "
            "NaN and infinite coordinates cannot be matched: correct it, or leave that parameter value out."
        )
    return centroids


def check_centroid_count(count: int) -> None:
    if count > MAX_CENTROIDS:
        raise InputError(
            f"{count} centroids at each parameter value is over the limit of {MAX_CENTROIDS}. "
            "If these are trajectories, cluster them into fewer with -k (cluster_sweep)."
        )


def clean_runs(trajectories: Iterable[ArrayLike], parameters: ArrayLike) -> tuple[Floats, list[Snapshots]]:
    """The parameter values and their finite, bounded runs, in the order given."""
    values = clean_parameters(parameters)
    runs = _point_sets(in_order(trajectories, np.arange(len(values)), "trajectories"), values, "samples")
    for run, parameter in zip(runs, values.tolist(), strict=True):
        check_bounded(run, parameter)
    return values, runs


def check_bounded(trajectory: Snapshots, parameter: float) -> None:
    """Refuse a trajectory that holds NaN or runs off to infinity."""
    advice = "Cut it short of that, or leave that parameter value out."
    count = len(trajectory)
    # The first half, then up to nine tenths, then the rest: each is read once.
    parts = [part for part in np.split(trajectory, [count // 2 + 1, count * 9 // 10 + 1]) if part.size]
    lows = np.minimum.accumulate([part.min() for part in parts], dtype=float)
    highs = np.maximum.accumulate([part.max() for part in parts], dtype=float)
    if not -MAX_MAGNITUDE < lows[-1] <= highs[-1] < MAX_MAGNITUDE:
        sample, axis = np.argwhere(~(np.abs(trajectory) < np.float64(MAX_MAGNITUDE)))[0]
        fault = "holds NaN" if np.isnan(trajectory[sample, axis]) else "diverges"
        raise InputError(f"The trajectory at {at(parameter)} {fault} at sample {sample}. {advice}")
    if count < MIN_SAMPLES_TO_DIVERGE:
        return
    half, most, whole = highs - lows
    if whole > DIVERGENT_GROWTH * half > 0 and whole > DIVERGENT_FINAL_GROWTH * most:
        raise InputError(
            f"The trajectory at {at(parameter)} diverges: it grows {whole / half:.3g}-fold in its second "
            f"half and is still growing at the end. {advice}"
        )


def clean_labels(sequences: Sequence[ArrayLike], parameters: Floats, count: int) -> list[Indices]:
    """A sequence of indices into the `count` centroids for each parameter value."""
    cleaned = []
    for sequence, parameter in zip(sequences, parameters, strict=True):
        labels = _real(sequence, f"The labels at {at(parameter)}")
        if labels.ndim != 1:
            raise InputError(f"The labels at {at(parameter)} must be one sequence, not {labels.shape}.")
        wrong = labels[(labels < 0) | (labels >= count) | (labels != np.floor(labels))]
        if wrong.size:
            raise InputError(
                f"The labels at {at(parameter)} hold {wrong[0]:g}. They must be whole numbers from 0 to "
                f"{count - 1}, which count the centroids; subtract 1 if yours start at 1."
            )
        cleaned.append(labels.astype(np.intp))
    return cleaned


def _real(given: ArrayLike, name: str) -> Snapshots:
    try:
        if np.iscomplexobj(given):
            raise InputError(f"{name} are complex. Give real and imaginary parts as separate coordinates.")
        if isinstance(given, np.ma.MaskedArray):
            return np.ma.filled(given.astype(float), np.nan)
        if getattr(given, "dtype", None) == np.float32:  # Flow fields are too large to be copied lightly.
            return np.asarray(given)
        return np.asarray(given, dtype=float)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, in rows of equal length.") from None


def _point_sets(sets: Sequence[ArrayLike], parameters: Floats, noun: str) -> list[Snapshots]:
    arrays = []
    for given, parameter in zip(sets, parameters, strict=True):
        array = _real(given, f"The {noun} at {at(parameter)}")
        if array.ndim not in (1, 2) or not array.size:
            raise InputError(
                f"The {noun} at {at(parameter)} have shape {array.shape}. "
                f"Give an array of shape ({noun}, dimensions) that is not empty. Flatten each snapshot of a "
                "field, and for several runs at one value repeat the value."
            )
        arrays.append(array.reshape(len(array), -1))
    _require_equal([array.shape[1] for array in arrays], parameters, "dimensions")
    return arrays


def _require_equal(counts: list[int], parameters: Floats, noun: str) -> None:
    usual = Counter(counts).most_common(1)[0][0]
    for count, parameter in zip(counts, parameters, strict=True):
        if count != usual:
            raise InputError(
                f"{at(parameter)} has {count} {noun}, but {at(parameters[counts.index(usual)])} has {usual}. "
                f"Give the same number of {noun} at each."
            )
