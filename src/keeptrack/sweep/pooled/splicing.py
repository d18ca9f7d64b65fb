"""A trajectory of any length, from pieces of runs that are joined where they come closest."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.interpolate import make_interp_spline

from keeptrack.sweep.pooled.delays import Run, Trace, analogues, delayed
from keeptrack.sweep.types import Floats

PIECE_TURNS = 30
MAX_PIECES = 4  # Of one run.
SLACK = 1 / 3  # The share of a piece within which each of its ends may be cut,
SLACK_TURNS = 10  # but no more than this, or the ends of a run would seldom be used.
FADE_TURNS = 0.5
LEAST_FADE = 4  # Samples.
MAX_FADE_SHARE = 0.25  # Of the shortest run.
CANDIDATES = 200  # The exits, and the entries, that are tried for one join.
THRIFT = 2.0  # A join that gives up the whole slack at both ends must be 1 + 2 THRIFT times as close.
DEGREE = 7  # A cubic spline would smooth away a sixth of a noisy record's roughness.
SPLINE_EDGE = 3  # The samples at each end of a run, where a spline of that degree is loose.
# A stretch starts at the nearest of so many phases of a turn, and of no more offsets within one sample.
PHASES, MAX_OFFSETS = 256, 16


class Cut(NamedTuple):
    """Where a run is best cut, and the span of time within which the cut may be moved."""

    time: float
    start: float
    stop: float

    def rows(self, run: Run) -> slice:
        return slice(*run.times.searchsorted([self.start, self.stop]))

    def waste(self, times: Floats) -> Floats:
        return np.abs(times - self.time) / (self.stop - self.start)


class Piece(NamedTuple):
    side: int
    run: int
    entry: Cut
    exit: Cut


class Stretch(NamedTuple):
    """A piece as it is played: from the middle of one fade to the middle of the next."""

    run: int
    start: float
    samples: int


def spliced(sides: list[list[Run]], weights: Floats, turn: float, samples: int, seed: int) -> Floats:
    """(samples, axes), in which each side's runs have that side's share of the time."""
    runs = [run for side in sides for run in side]
    owners = [number for number, side in enumerate(sides) for _ in side]
    room = min(run.duration for run in runs) * MAX_FADE_SHARE
    fade = ceil(min(max(LEAST_FADE, FADE_TURNS * turn), room))
    pieces = [
        Piece(owners[number], number, *ends)
        for number, run in enumerate(runs)
        for ends in pairwise(_cuts(run, turn, fade))
    ]
    stretches = _walk(runs, pieces, weights, fade, np.random.default_rng(seed))
    return _played(runs, stretches, turn, fade, samples)


def _cuts(run: Run, turn: float, fade: int) -> list[Cut]:
    """A run is cut at its ends and, if it is long, in between."""
    first, last = run.times[SPLINE_EDGE] + fade / 2, run.times[-1 - SPLINE_EDGE] - fade / 2
    count = int(np.clip((last - first) / turn // PIECE_TURNS, 1, MAX_PIECES))
    slack = min(SLACK * (last - first) / count, SLACK_TURNS * turn)
    times, starts = (np.linspace(first, end, count + 1).tolist() for end in (last, last - slack))
    return [Cut(time, start, start + slack) for time, start in zip(times, starts, strict=True)]


def _walk(
    runs: list[Run], pieces: list[Piece], weights: Floats, fade: int, random: np.random.Generator
) -> Iterator[Stretch]:
    """Stretches without end. Each comes from the side that is owed most time."""
    places = delayed(runs, fade / 2)

    @cache
    def join(before: Piece, after: Piece) -> tuple[float, float]:
        return _closest(runs, places, before, after)

    decks = [_dealt([each for each in pieces if each.side == side], random) for side in range(len(weights))]
    shares, spent = weights.tolist(), [0.0] * len(weights)
    piece = next(decks[weights.argmax()])
    start = float(random.choice(runs[piece.run].times[piece.entry.rows(runs[piece.run])]))
    while True:
        expected = piece.exit.time - piece.entry.time
        spent[piece.side] += expected
        owed = [share * (sum(spent) + expected) - had for share, had in zip(shares, spent, strict=True)]
        following = next(decks[owed.index(max(owed))])
        leave, enter = join(piece, following)
        samples = max(round(leave - start), 1)
        spent[piece.side] += samples - expected
        yield Stretch(piece.run, start, samples)
        piece, start = following, enter + (start + samples - leave)


def _dealt(pieces: list[Piece], random: np.random.Generator) -> Iterator[Piece]:
    """Every piece once, in a random order, again and again."""
    while True:
        random.shuffle(pieces)
        yield from pieces


def _closest(runs: list[Run], places: list[Trace], before: Piece, after: Piece) -> tuple[float, float]:
    """The times at which to leave one piece and to enter the next.

    The entry lies between samples, since half a sample at each join would make a periodic flow slip in phase.
    """
    exits, entries = before.exit.rows(runs[before.run]), after.entry.rows(runs[after.run])
    ends = places[before.run].part(exits), places[after.run].part(entries)
    pairs = analogues(*ends, CANDIDATES)
    misses = np.linalg.norm(np.subtract(*pairs.met(*ends)), axis=1)
    leaving = runs[before.run].times[exits][pairs.first]
    entering = runs[after.run].times[entries][pairs.second] + pairs.delays
    best = (misses * (1 + THRIFT * (before.exit.waste(leaving) + after.entry.waste(entering)))).argmin()
    return float(leaving[best]), float(entering[best])


def _played(runs: list[Run], stretches: Iterator[Stretch], turn: float, fade: int, samples: int) -> Floats:
    """The stretches in a row. Each fades in over the end of the one before."""
    offsets = min(ceil(PHASES / turn), MAX_OFFSETS)
    curves = cache(lambda number: make_interp_spline(*runs[number], k=DEGREE))

    @cache
    def sampled(number: int, offset: int) -> Floats:
        return curves(number)(np.arange(ceil(runs[number].times[-1]) + 1) + offset / offsets)

    rise = np.sin(np.pi / 2 * (np.arange(fade)[:, None] + 0.5) / fade) ** 2
    states = np.zeros((samples + 2 * fade, runs[0].states.shape[1]))
    row = 0
    while row < fade + samples:
        stretch = next(stretches)
        first, offset = divmod(round(max(stretch.start - fade / 2, 0) * offsets), offsets)
        part = sampled(stretch.run, offset)[first : first + stretch.samples + fade]
        ahead = states[row : row + len(part)]
        ahead[:fade] += rise * (part[:fade] - ahead[:fade])
        ahead[fade:] = part[fade : len(ahead)]
        row += stretch.samples
    return states[fade:-fade]  # The first stretch had nothing to fade from.
