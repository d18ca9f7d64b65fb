"""The catalogue's file format. A change here needs a new version and a migration."""

import json
from dataclasses import dataclass, field

import numpy as np

from keeptrack.holes.records import REGION
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.grid import Layout

APPLICATION_ID = int.from_bytes(b"KPTK")
FORMAT_VERSION = 2
PAGE_BYTES = 16_384

REGION_FIELDS = REGION.names or ()
REGION_COLUMNS = ", ".join(REGION_FIELDS)


def region_column(name: str) -> str:
    """The definition of a column of `regions`."""
    if REGION[name].kind == "f":
        return f"{name} REAL"
    return f"{name} INTEGER NOT NULL DEFAULT -1"


SINCE_FORMAT_1 = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE skipped (name TEXT PRIMARY KEY, reason TEXT NOT NULL);
CREATE TABLE shapes (frame INTEGER PRIMARY KEY, runs BLOB NOT NULL, candidates BLOB NOT NULL);
CREATE TABLE regions (
    region INTEGER PRIMARY KEY, {", ".join(map(region_column, REGION_FIELDS[1:]))}, own_id INTEGER
);
CREATE INDEX regions_by_id ON regions (id);
CREATE TABLE links (target INTEGER, source INTEGER, overlap REAL, PRIMARY KEY (target, source)) WITHOUT ROWID;
CREATE TABLE events (frame INTEGER, kind INTEGER, id INTEGER, other_id INTEGER, decided INTEGER);
CREATE TABLE pending_events (frame INTEGER, kind INTEGER, id INTEGER, other_id INTEGER, decided INTEGER)
"""

SINCE_FORMAT_2 = f"""
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE inputs (input INTEGER PRIMARY KEY, name TEXT, recipe TEXT, UNIQUE (name, recipe));
CREATE TABLE files (path TEXT, role TEXT, stamp TEXT NOT NULL, times BLOB NOT NULL, PRIMARY KEY (role, path));
CREATE TABLE maps (
    time_ns INTEGER PRIMARY KEY, digest INTEGER NOT NULL, input INTEGER NOT NULL,
    displacement INTEGER NOT NULL, magnetogram TEXT, magnetogram_time_ns INTEGER, field_digest INTEGER,
    format INTEGER NOT NULL
);
CREATE TABLE observations (
    time_ns INTEGER PRIMARY KEY, runs BLOB NOT NULL, field BLOB, signs BLOB, depth BLOB, spread REAL,
    edges BLOB, rim_field BLOB, parcels BLOB
);
CREATE TABLE removed (time_ns INTEGER PRIMARY KEY, digest INTEGER NOT NULL, input INTEGER NOT NULL);
CREATE TABLE corrections (
    correction INTEGER PRIMARY KEY, kind TEXT NOT NULL, time_ns INTEGER NOT NULL, lat REAL NOT NULL,
    lon REAL NOT NULL, other_time_ns INTEGER, other_lat REAL, other_lon REAL, number INTEGER,
    withdrawn INTEGER NOT NULL
);
CREATE TABLE frames (
    frame INTEGER PRIMARY KEY, time_ns INTEGER NOT NULL, first_region INTEGER NOT NULL,
    regions INTEGER NOT NULL
);
CREATE INDEX frames_by_time ON frames (time_ns);
CREATE TABLE states (id INTEGER, frame INTEGER, state INTEGER, PRIMARY KEY (id, frame)) WITHOUT ROWID;
CREATE INDEX links_by_source ON links (source);
CREATE INDEX events_by_frame ON events (frame);
CREATE TABLE renames (
    correction INTEGER PRIMARY KEY, old_id INTEGER NOT NULL, new_id INTEGER NOT NULL, frame INTEGER NOT NULL,
    source INTEGER, target INTEGER
);
CREATE TABLE memories (frame INTEGER PRIMARY KEY, revision INTEGER, kept INTEGER, memory BLOB NOT NULL)
"""


@dataclass(frozen=True)
class Header:
    """What holds for a whole catalogue: the rows of `meta`."""

    version: str
    method: str
    settings: Settings
    layout: Layout
    hindsight: bool = False
    retired: dict[str, object] = field(default_factory=dict)
    """Settings of an earlier release that no longer mean anything, as its maps were tracked with them."""

    def to_rows(self) -> list[tuple[str, str]]:
        layout = {"lat": self.layout.lat.tolist(), "lon": self.layout.lon.tolist(), "dims": self.layout.dims}
        values = vars(self) | {"settings": self.settings.model_dump(mode="json"), "layout": layout}
        return [(key, json.dumps(value)) for key, value in values.items()]

    @classmethod
    def from_rows(cls, rows: list[tuple[str, str]]) -> "Header":
        meta = {key: json.loads(value) for key, value in rows}
        axes = meta["layout"]
        layout = Layout(np.array(axes["lat"]), np.array(axes["lon"]), tuple(axes["dims"]))
        settings = Settings.load(meta["settings"])
        return cls(meta["version"], meta["method"], settings, layout, meta["hindsight"], meta["retired"])
