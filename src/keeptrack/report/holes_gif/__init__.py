"""The maps of a catalogue as an animated GIF."""

from keeptrack.report.holes_gif.film import write_gif

__all__ = ["write_gif"]
