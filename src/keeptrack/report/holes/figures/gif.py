"""Drawing the maps one by one into a GIF."""

from collections.abc import Callable

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import GifImagePlugin, Image

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, whole_file
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.readers.inputs import Maps
from keeptrack.report.holes.figures.drawing import OPACITY_OVER_EUV
from keeptrack.report.holes.figures.map import draw_map
from keeptrack.report.holes.layout.backdrop import backdrop_of
from keeptrack.report.holes.layout.sources import files_read, rereadable
from keeptrack.report.holes.layout.window import COLUMNS, ROWS, Window
from keeptrack.report.palette import HOLE_PALETTE
from keeptrack.report.thinning import evenly_spread

_TRAILER = b";"
_WIDTH, _HEIGHT, _LEFT, _BOTTOM = 820, 450, 70, 55  # Pixels: the whole picture, and the map's corner in it.
_DPI = 100
_GREYS, _TINTS = 50, 30  # With the six colours, they must fit into a GIF's 256.


def write_gif(
    catalogue: Catalogue,
    path: PathLike,
    *,
    euv: "Maps | None" = None,
    variable: str | None = None,
    max_maps: int = 300,
    maps_per_second: float = 8,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> int:
    """Write at most `max_maps` evenly spread maps as a looping film, and return how many.

    Only one picture is held in memory at a time.

    Parameters
    ----------
    catalogue
        What to show.
    path
        The GIF to write. It must be neither the catalogue nor one of the EUV files.
    euv
        Brightness to show beneath the holes: anything that `read_maps` takes.
    variable
        Which variable of `euv`, if it holds several.
    max_maps
        The most maps to draw.
    maps_per_second
        The film's speed, from 0.01 to 50.
    overwrite
        Whether an existing file may be replaced.
    progress
        Called after each map with the number drawn and the number to draw.
    """
    if max_maps < 1:
        raise InputError(f"max_maps must be at least 1, not {max_maps}.")
    if not 0.01 <= maps_per_second <= 50:
        raise InputError(f"maps_per_second must be from 0.01 to 50 in a GIF, not {maps_per_second}.")
    euv = rereadable(euv)
    inputs = files_read(catalogue.path, euv)
    with whole_file(path, overwrite, inputs) as scratch, scratch.open("wb") as file, style.context("default"):
        window, palette = Window(catalogue), _palette()
        backdrop = backdrop_of(euv, window, variable)
        canvas = FigureCanvasAgg(Figure((_WIDTH / _DPI, _HEIGHT / _DPI), dpi=_DPI))
        ax = canvas.figure.add_axes((_LEFT / _WIDTH, _BOTTOM / _HEIGHT, COLUMNS / _WIDTH, ROWS / _HEIGHT))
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
    tints = OPACITY_OVER_EUV * inks + (1 - OPACITY_OVER_EUV) * np.linspace(0, 1, _TINTS)[:, None, None]
    # Pillow matches colours coarsely, and would take a very light grey for white.
    greys = np.append(np.linspace(0, 0.96, _GREYS), 1)[:, None].repeat(3, axis=1)
    colours = np.concatenate([greys, inks, tints.reshape(-1, 3)])
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.rint(255 * colours).astype(np.uint8).tobytes())
    return palette
