"""The maps of a catalogue as an animated GIF."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import GifImagePlugin, Image

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, whole_file
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.report.holes.maps import Backdrop, Window, evenly_spread
from keeptrack.report.holes_plot import OPACITY_OVER_EUV, draw_map
from keeptrack.report.palette import HOLE_PALETTE

_TRAILER = b";"


def write_gif(
    catalogue: Catalogue,
    path: PathLike,
    *,
    euv: Any = None,
    max_maps: int = 300,
    maps_per_second: float = 8,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> int:
    """Write at most `max_maps` evenly spread maps as a looping film, and return how many.

    `euv` is brightness to show beneath the holes. Only one picture is held in memory at a time.
    """
    if max_maps < 1:
        raise InputError(f"max_maps must be at least 1, not {max_maps}.")
    if not 0.01 <= maps_per_second <= 50:
        raise InputError(f"maps_per_second must be from 0.01 to 50 in a GIF, not {maps_per_second}.")
    with whole_file(path, overwrite) as scratch, scratch.open("wb") as file, style.context("default"):
        window, palette = Window(catalogue), _palette()
        backdrop = None if euv is None else Backdrop(euv, window)
        canvas = FigureCanvasAgg(Figure((8.2, 4.5), dpi=100))
        ax = canvas.figure.add_axes((70 / 820, 55 / 450, 720 / 820, 360 / 450))  # A pixel for a pixel.
        shown = evenly_spread(len(catalogue), max_maps).tolist()
        for done, index in enumerate(shown, 1):
            for artist in (*ax.images, *ax.texts):
                artist.remove()
            draw_map(ax, window, index, backdrop)
            ax.set_title(f"map {index + 1:,} of {len(catalogue):,}", loc="right", size="small", color="0.35")
            canvas.draw()
            picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            picture = picture.quantize(palette=palette, dither=Image.Dither.NONE)
            # Pillow's `save` would gather every picture before it wrote the first.
            if done == 1:
                file.writelines(GifImagePlugin.getheader(picture, info={"loop": 0})[0])
            file.writelines(GifImagePlugin.getdata(picture, duration=1000 / maps_per_second))
            if progress:
                progress(done, len(shown))
        file.write(_TRAILER)
    return len(shown)


def _palette() -> Image.Image:
    """One set of colours for the whole film, so that none flickers: greys, and the holes' over greys."""
    inks = np.array([to_rgb(colour) for colour in HOLE_PALETTE])
    tints = OPACITY_OVER_EUV * inks + (1 - OPACITY_OVER_EUV) * np.linspace(0, 1, 30)[:, None, None]
    # Pillow matches colours coarsely, and would take a very light grey for white.
    greys = np.append(np.linspace(0, 0.96, 50), 1)[:, None].repeat(3, axis=1)
    colours = np.concatenate([greys, inks, tints.reshape(-1, 3)])
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.rint(255 * colours).astype(np.uint8).tobytes())
    return palette
