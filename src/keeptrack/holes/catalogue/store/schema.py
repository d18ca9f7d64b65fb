"""The catalogue's file format. A change here needs a new version, and a step in `old_formats`."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from keeptrack.holes.records import REGION
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.grid import Layout

APPLICATION_ID = int.from_bytes(b"KPTK")
FORMAT_VERSION = 3
PAGE_BYTES = 16_384

REGION_FIELDS = REGION.names or ()
REGION_COLUMNS = ", ".join(REGION_FIELDS)


def region_column(name: str) -> str:
    """The definition of a column of `regions`."""
    if REGION[name].kind == "f":
        return f"{name} REAL"
    return f"{name} INTEGER NOT NULL DEFAULT -1"


_EVENT_COLUMNS = "(frame INTEGER, kind INTEGER, id INTEGER, other_id INTEGER, decided INTEGER)"

TABLES = {
    "meta": "(key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # What was seen.
    "maps": """(
        time_ns INTEGER PRIMARY KEY, digest INTEGER NOT NULL, input INTEGER NOT NULL,
        displacement INTEGER NOT NULL, magnetogram TEXT, magnetogram_time_ns INTEGER, field_digest INTEGER,
        format INTEGER NOT NULL, observers BLOB, detector INTEGER, view_deg REAL
    )""",
    "observations": """(
        time_ns INTEGER PRIMARY KEY, runs BLOB NOT NULL, field BLOB, signs BLOB, depth BLOB, spread REAL,
        edges BLOB, rim_field BLOB, parcels BLOB
    )""",
    "inputs": "(input INTEGER PRIMARY KEY, name TEXT, recipe TEXT, UNIQUE (name, recipe))",
    "files": "(path TEXT, role TEXT, stamp TEXT NOT NULL, times BLOB NOT NULL, PRIMARY KEY (role, path))",
    "skipped": "(name TEXT PRIMARY KEY, reason TEXT NOT NULL)",
    "removed": "(time_ns INTEGER PRIMARY KEY, digest INTEGER NOT NULL, input INTEGER NOT NULL)",
    # What the user said.
    "corrections": """(
        correction INTEGER PRIMARY KEY, kind TEXT NOT NULL, time_ns INTEGER NOT NULL, lat REAL NOT NULL,
        lon REAL NOT NULL, other_time_ns INTEGER, other_lat REAL, other_lon REAL, number INTEGER,
        withdrawn INTEGER NOT NULL
    )""",
    "meant": """(
        correction INTEGER, side INTEGER, time_ns INTEGER, runs BLOB NOT NULL,
        PRIMARY KEY (correction, side, time_ns)
    )""",
    # What was concluded.
    "frames": """(
        frame INTEGER PRIMARY KEY, time_ns INTEGER NOT NULL, first_region INTEGER NOT NULL,
        regions INTEGER NOT NULL
    )""",
    "shapes": "(frame INTEGER PRIMARY KEY, runs BLOB NOT NULL, candidates BLOB NOT NULL)",
    "regions": f"""(
        region INTEGER PRIMARY KEY, {", ".join(map(region_column, REGION_FIELDS[1:]))}, own_id INTEGER
    )""",
    "links": "(target INTEGER, source INTEGER, overlap REAL, PRIMARY KEY (target, source)) WITHOUT ROWID",
    "events": _EVENT_COLUMNS,
    "pending_events": _EVENT_COLUMNS,
    "states": "(id INTEGER, frame INTEGER, state INTEGER, PRIMARY KEY (id, frame)) WITHOUT ROWID",
    "renames": """(
        correction INTEGER NOT NULL, old_id INTEGER NOT NULL, new_id INTEGER NOT NULL, frame INTEGER NOT NULL,
        source INTEGER, target INTEGER
    )""",
    "memories": "(frame INTEGER PRIMARY KEY, revision INTEGER, kept INTEGER, memory BLOB NOT NULL)",
}
_INDEXES = {
    "regions_by_id": "regions (id)",
    "frames_by_time": "frames (time_ns)",
    "links_by_source": "links (source)",
    "events_by_frame": "events (frame)",
}
SCHEMA = ";".join(
    [
        f"PRAGMA user_version = {FORMAT_VERSION}",
        *(f"CREATE TABLE IF NOT EXISTS {name} {columns}" for name, columns in TABLES.items()),
        *(f"CREATE INDEX IF NOT EXISTS {name} ON {columns}" for name, columns in _INDEXES.items()),
    ]
)
"""A script that adds whatever a file lacks of them."""


@dataclass(frozen=True)
class Header:
    """What holds for a whole catalogue: the rows of `meta`."""

    version: str
    method: str
    settings: Settings
    layout: Layout
    hindsight: bool = False
    retired: dict[str, Any] = field(default_factory=dict)
    """Settings that earlier maps were tracked with, and that this release no longer uses."""

    def to_rows(self) -> list[tuple[str, str]]:
        layout = {"lat": self.layout.lat.tolist(), "lon": self.layout.lon.tolist(), "dims": self.layout.dims}
        values = vars(self) | {"settings": self.settings.model_dump(mode="json"), "layout": layout}
        return [(key, json.dumps(value)) for key, value in values.items()]

    @classmethod
    def from_meta(cls, meta: dict[str, Any]) -> Self:
        axes = meta["layout"]
        layout = Layout(np.array(axes["lat"]), np.array(axes["lon"]), tuple(axes["dims"]))
        settings, unusable = Settings.salvage(meta["settings"])
        retired = meta["retired"] | unusable
        return cls(meta["version"], meta["method"], settings, layout, meta["hindsight"], retired)
