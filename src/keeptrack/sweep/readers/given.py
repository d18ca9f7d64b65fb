"""What a sweep's files hold, and how they were understood."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.text import printable
from keeptrack.sweep.build import cluster, match
from keeptrack.sweep.checks import at
from keeptrack.sweep.readers.piece import Piece, listed
from keeptrack.sweep.result import Sweep
from keeptrack.sweep.settings import SweepSettings


@dataclass(frozen=True, eq=False, repr=False)
class SweepInput:
    """Runs, or sets of centroids, that are ready to be tracked."""

    pieces: list[Piece]
    parameters: list[float]
    """The value of each piece. Several runs may have the same."""
    settings: SweepSettings
    """With the files' time step, unless one was given."""
    sampled: bool
    """Whether the pieces are trajectories, which must be clustered."""
    word_in_names: str = ""
    """What stands before the parameter's value in the files' names, where it is read from there."""

    @property
    def points(self) -> list[np.ndarray]:
        """An array for each piece, with a row for each sample or centroid."""
        return [piece.points for piece in self.pieces]

    @property
    def names(self) -> tuple[str, ...]:
        """The coordinates' names, if all of them have one."""
        names = self.pieces[0].sources.coordinates
        if any(map(str.isdecimal, names)):
            return ()
        return names

    @property
    def description(self) -> str:
        """Two lines that say what was taken for the parameter, the time and the coordinates."""
        sources = [piece.sources for piece in self.pieces]
        values = len(set(self.parameters))
        what = "centroids"
        if self.sampled:
            what = _counted(len(self.pieces), "run")
        first = [f"Read {what} at {_counted(values, 'value')}", f"Parameter: {self._parameter_source()}"]
        if self.sampled or self.settings.dt is not None:
            first.append(f"Time: {self._time_source()}")
        if sources[0].run:
            first.append(f"Runs: {sources[0].run}")
        second = [f"Coordinates: {self._coordinate_source()}"]
        if left_out := list(dict.fromkeys(name for source in sources for name in source.left_out)):
            second.append(f"Left out: {listed(left_out)}")
        return "\n".join(printable(". ".join(line) + ".") for line in (first, second))

    def __repr__(self) -> str:
        return self.description

    def track(self) -> Sweep:
        """Cluster the runs, if that is what the files hold, and track the centroids."""
        labels = [piece.labels for piece in self.pieces if piece.labels is not None]
        with self.naming_files():
            if self.sampled:
                sweep = cluster(self.points, self.parameters, self.settings)
            else:
                sweep = match(self.points, self.parameters, labels or None, self.settings)
        return replace(sweep, names=self.names)

    @contextmanager
    def naming_files(self) -> Iterator[None]:
        """Start any refusal within the block with the files of the parameter values that it names."""
        try:
            yield
        except InputError as error:
            pairs = zip(self.pieces, self.parameters, strict=True)
            blamed = [piece.path for piece, value in pairs if _mentions(error, value)]
            paths = dict.fromkeys(blamed or [self.pieces[0].path])
            raise InputError(f"{listed(list(map(str, paths)))}: {error}") from None

    def _parameter_source(self) -> str:
        in_names = f"{self.word_in_names or 'the number'} in the files' names"
        places = dict.fromkeys(piece.sources.parameter or in_names for piece in self.pieces)
        low, high = min(self.parameters), max(self.parameters)
        span = f"{low:.12g}" if low == high else f"{low:.12g} to {high:.12g}"
        return f"{' or '.join(map(_column, places))}, {span}"

    def _time_source(self) -> str:
        place = _column(self.pieces[0].sources.time or "the order of the rows")
        if self.settings.dt is None:
            return f"{place}, counted in samples"
        return f"{place}, dt = {self.settings.dt:g}"

    def _coordinate_source(self) -> str:
        first = self.pieces[0]
        if self.names:
            return listed(self.names)
        if first.sources.coordinates:
            return f"columns {listed(first.sources.coordinates)}"
        return f"the {np.prod(first.points.shape[1:], dtype=int)} of {first.sources.array!r}"


def _counted(count: int, noun: str) -> str:
    if count == 1:
        return f"{count} {noun}"
    return f"{count} {noun}s"


def _column(label: str) -> str:
    if label.isdecimal():
        return f"column {label}"
    return label


def _mentions(error: InputError, value: float) -> bool:
    return any(at(value) + end in str(error) for end in (" ", ","))
