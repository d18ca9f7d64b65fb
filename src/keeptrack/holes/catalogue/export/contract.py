"""What the exports ask of a catalogue."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
import pandas as pd

from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere.grid import Layout

if TYPE_CHECKING:
    import xarray as xr


class Exportable(Protocol):
    """`Catalogue` documents each member. The other tables are fetched by name."""

    path: Path | None
    method: str
    layout: Layout
    span: range

    @property
    def times(self) -> np.ndarray: ...

    @property
    def regions(self) -> pd.DataFrame: ...

    @property
    def links(self) -> pd.DataFrame: ...

    def __len__(self) -> int: ...

    def outlook(self) -> pd.DataFrame: ...

    def pieces(self, maps: int = ...) -> Iterator["Exportable"]: ...

    def shapes(self, start: int, stop: int) -> Regions: ...

    def labels(self) -> "xr.DataArray": ...

    def observed(self) -> "xr.DataArray": ...
