"""What a run has to do: which maps are new, which stored ones late data completes, and what it cannot use."""

import numpy as np

from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers.inputs import Maps
from keeptrack.holes.readers.series import Series, make_series
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.timeline import Timeline, Views
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.readers.views import NS_PER_MINUTE, group_views
from keeptrack.holes.run.given import MAPS, Given, times_of
from keeptrack.holes.run.late_fields import Magnetograms
from keeptrack.holes.run.late_views import LateViews
from keeptrack.holes.run.reopening import StoredInputs
from keeptrack.holes.settings import Settings


def magnetogram_name(time: np.datetime64) -> str:
    return f"the magnetogram of {show_time(time)}"


class Plan:
    """Made from headers and stamps, with the catalogue untouched."""

    def __init__(
        self, maps: Maps, br: "Maps | None", settings: Settings, database: Database | None, insert_late: bool
    ) -> None:
        self.database, self._settings = database, settings
        self.given = Given(maps, settings, MAPS, database)
        opened = self.given.open_fresh()
        self.removed = sources.removed_maps(database) if database else {}
        fresh = opened.sources + (self._removed_sources() if insert_late else [])
        self.magnetograms = Magnetograms(br, settings, database)
        self.skipped, self.failure = opened.skipped + self.magnetograms.skipped, opened.failure
        self.stored = StoredInputs(database, self.given, fresh, settings)
        self.fresh_ns = times_of(fresh)

        views = LateViews(self.stored, fresh, settings.combine_minutes)
        with_late_field = self._with_late_field()
        closed = self._reopen({*views.touched, *with_late_field})
        for place in sorted(closed.intersection(with_late_field)):
            self.leave_field_unused(place)

        self.completes: dict[int, list[int]] = {}
        """By a map's time: the places of the stored maps that it replaces."""
        self.gains_a_view: set[int] = set()
        """The times of those that are not made of the same images as before."""
        self.completes |= {
            int(self.stored.times_ns[place]): [place] for place in set(with_late_field) - closed
        }
        grouped = group_views(fresh + self.stored.reopened, settings.combine_minutes)
        groups = [group for group in grouped if self._admit(group, views, closed)]
        self.series = self._series(groups, opened.sound_until)

    @property
    def uses_magnetograms(self) -> bool:
        stored_ns = self.stored.maps["magnetogram_time_ns"]
        return self.magnetograms.are_expected or bool((stored_ns != sources.NO_TIME).any())

    @property
    def paths(self) -> list[str | None]:
        """Of all the files that were given."""
        entries = self.given.entries + (self.magnetograms.given.entries if self.magnetograms.given else [])
        return [entry.path for entry in entries]

    def leave_field_unused(self, place: int) -> None:
        (time,) = self.magnetograms.nearest(self.stored.times_ns[[place]]).view("datetime64[ns]")
        self.leave_unused(magnetogram_name(time), place)

    def leave_unused(self, name: str, place: int) -> None:
        """Say why late data cannot complete a stored map."""
        when = show_time(self.stored.times_ns[place].astype("datetime64[ns]"))
        cause = "its inputs are gone or have changed, and completing it must read them again"
        if self.stored.is_of_format_1(place):
            cause = "it was stored under catalogue format 1"
        self.skipped.append((name, f"unused. The map for {when} stays as it is, because {cause}."))

    def _removed_sources(self) -> list[Source]:
        """Those of unchanged files that made a map which the user removed."""
        known_ns, reach_ns = self.given.known_times, self._settings.combine_minutes * NS_PER_MINUTE
        is_near = np.zeros(len(known_ns), bool)
        for time_ns in self.removed:
            is_near |= (known_ns >= time_ns) & (known_ns - time_ns <= reach_ns)
        return self.given.open_unchanged(known_ns[is_near])

    def _with_late_field(self) -> list[int]:
        """The places of the stored maps that have a nearer or a revised magnetogram now."""
        if self.database is None or self.magnetograms.given is None:
            return []
        maps, layout = self.stored.maps, self.database.header.layout
        is_late = self.magnetograms.nearer_than_stored(maps)
        is_late |= self.magnetograms.revised(
            maps, layout, given_again=np.isin(maps["time_ns"], self.fresh_ns)
        )
        return np.flatnonzero(is_late).tolist()

    def _reopen(self, places: set[int]) -> set[int]:
        """Open the inputs of these stored maps. Returns the places of those that cannot be made again."""
        if self.database is None:
            return set()
        closed = {place for place in places if self.stored.is_of_format_1(place)}
        free = np.array(sorted(places - closed), np.int64)
        for place in free[self.magnetograms.farther_than_stored(self.stored.maps[free])].tolist():
            time_ns = int(self.stored.times_ns[place])
            (origin,) = sources.origins_between(self.database, time_ns, time_ns)
            if not self.magnetograms.add_stored(origin.magnetogram, origin.magnetogram_time_ns or 0):
                closed.add(place)
        return closed | self.stored.reopen(sorted(places - closed))

    def _admit(self, group: Views, views: LateViews, closed: set[int]) -> bool:
        """Whether a group of views can be used. If it replaces stored maps, that is noted."""
        if not views.touched:
            return True
        blocker = views.blocked_by(group, closed)
        if blocker is not None:
            if views.adds_to(group, blocker):
                self.leave_unused(" and ".join(source.name for source in group), blocker)
                if not self.stored.is_of_format_1(blocker):
                    self.given.retry(tuple(source.path for source in group if source.path))
            return False
        places = views.former_places(group)
        if places and not views.is_unchanged(group, places[0]):
            time_ns = int(times_of([group[0]])[0])
            self.completes[time_ns] = places
            self.gains_a_view.add(time_ns)
        return True

    def _series(self, groups: list[Views], until: np.datetime64 | None) -> Series:
        if until is not None and len(self.stored.maps):  # An unreadable file holds back only new maps.
            until = max(until, self.stored.times_ns[-1].astype("datetime64[ns]"))
        timeline = Timeline.of(groups, until)
        times_ns = timeline.times.astype("datetime64[ns]").view(np.int64)
        needs_field = ~np.isin(times_ns, self.stored.times_ns) | np.isin(times_ns, list(self.completes))
        magnetograms = self.magnetograms.timeline_for(times_ns[needs_field])
        layout = self.database.header.layout if self.database else None
        return make_series(timeline, self._settings, magnetograms, layout)
