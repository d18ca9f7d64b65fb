"""Writing a catalogue in the formats of other programs. Files appear whole or not at all."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, whole_file
from keeptrack.holes.catalogue.map_range import MapRange

TABLES = (
    "regions",
    "history",
    "tracks",
    "passages",
    "links",
    "events",
    "crossings",
    "outlook",
    "totals",
    "rotations",
    "frames",
    "corrections",
    "skipped",
)

# By extension: the module, its function and what it writes. Each module imports a library of its own.
_FORMATS = {
    ".csv": ("tables", "write_csv", TABLES),
    ".ecsv": ("tables", "write_ecsv", TABLES),
    ".parquet": ("tables", "write_parquet", TABLES),
    ".nc": ("netcdf", "write_labels", ("labels",)),
    ".fits": ("fits", "write_labels", ("labels",)),
    ".geojson": ("outlines", "write_outlines", ("outlines", "regions")),
    ".graphml": ("graphml", "write_graph", ("graph", "links")),
}


def export(catalogue: MapRange, path: PathLike, table: str | None = None, overwrite: bool = False) -> None:
    """Write the format that the extension names. `Catalogue.export` documents the parameters."""
    path = Path(path)
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: the extension names no format. Choose from {', '.join(_FORMATS)}.")
    module, function, contents = _FORMATS[path.suffix.lower()]
    name = (table or contents[0]).strip().lower()
    if name not in contents:
        raise InputError(
            f"{path}: a {path.suffix} file cannot hold {table!r}. Choose from {', '.join(contents)}."
        )
    if not len(catalogue):
        raise InputError(
            f"{catalogue.path or 'the catalogue'} holds no maps yet. Run `keeptrack holes track` again."
        )
    write: Callable[..., None] = getattr(import_module(f"{__name__}.{module}"), function)
    if contents is TABLES:
        write = partial(write, name=name)
    with whole_file(path, overwrite, inputs=[catalogue.path]) as scratch:
        write(catalogue, scratch)
