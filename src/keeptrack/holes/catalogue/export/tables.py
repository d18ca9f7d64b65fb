"""Tables as CSV, ECSV and Parquet."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from keeptrack._util import delimited
from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.outlook import outlook

_BY_MAP = ("regions", "history", "links", "totals", "frames")
_UNITS_BY_ENDING = {
    "_deg_day": "deg / d",
    "_deg2": "deg2",
    "_deg": "deg",
    "_sr": "sr",
    "_km2": "km2",
    "_mx": "Mx",
    "_g": "G",
    "_days": "d",
}
_ECSV_TYPES = {"b": "bool", "i": "int64", "u": "uint64", "f": "float64"}


def unit_of(column: str) -> str | None:
    if {"lat", "lon"} & set(column.split("_")):
        return "deg"
    return next((unit for ending, unit in _UNITS_BY_ENDING.items() if column.endswith(ending)), None)


def _pieces(catalogue: MapRange, name: str) -> Iterator[pd.DataFrame]:
    """Tables with rows for every map come a few maps at a time. The others are short."""
    if name in _BY_MAP:
        for piece in catalogue.pieces():
            yield getattr(piece, name)
    elif name == "outlook":
        yield outlook(catalogue)
    else:
        yield getattr(catalogue, name)


def _with_times_as_text(catalogue: MapRange, name: str) -> Iterator[pd.DataFrame]:
    """One spelling throughout a file, however the times of each piece happen to fall."""
    unit: Literal["s", "us"] = "s"
    if (catalogue.times != catalogue.times.astype("datetime64[s]")).any():
        unit = "us"
    for table in _pieces(catalogue, name):
        spelt = {}
        for column, times in table.select_dtypes("datetime").items():
            text = np.datetime_as_string(times.to_numpy(), unit)
            spelt[column] = pd.Series(text, times.index, "string").mask(times.isna())
        yield table.assign(**spelt)


def write_csv(catalogue: MapRange, path: Path, name: str) -> None:
    delimited.write_csv(_with_times_as_text(catalogue, name), path)


def write_ecsv(catalogue: MapRange, path: Path, name: str) -> None:
    """ECSV is CSV under a header. Astropy's writer takes ten times as long, and cannot stream."""
    meta = {"table": name, "method": catalogue.method, "time_scale": "utc"}
    with path.open("w", encoding="utf-8", newline="") as file:
        for index, table in enumerate(_with_times_as_text(catalogue, name)):
            if index == 0:
                file.writelines(f"# {line}\n" for line in _ecsv_header(table, meta))
            # Text is quoted, or a name that starts with # would make its row a comment.
            table.to_csv(file, index=False, header=index == 0, quoting=csv.QUOTE_NONNUMERIC)


def _ecsv_header(table: pd.DataFrame, meta: dict[str, str]) -> Iterator[str]:
    """Lines of YAML, of which JSON is a part."""
    yield from ("%ECSV 1.0", "---", "delimiter: ','", "datatype:")
    for name, dtype in table.dtypes.items():
        column = {"name": name, "datatype": _ECSV_TYPES.get(dtype.kind, "string")}
        if dtype.kind in "iuf" and (unit := unit_of(name)):
            column["unit"] = unit
        yield f"- {json.dumps(column)}"
    yield f"meta: {json.dumps(meta)}"


def write_parquet(catalogue: MapRange, path: Path, name: str) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    tables = (pa.Table.from_pandas(table, preserve_index=False) for table in _pieces(catalogue, name))
    first = next(tables)
    with parquet.ParquetWriter(path, first.schema) as file:
        file.write_table(first)
        for table in tables:
            file.write_table(table)
