"""Tables as CSV, ECSV and Parquet."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from keeptrack._util import delimited
from keeptrack.holes.catalogue import Catalogue

_BY_MAP = ("regions", "history", "links", "frames")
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


def unit_of(column: str) -> str | None:
    if {"lat", "lon"} & set(column.split("_")):
        return "deg"
    return next((unit for ending, unit in _UNITS_BY_ENDING.items() if column.endswith(ending)), None)


def _pieces(catalogue: Catalogue, name: str) -> Iterator[pd.DataFrame]:
    for piece in catalogue.pieces() if name in _BY_MAP else [catalogue]:
        yield getattr(piece, name)


def _with_times_as_text(catalogue: Catalogue, name: str) -> Iterator[pd.DataFrame]:
    """One spelling throughout a file, however the times of each piece happen to fall."""
    unit: Literal["s", "us"] = "us" if (catalogue.times.view(np.int64) % 1_000_000_000).any() else "s"
    for table in _pieces(catalogue, name):
        times = table.select_dtypes("datetime")
        spelt = {
            column: pd.Series(np.datetime_as_string(values.to_numpy(), unit), dtype="string").mask(
                values.isna()
            )
            for column, values in times.items()
        }
        yield table.assign(**spelt)


def write_csv(catalogue: Catalogue, path: Path, name: str) -> None:
    delimited.write_csv(_with_times_as_text(catalogue, name), path)


def write_ecsv(catalogue: Catalogue, path: Path, name: str) -> None:
    from astropy.table import MaskedColumn, Table

    def column(values: pd.Series) -> MaskedColumn:
        numeric = pd.api.types.is_numeric_dtype(values)
        filled = values.fillna(0) if numeric else values.astype("string").fillna("")
        data = filled.to_numpy(getattr(values.dtype, "numpy_dtype", values.dtype) if numeric else str)
        return MaskedColumn(data, str(values.name), mask=values.isna(), unit=unit_of(str(values.name)))

    meta = {"table": name, "method": catalogue.method, "time_scale": "utc"}
    with path.open("w", encoding="utf-8", newline="") as file:
        for index, table in enumerate(_with_times_as_text(catalogue, name)):
            text = io.StringIO()
            Table([column(values) for _, values in table.items()], meta=meta).write(text, format="ascii.ecsv")
            lines = text.getvalue().splitlines(keepends=True)
            names_line = next(number for number, line in enumerate(lines) if not line.startswith("#"))
            file.writelines(lines[names_line + 1 :] if index else lines)


def write_parquet(catalogue: Catalogue, path: Path, name: str) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    tables = (pa.Table.from_pandas(table, preserve_index=False) for table in _pieces(catalogue, name))
    first = next(tables)
    with parquet.ParquetWriter(path, first.schema) as file:
        file.write_table(first)
        for table in tables:
            file.write_table(table)
