"""Writing a catalogue in the formats of other programs. Files appear whole or not at all."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, whole_file
from keeptrack.holes.catalogue import Catalogue

TABLES = ("regions", "history", "tracks", "links", "events", "crossings", "frames", "skipped")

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


def export(catalogue: Catalogue, path: PathLike, table: str | None = None, overwrite: bool = False) -> None:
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
        raise InputError(f"{catalogue.database.name} holds no maps yet. Run `keeptrack holes track` again.")
    write: Callable[..., None] = getattr(import_module(f"{__name__}.{module}"), function)
    with whole_file(path, overwrite) as scratch:
        write(catalogue, scratch, *([name] if contents is TABLES else []))
