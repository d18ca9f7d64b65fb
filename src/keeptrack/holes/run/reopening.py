"""Finding the inputs of stored maps again."""

from functools import cache

import numpy as np

from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.views import Image, image_of
from keeptrack.holes.run.given import Given, times_of
from keeptrack.holes.run.recipes import Recipe
from keeptrack.holes.settings import Settings


class StoredInputs:
    """The catalogue's maps, by their place in order of time, and the sources that are open for them."""

    def __init__(
        self, database: Database | None, given: Given, fresh: list[Source], settings: Settings
    ) -> None:
        self.maps = sources.maps(database) if database else np.zeros(0, sources.MAP)
        self.times_ns = self.maps["time_ns"]
        self.reopened: list[Source] = []
        """Beside the fresh sources. Each holds only maps that were asked for."""
        self.recipes_used: dict[str | None, Recipe] = {}
        """By path, for the files that were opened although this run was not given them."""
        self._database, self._given, self._settings = database, given, settings
        self._at_hand = _keys(fresh)
        self._recipe_of_input = cache(self._read_recipe)

    def recipe(self, place: int) -> Recipe:
        return self._recipe_of_input(int(self.maps["input"][place]))

    def is_of_format_1(self, place: int) -> bool:
        return bool(self.maps["format"][place] == 1)

    def reopen(self, places: list[int]) -> set[int]:
        """Open all that these maps were made of. Returns the places of those whose inputs are gone."""
        needs = {place: self._keys_of(place) for place in places}
        lacking = set().union(*needs.values()) - self._at_hand
        self._take(
            self._given.open_unchanged(np.array([time_ns for _, time_ns in lacking], np.int64)), lacking
        )
        tried = set()
        for place, keys in needs.items():
            if keys <= self._at_hand or self.maps["input"][place] in tried:
                continue
            tried.add(self.maps["input"][place])
            found = self.recipe(place).reopen(self._settings)
            self.recipes_used |= {source.path: self.recipe(place) for source in self._take(found, lacking)}
        return {place for place, keys in needs.items() if not keys <= self._at_hand}

    def images(self, place: int) -> list[Image]:
        """The full-disk images that make a stored map, as far as they can be known."""
        recipe = self.recipe(place)
        if recipe.images or not self.is_of_format_1(place):
            return recipe.images
        return [image for image in map(image_of, recipe.reopen(self._settings)) if image]

    def _keys_of(self, place: int) -> set[tuple[str | None, int]]:
        images = self.recipe(place).images
        return {image.key for image in images} or {(None, int(self.times_ns[place]))}

    def _take(self, found: list[Source], lacking: set[tuple[str | None, int]]) -> list[Source]:
        taken = []
        for source in found:
            frames = [frame for frame, key in enumerate(_keys_in(source)) if key in lacking]
            if frames:
                taken.append(source.take(np.array(frames)))
                self._at_hand |= _keys(taken[-1:])
                lacking -= _keys(taken[-1:])
        self.reopened += taken
        return taken

    def _read_recipe(self, input: int) -> Recipe:
        assert self._database
        return Recipe.from_stored(*sources.input_named(self._database, input))


def _keys_in(source: Source) -> list[tuple[str | None, int]]:
    """What tells each of its maps from all others: the instrument, for an image, and the time."""
    image = image_of(source)
    return [image.key] if image else [(None, time_ns) for time_ns in times_of([source]).tolist()]


def _keys(some: list[Source]) -> set[tuple[str | None, int]]:
    return {key for source in some for key in _keys_in(source)}
