"""Refusing columns that were taken for coordinates and do not look like any. `--columns` settles them all."""

import re
from collections import Counter
from shlex import quote

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers.piece import AXIS, MOST_EXAMINED, MOST_LISTED, Piece, plain
from keeptrack.sweep.readers.steps import evenly_spaced
from keeptrack.sweep.types import Floats

_FEWEST_TICKS = 6
_ONE_WAY = 0.9  # The share of rises less that of falls. A restart sets a clock back now and then.
_FEWEST_ROWS = 3
_SHARES_ROUNDING = 0.01
_ONLY_RISES = "only rises or only falls, as a clock does"
_MEASURE = re.compile(
    r"(.* )?(count|size|weight|population|members|points|samples|probability|prob|share|fraction|frequency"
    r"|occupancy|inertia|sse|variance|std|radius|score|silhouette)s?"
)
_STATE = re.compile(r"[a-mo-z]|[dpuv] ?[xyz]|[xyz] ?dot")


def check_coordinates(pieces: list[Piece], sampled: bool) -> None:
    """Refuse the first doubtful column. `sampled` says that the pieces are trajectories."""
    first = pieces[0]
    shapes = {piece.points.shape[1:] for piece in pieces}
    if len(shapes) > 1 or first.points.ndim != 2 or not all(piece.points.size for piece in pieces):
        return  # Tracking refuses these, with a better message.
    width = first.points.shape[1]
    labels = first.sources.coordinates or tuple(map(str, range(1, width + 1)))
    tabular = first.sources.array is None
    if not (sampled or tabular):
        return
    doubts = {}
    for column in range(min(width, MOST_EXAMINED)):
        if AXIS.fullmatch(plain(labels[column])):
            continue
        series = [piece.points[:, column].real.astype(float) for piece in pieces]
        if _is_clock(series, any_steps=sampled and tabular):
            doubts[column] = _ONLY_RISES
        elif tabular and (doubt := _doubt(pieces, column, series, sampled)):
            doubts[column] = doubt
    if doubts:
        raise _refusal(first, labels, doubts)


def _is_clock(series: list[Floats], any_steps: bool) -> bool:
    """Without `any_steps`, only even steps count."""
    for values in series:
        moves = np.sign(np.diff(values))
        ticks = np.count_nonzero(moves)
        if not ticks >= _FEWEST_TICKS or not abs(moves.sum()) >= _ONE_WAY * ticks:
            return False
        if not any_steps and not evenly_spaced(values):
            return False
    return True


def _doubt(pieces: list[Piece], column: int, series: list[Floats], sampled: bool) -> str | None:
    """Why a table's column seems to be no coordinate."""
    names = [plain(label) for label in pieces[0].sources.coordinates]
    pooled = np.concatenate(series)
    steady = all(len(values) >= _FEWEST_ROWS and np.ptp(values) == 0 for values in series)
    if steady and np.ptp(pooled) > 0 and any(np.ptp(piece.points, axis=0).any() for piece in pieces):
        return "changes only with the parameter"
    if _are_counts(pooled) and _fractional_columns(pieces) > 1:
        return "holds whole numbers beside fractions, as a count or a label does"
    if sampled:
        return None
    if _MEASURE.fullmatch(names[column]):
        return "is named like a measure of each cluster"
    if len(names) > 2 and all(map(_are_shares, series)):
        return "adds up to 1, as shares do"
    if _stands_apart(names, column):
        return "is not named like the other coordinates"
    return None


def _are_counts(values: Floats) -> bool:
    return bool(values.min() >= 0 and np.ptp(values) > 0 and not (values % 1).any())


def _fractional_columns(pieces: list[Piece]) -> int:
    fractional = [(piece.points[:, :MOST_EXAMINED] % 1).any(axis=0) for piece in pieces]
    return int(np.any(fractional, axis=0).sum())


def _are_shares(values: Floats) -> bool:
    return bool(len(values) > 1 and values.min() > 0 and abs(values.sum() - 1) < _SHARES_ROUNDING)


def _stands_apart(names: list[str], column: int) -> bool:
    """Whether other names form a series, such as x, y or a1, a2, and this one is in none."""
    stems = ["x" if AXIS.fullmatch(name) else re.sub(r" ?\d+| [xyz]$", "", name) for name in names]
    sizes = Counter(stems)
    return max(sizes.values()) > 1 and sizes[stems[column]] == 1 and not _STATE.fullmatch(names[column])


def _refusal(piece: Piece, labels: tuple[str, ...], doubts: dict[int, str]) -> InputError:
    causes = "; ".join(f"column {labels[column]!r} {doubt}" for column, doubt in doubts.items())
    others = [label for column, label in enumerate(labels) if column not in doubts]
    advice = []
    if list(doubts.values()) == [_ONLY_RISES] and piece.sources.time is None:
        advice.append(f"If it is the time, pass --time-column {quote(labels[min(doubts)])}.")
    if others:
        advice.append(f"To leave it out, pass --columns {_as_option(others)}.")
    advice.append("If it is a coordinate after all, name it in --columns with any others.")
    return InputError(f"{piece.path}: {causes}. {' '.join(advice)}")


def _as_option(labels: list[str]) -> str:
    """The value for `--columns`. In a long list, consecutive numbers become a range."""
    spans: list[list[str]] = []
    for label in labels:
        follows = spans and label.isdecimal() and spans[-1][-1] == str(int(label) - 1)
        if follows and len(labels) > MOST_LISTED:
            spans[-1][1:] = [label]
        else:
            spans.append([label])
    return quote(",".join("-".join(span) for span in spans))
