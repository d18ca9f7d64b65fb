"""What a sweep's files hold, and how they were understood."""

import re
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
    settings: SweepSettings
    """With the files' time step, unless one was given."""
    sampled: bool
    """Whether the pieces are trajectories, which must be clustered."""
    values_from: str
    """What gave the parameter values, where the files do not hold them."""
    resampled: bool

    @property
    def parameters(self) -> list[float]:
        """The value of each piece. Several runs may have the same."""
        return [piece.parameter for piece in self.pieces if piece.parameter is not None]

    @property
    def first_times(self) -> list[float]:
        """When each run begins, by its file's clock."""
        return [0.0 if piece.times is None else float(piece.times[0]) for piece in self.pieces]

    @property
    def points(self) -> list[np.ndarray]:
        """An array for each piece, with a row for each sample or centroid."""
        return [piece.points for piece in self.pieces]

    @property
    def names(self) -> tuple[str, ...]:
        """The coordinates' names, if all of them have one."""
        names = self.pieces[0].sources.coordinates
        return () if any(map(str.isdecimal, names)) else names

    @property
    def description(self) -> str:
        """What was taken for the parameter, the time and the coordinates, and which file got which value."""
        sources = [piece.sources for piece in self.pieces]
        values = len(set(self.parameters))
        what = _counted(len(self.pieces), "run") if self.sampled else "centroids"
        first = [f"Read {what} at {_counted(values, 'value')}", f"Parameter: {self._parameter_source()}"]
        if self.sampled or self.settings.dt is not None:
            first.append(f"Time: {self._time_source()}")
        if sources[0].run:
            first.append(f"Runs: {sources[0].run}")
        second = [f"Coordinates: {self._coordinate_source()}"]
        if left_out := list(dict.fromkeys(name for source in sources for name in source.left_out)):
            second.append(f"Left out: {listed(left_out)}")
        lines = [". ".join(first) + ".", ". ".join(second) + "."]
        if self.values_from:
            by_file = {piece.path: value for piece, value in zip(self.pieces, self.parameters, strict=True)}
            lines += [f"  {at(value)}: {path}" for path, value in by_file.items()]
        return "\n".join(map(printable, lines))

    def __repr__(self) -> str:
        return self.description

    def track(self) -> Sweep:
        """Cluster the runs, if that is what the files hold, and track the centroids."""
        labels = [piece.labels for piece in self.pieces if piece.labels is not None]
        try:
            if self.sampled:
                sweep = cluster(self.points, self.parameters, self.settings, self.first_times)
            else:
                sweep = match(self.points, self.parameters, labels or None, self.settings)
        except InputError as error:
            raise InputError(f"{self._files_named_in(str(error))}: {error}") from None
        return replace(sweep, names=self.names)

    def _files_named_in(self, message: str) -> str:
        """The files of the parameter values that a refusal names."""
        pairs = zip(self.pieces, self.parameters, strict=True)
        blamed = [piece for piece, value in pairs if re.search(re.escape(at(value)) + "[ ,]", message)]
        return listed(list(dict.fromkeys(str(piece.path) for piece in blamed or self.pieces[:1])))

    def _parameter_source(self) -> str:
        place = self.values_from or _column(self.pieces[0].sources.parameter or "")
        low, high = min(self.parameters), max(self.parameters)
        span = f"{low:.12g}" if low == high else f"{low:.12g} to {high:.12g}"
        return f"{place}, {span}"

    def _time_source(self) -> str:
        place = _column(self.pieces[0].sources.time or "the order of the rows")
        if self.settings.dt is None:
            return f"{place}, counted in samples"
        return f"{place}, {'resampled to ' if self.resampled else ''}dt = {self.settings.dt:g}"

    def _coordinate_source(self) -> str:
        first = self.pieces[0]
        if self.names:
            return listed(self.names)
        if first.sources.coordinates:
            return f"columns {listed(first.sources.coordinates)}"
        return f"the {np.prod(first.points.shape[1:], dtype=int)} of {first.sources.array!r}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _column(label: str) -> str:
    return f"column {label}" if label.isdecimal() else label
