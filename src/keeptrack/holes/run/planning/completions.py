"""The stored maps that get a better magnetogram, or a full-disk image that belongs with them."""

from dataclasses import dataclass, field

import numpy as np

from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.timeline import Views
from keeptrack.holes.readers.views import NS_PER_MINUTE, Image, check_one_channel, group_views, image_of
from keeptrack.holes.run.planning.files import Inputs
from keeptrack.holes.run.planning.magnetograms import Magnetograms, magnetogram_name
from keeptrack.holes.run.planning.stored import Recipe, StoredMaps, why_unused
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere import sun


@dataclass
class Completions:
    """What late data does to the stored maps."""

    groups: list[Views]
    """All that is to be read: the fresh inputs that can be used, and the reopened ones."""
    replaces: dict[int, list[int]] = field(default_factory=dict)
    """By the time of a map that is made again: the times of the stored maps that it replaces."""
    gain_a_view: set[int] = field(default_factory=set)
    """The times of those that are not made of the same images as before."""
    recipes: dict[str | None, Recipe] = field(default_factory=dict)
    """By path: how to read the files that this run was not given."""
    unused: list[tuple[str, str]] = field(default_factory=list)
    to_retry: set[str | None] = field(default_factory=set)
    """The files that a later run may be able to use."""


def complete(
    stored: StoredMaps,
    inputs: Inputs,
    fresh: list[Source],
    magnetograms: Magnetograms,
    to_compare: np.ndarray,
    settings: Settings,
) -> Completions:
    """Find the stored maps that get a better magnetogram or a further view, and open their inputs again."""
    views = _LateViews(stored, fresh, settings.combine_minutes)
    with_late_field = magnetograms.improving(stored, to_compare)
    wanted = with_late_field | views.touched.keys()
    possible = {
        place for place in wanted if not stored.is_sealed[place] and magnetograms.can_serve(stored, place)
    }
    reopened = stored.reopen(possible, inputs, fresh)
    closed = (wanted - possible) | reopened.lost

    done, stored_ns = Completions([], recipes=reopened.recipes), stored.times_ns.tolist()
    for place in sorted(with_late_field):
        if place in closed:
            name = magnetogram_name(magnetograms.nearest(stored.times_ns[[place]]).item())
            done.unused.append((name, why_unused(stored_ns[place], stored.is_sealed[place])))
        else:
            done.replaces[stored_ns[place]] = [stored_ns[place]]

    for group in group_views(fresh + reopened.sources, settings.combine_minutes):
        blocker = views.blocked_by(group, closed)
        if blocker is None:
            done.groups.append(group)
            places = views.former_places(group)
            if places and not views.is_unchanged(group, places[0]):
                time_ns = int(sun.to_ns(group[0].times[0]))
                done.replaces[time_ns] = [stored_ns[place] for place in places]
                done.gain_a_view.add(time_ns)
        elif views.adds_to(group, blocker):
            name = " and ".join(source.name for source in group)
            done.unused.append((name, why_unused(stored_ns[blocker], stored.is_sealed[blocker])))
            if not stored.is_sealed[blocker]:
                done.to_retry |= {source.path for source in group}
    return done


class _LateViews:
    def __init__(self, stored: StoredMaps, fresh: list[Source], combine_minutes: float) -> None:
        self._stored, self._reach_ns = stored, round(combine_minutes * NS_PER_MINUTE)
        self.touched: dict[int, list[Image]] = {}
        """By place: the images of each stored map that a fresh image is, or could become, a part of."""
        images = {source.name: image for source in fresh if (image := image_of(source))}
        at_time = {image.time_ns: image for image in images.values()}
        for image in images.values():
            for place in self._near(image.time_ns):
                same = at_time.get(int(stored.times_ns[place]))
                is_lone_sealed_map = stored.is_sealed[place] and len(stored.recipe(place).files) == 1
                theirs = [same] if same and is_lone_sealed_map else stored.images(place)
                if _could_join(image, theirs, stored.is_sealed[place]):
                    self.touched[place] = theirs
        if images and len(stored.maps):
            last = stored.recipe(len(stored.maps) - 1).images
            check_one_channel([*(("the catalogue's last map", image) for image in last), *images.items()])

    def former_places(self, views: Views) -> list[int]:
        """The touched maps that have one of these images."""
        keys = {image.key for image in _images(views)}
        near = {place for _, time_ns in keys for place in self._near(time_ns) if place in self.touched}
        return sorted(place for place in near if self._shares_an_image(place, keys))

    def is_unchanged(self, views: Views, place: int) -> bool:
        return {image.key for image in _images(views)} == {image.key for image in self.touched[place]}

    def adds_to(self, views: Views, place: int) -> bool:
        """Whether these views, which belong with a stored map, hold one that it lacks."""
        if self.touched[place]:
            return not {image.key for image in _images(views)} <= {image.key for image in self.touched[place]}
        is_the_map = _images(views)[0].time_ns == self._stored.times_ns[place]
        return not is_the_map or len(views) > len(self._stored.recipe(place).files)

    def blocked_by(self, views: Views, closed: set[int]) -> int | None:
        """A stored map that cannot be made again, and beside which these views would count holes twice."""
        images = _images(views)
        for place in self._near(images[0].time_ns) if images else ():
            if place not in closed or place not in self.touched:
                continue
            theirs = self.touched[place]
            is_another_moment = any(one.shares_spacecraft(other) for one in images for other in theirs)
            if not is_another_moment or self._shares_an_image(place, {image.key for image in images}):
                return place
        return None

    def _shares_an_image(self, place: int, keys: set[tuple[str, int]]) -> bool:
        return any(image.key in keys for image in self.touched[place])

    def _near(self, time_ns: int) -> range:
        times_ns = self._stored.times_ns
        first = np.searchsorted(times_ns, time_ns - self._reach_ns)
        return range(first, np.searchsorted(times_ns, time_ns + self._reach_ns, side="right"))


def _images(views: Views) -> list[Image]:
    return [image for image in map(image_of, views) if image]


def _could_join(image: Image, theirs: list[Image], is_sealed: bool) -> bool:
    if not theirs:
        return is_sealed  # Its images are gone, so nothing says that they were of this spacecraft.
    if any(image.key == other.key for other in theirs):
        return len(theirs) > 1 or is_sealed
    return not any(image.shares_spacecraft(other) for other in theirs)
