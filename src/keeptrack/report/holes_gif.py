"""The maps of a catalogue as an animated GIF."""

from keeptrack.report.holes.figures.gif import write_gif

__all__ = ["write_gif"]
