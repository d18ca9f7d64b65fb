"""The catalogue's file format. A change here needs a new version and a migration."""

import io
import json
from dataclasses import dataclass

import numpy as np

from keeptrack.holes.records import REGION
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.grid import Layout

APPLICATION_ID = int.from_bytes(b"KPTK")
FORMAT_VERSION = 1

_MEASUREMENTS = ", ".join(
    f"{name} {'REAL' if REGION[name].kind == 'f' else 'INTEGER NOT NULL'}"
    for name in (REGION.names or ())[1:]
)

SCHEMA = f"""
PRAGMA page_size = 16384;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE inputs (input INTEGER PRIMARY KEY, name TEXT, stamp TEXT, UNIQUE (name, stamp));
CREATE TABLE skipped (name TEXT PRIMARY KEY, reason TEXT NOT NULL);
CREATE TABLE frames (
    frame INTEGER PRIMARY KEY, time_ns INTEGER NOT NULL, first_region INTEGER NOT NULL,
    regions INTEGER NOT NULL, digest INTEGER NOT NULL, input INTEGER NOT NULL, displacement INTEGER NOT NULL,
    magnetogram TEXT, magnetogram_time_ns INTEGER
);
CREATE TABLE shapes (frame INTEGER PRIMARY KEY, runs BLOB NOT NULL, candidates BLOB NOT NULL);
CREATE TABLE regions (region INTEGER PRIMARY KEY, {_MEASUREMENTS});
CREATE INDEX regions_by_id ON regions (id);
CREATE TABLE links (target INTEGER, source INTEGER, overlap REAL, PRIMARY KEY (target, source)) WITHOUT ROWID;
CREATE TABLE events (frame INTEGER, kind INTEGER, id INTEGER, other_id INTEGER, decided INTEGER);
CREATE TABLE pending_events (frame INTEGER, kind INTEGER, id INTEGER, other_id INTEGER, decided INTEGER);
CREATE TABLE memories (frame INTEGER PRIMARY KEY, memory BLOB NOT NULL);
"""

Origin = tuple[int, int, str | None, int | None]
"""The last four columns of `frames`: where a map and its magnetogram came from."""


@dataclass(frozen=True)
class Header:
    """What holds for a whole catalogue: the rows of `meta`."""

    version: str
    method: str
    settings: Settings
    layout: Layout
    magnetic: bool

    def to_rows(self) -> list[tuple[str, str]]:
        layout = {"lat": self.layout.lat.tolist(), "lon": self.layout.lon.tolist(), "dims": self.layout.dims}
        values = vars(self) | {
            "settings": self.settings.model_dump(mode="json"),
            "layout": layout,
            "revision": 0,
        }
        return [(key, json.dumps(value)) for key, value in values.items()]

    @classmethod
    def from_rows(cls, rows: list[tuple[str, str]]) -> "Header":
        meta = {key: json.loads(value) for key, value in rows}
        lat, lon, dims = (meta["layout"][key] for key in ("lat", "lon", "dims"))
        layout = Layout(np.array(lat), np.array(lon), tuple(dims))
        return cls(meta["version"], meta["method"], Settings.load(meta["settings"]), layout, meta["magnetic"])


def pack_arrays(arrays: dict[str, np.ndarray]) -> bytes:
    stored = io.BytesIO()
    np.savez(stored, allow_pickle=False, **arrays)
    return stored.getvalue()


def unpack_arrays(stored: bytes) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
        return dict(arrays)
