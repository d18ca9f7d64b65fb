"""The mean of the maps that follow each map: stage 3, run backwards in time."""

import numpy as np

from keeptrack.holes.methods.contract import Archive
from keeptrack.holes.methods.persistent.cells import CELL_DEG, CELLS, COLUMNS, ROW_LAT, Cells, View, shifted
from keeptrack.holes.methods.persistent.motion import Drift
from keeptrack.holes.methods.persistent.pieces import find_pieces
from keeptrack.holes.methods.persistent.presence import Mean, blend, is_due
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid

_MEANS_AT_ONCE = 128
"""So many means are held in memory."""


class Future:
    """Looks ahead through an archive, a stretch at a time. Of dense maps it takes only some."""

    def __init__(self, archive: Archive, grid: Grid, settings: PersistentSettings) -> None:
        self._archive, self._settings = archive, settings
        self._grid, self._geometry, self._cells = grid, Geometry.of(grid), Cells(grid)
        days = sun.to_days(archive.times_ns.view("datetime64[ns]"))
        frames = [0]
        for frame, day in enumerate(days.tolist()):
            if frame and is_due(day - days[frames[-1]], day - days[frame - 1], settings):
                frames.append(frame)
        self._frames, self._days = np.array(frames), days[frames[: len(days)]]
        self._row_rates = np.array([Drift().rate(lat, settings)[0] for lat in ROW_LAT])
        self._means: dict[int, Mean] = {}

    def after(self, frame: int, day: float) -> Mean | None:
        """The mean of the maps after this one, carried back to its time. None if there are none in reach."""
        following = int(np.searchsorted(self._frames, frame, "right"))
        if following == len(self._frames):
            return None
        if following not in self._means:
            self._means = self._run_back(following - following % _MEANS_AT_ONCE)
        return self._carried(self._means[following], self._days[following], day)

    def _run_back(self, first: int) -> dict[int, Mean]:
        """For a stretch of the chosen maps, the mean of each and those after it."""
        days, settings = self._days, self._settings
        stop = min(first + _MEANS_AT_ONCE, len(days))
        furthest = int(np.searchsorted(days, days[stop - 1] + settings.longest_absence_days, "right")) - 1
        mean, means, later_day = Mean.none(), {}, days[furthest]
        for place in range(furthest, max(first, 1) - 1, -1):
            frame = int(self._frames[place])
            view = self._view_of(frame)
            mean = self._carried(mean, later_day, days[place])
            mean, later_day = blend(mean, view, days[place] - days[place - 1], settings), days[place]
            if place < stop:
                means[place] = mean
        return means

    def _view_of(self, frame: int) -> View:
        observations = self._archive.observations(frame, frame + 1)
        pieces = find_pieces(observations, self._grid, self._geometry, self._settings)
        return View(self._cells.cover(pieces.runs), self._cells.seen(observations.unseen))

    def _carried(self, mean: Mean, later_day: float, day: float) -> Mean:
        """No hole is known yet, so each row goes back at the rate that its latitude suggests."""
        if later_day - day > self._settings.longest_absence_days:
            return Mean.none()
        steps = np.rint(self._row_rates * later_day / CELL_DEG) - np.rint(self._row_rates * day / CELL_DEG)
        sources = shifted(np.arange(CELLS), steps.astype(np.int64).repeat(COLUMNS))
        return Mean(mean.presence[sources], mean.weight[sources])
