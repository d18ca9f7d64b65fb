"""How a stored map was read, so that it can be read again when late data completes it."""

from typing import Any, NamedTuple, Self

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.inputs import Entry, open_entries
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.views import Image
from keeptrack.holes.settings import DESCRIBING, Settings


class Recipe(NamedTuple):
    files: list[tuple[str, str | None]]
    """Each one's path, and the time that a list gave it."""
    reading: dict[str, object]
    """The settings that described them."""
    images: list[Image]
    """The full-disk images that make the map, if it is made of such."""

    @classmethod
    def from_stored(cls, name: str, stored: dict[str, Any]) -> Self:
        if not stored:  # Format 1 kept only the name.
            return cls([(path, None) for path in name.split(" and ")], {}, [])
        return cls(stored["files"], stored["reading"], [Image(*image) for image in stored["images"]])

    def settings(self, of_the_run: Settings) -> Settings:
        return Settings.load(of_the_run.model_dump(exclude=set(DESCRIBING)) | self.reading)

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
