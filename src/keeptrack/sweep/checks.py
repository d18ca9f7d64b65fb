"""Turning what users pass into clean arrays, with messages that name the parameter value at fault."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.types import Floats, Indices

MAX_CENTROIDS = 5_000
MAX_MAGNITUDE = 1e100  # Sums of squares must not overflow.


def at(parameter: float) -> str:
    """A parameter value as messages name it."""
    return f"β = {parameter:.12g}"


def sorted_parameters(parameters: Any) -> tuple[Floats, Indices]:
    """The parameter values ascending, and the place of each in the input."""
    values = np.atleast_1d(_real(parameters, "parameters"))
    if values.ndim != 1 or not values.size:
        raise InputError(f"parameters must be a list of one or more numbers, not of shape {values.shape}.")
    if not np.isfinite(values).all():
        raise InputError(f"{at(values[~np.isfinite(values)][0])} is not finite. Correct or remove it.")
    order = np.argsort(values)
    values = values[order]
    repeated = values[1:][np.diff(values) == 0]
    if repeated.size:
        raise InputError(f"{at(repeated[0])} is repeated. Give each parameter value once.")
    return values, order


def in_order(given: Any, order: Indices, name: str) -> list[Any]:
    """One item for each parameter value, in ascending order of the parameter."""
    try:
        items = list(given.to_numpy() if hasattr(given, "to_numpy") else given)
    except TypeError:
        raise InputError(f"{name} must be a list with one array for each parameter value.") from None
    if len(items) != len(order):
        raise InputError(
            f"There are {len(order)} parameter values but {len(items)} sets of {name}. Give one set for each."
        )
    return [items[index] for index in order]


def clean_centroids(sets: Sequence[Any], parameters: Floats) -> Floats:
    """An (n, K, d) array of finite numbers."""
    arrays = _point_sets(sets, parameters, "centroids")
    _require_equal([len(array) for array in arrays], parameters, "centroids")
    check_centroid_count(len(arrays[0]))
    centroids = np.stack(arrays)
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


def clean_trajectories(sets: Sequence[Any], parameters: Floats) -> list[Floats]:
    """A finite, bounded (samples, d) array for each parameter value."""
    trajectories = _point_sets(sets, parameters, "samples")
    for trajectory, parameter in zip(trajectories, parameters, strict=True):
        check_bounded(trajectory, parameter)
    return trajectories


def check_bounded(trajectory: Floats, parameter: float) -> None:
    """Refuse a trajectory that holds NaN or runs off to infinity."""
    advice = "Cut it short of that, or leave that parameter value out."
    if not -MAX_MAGNITUDE < trajectory.min() <= trajectory.max() < MAX_MAGNITUDE:
        sample, axis = np.argwhere(~(np.abs(trajectory) < MAX_MAGNITUDE))[0]
        fault = "holds NaN" if np.isnan(trajectory[sample, axis]) else "diverges"
        raise InputError(f"The trajectory at {at(parameter)} {fault} at sample {sample}. {advice}")
    count = len(trajectory)
    half, most, whole = (np.ptp(trajectory[: count * tenths // 10 + 1]) for tenths in (5, 9, 10))
    if count >= 20 and whole > 1000 * half > 0 and whole > 3 * most:
        raise InputError(
            f"The trajectory at {at(parameter)} diverges: it grows {whole / half:.3g}-fold in its second "
            f"half and is still growing at the end. {advice}"
        )


def clean_labels(sequences: Sequence[Any], parameters: Floats, count: int) -> list[Indices]:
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


def _real(given: Any, name: str) -> Floats:
    try:
        if np.iscomplexobj(given):
            raise InputError(f"{name} are complex. Give real and imaginary parts as separate coordinates.")
        if np.ma.isMaskedArray(given):
            given = np.ma.filled(given.astype(float), np.nan)
        return np.asarray(given, dtype=float)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, in rows of equal length.") from None


def _point_sets(sets: Sequence[Any], parameters: Floats, noun: str) -> list[Floats]:
    arrays = []
    for given, parameter in zip(sets, parameters, strict=True):
        array = _real(given, f"The {noun} at {at(parameter)}")
        if array.ndim not in (1, 2) or not array.size:
            raise InputError(
                f"The {noun} at {at(parameter)} have shape {array.shape}. "
                f"Give an array of shape ({noun}, dimensions) that is not empty."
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
                f"Give each parameter value once, with the same number of {noun}."
            )
