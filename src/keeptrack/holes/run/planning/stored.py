"""The stored maps, and how to find their inputs again when late data completes them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers.inputs import Entry, open_entries
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.views import Image, image_of
from keeptrack.holes.run.map_times import shown
from keeptrack.holes.run.planning.files import Inputs, times_of
from keeptrack.holes.settings import DESCRIBING, Settings

Key = tuple[str | None, int]
"""What tells an input's map from all others: the instrument, for a full-disk image, and the time."""


class Recipe(NamedTuple):
    """How a stored map was read."""

    files: list[tuple[str, str | None]]
    """Each one's path, and the time that a list gave it."""
    reading: dict[str, object]
    """The settings that described them."""
    images: list[Image]
    """The full-disk images that make the map, if it is made of such."""

    def settings(self, of_the_run: Settings) -> Settings:
        return Settings.salvage(of_the_run.model_dump(exclude=set(DESCRIBING)) | self.reading)[0]

    def reopen(self, of_the_run: Settings) -> list[Source]:
        """The sources of those of its files that can still be read."""
        found = []
        for path, listed in self.files:
            entry = Entry(path, path, None if listed is None else np.datetime64(listed, "ns"))
            try:
                found += open_entries([entry], self.settings(of_the_run)).sources
            except InputError:
                continue
        return found


def recipe_of(database: Database, input: int) -> Recipe:
    name, stored = sources.input_named(database, input)
    if not stored:  # The input of a sealed map has only its name.
        return Recipe([(path, None) for path in name.split(" and ")], {}, [])
    return Recipe(stored["files"], stored["reading"], [Image(*image) for image in stored["images"]])


class StoredMaps:
    """A catalogue's maps, by their place in order of time."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self._settings = database, settings
        self.maps = sources.maps(database)
        self.times_ns, self.is_sealed = self.maps["time_ns"], self.maps["is_sealed"] > 0
        self._recipe_of_input = cache(lambda input: recipe_of(database, input))

    def recipe(self, place: int) -> Recipe:
        return self._recipe_of_input(int(self.maps["input"][place]))

    def images(self, place: int) -> list[Image]:
        """The full-disk images that make a map, as far as they can be known."""
        recipe = self.recipe(place)
        if recipe.images or not self.is_sealed[place]:
            return recipe.images
        return [image for image in map(image_of, recipe.reopen(self._settings)) if image]

    def reopen(self, places: set[int], inputs: Inputs, at_hand: list[Source]) -> "Reopened":
        """Open what these maps were made of: from the run's own inputs if it can, or else where they were."""
        needs = {place: self._keys_of(place) for place in sorted(places)}
        lacking = set().union(*needs.values()) - {key for source in at_hand for key in _keys_in(source)}
        found = _take(inputs.open_unchanged(np.array([time_ns for _, time_ns in lacking], np.int64)), lacking)
        recipes: dict[str | None, Recipe] = {}
        tried = set()
        for place, keys in needs.items():
            if keys & lacking and self.maps["input"][place] not in tried:
                tried.add(self.maps["input"][place])
                elsewhere = _take(self.recipe(place).reopen(self._settings), lacking)
                recipes |= {source.path: self.recipe(place) for source in elsewhere}
                found += elsewhere
        return Reopened(found, recipes, {place for place, keys in needs.items() if keys & lacking})

    def _keys_of(self, place: int) -> set[Key]:
        return {image.key for image in self.recipe(place).images} or {(None, int(self.times_ns[place]))}


class Reopened(NamedTuple):
    sources: list[Source]
    """Each holds only maps that were asked for."""
    recipes: dict[str | None, Recipe]
    """By path, for the files that this run was not given."""
    lost: set[int]
    """The places of the maps whose inputs are gone."""


def why_unused(time_ns: int, is_sealed: bool = False) -> str:
    """Why late data cannot complete the stored map of this time."""
    cause = "its inputs are gone or have changed, and completing it must read them again"
    if is_sealed:
        cause = "it was stored under catalogue format 1"
    return f"unused. The map for {shown(time_ns)} stays as it is, because {cause}."


def _take(found: list[Source], lacking: set[Key]) -> list[Source]:
    """The maps of these sources that are `lacking`, from which they are struck off."""
    taken = []
    for source in found:
        frames = {key: frame for frame, key in enumerate(_keys_in(source)) if key in lacking}
        if frames:
            taken.append(source.take(np.array(list(frames.values()))))
            lacking.difference_update(frames)
    return taken


def _keys_in(source: Source) -> list[Key]:
    image = image_of(source)
    return [image.key] if image else [(None, time_ns) for time_ns in times_of([source]).tolist()]
