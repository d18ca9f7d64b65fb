"""What reading a catalogue costs: all its tables, and questions whose time must not follow its size."""

import tempfile
from functools import partial
from pathlib import Path

import keeptrack as kt
from benchmarks.samples import repeated, two_hourly_maps
from benchmarks.timing import best_seconds, report
from keeptrack.cli.bulletin import bulletin, headline

SMALL, LARGE = 2_000, 20_000
TABLES = ("regions", "history", "tracks", "crossings", "links", "events", "frames")


def questions(path):
    """Each takes a freshly opened catalogue, and asks about its last maps."""
    catalogue = kt.open_catalogue(path)
    start, end = catalogue.times[[-240, -1]]
    regions = catalogue.during(start, end).regions
    largest = regions["id"][regions["area_sr"].idxmax()]
    source, target = regions.loc[regions["id"] == largest, "region"].iloc[[0, -1]]
    return {
        "lineage along 240 maps": lambda catalogue: catalogue.lineage(source, target),
        "during(240 maps).tracks": lambda catalogue: catalogue.during(start, end).tracks,
        "outlook": lambda catalogue: catalogue.outlook(),
        "synoptic": lambda catalogue: catalogue.synoptic(),
        "explain": lambda catalogue: catalogue.explain(largest, end),
        "the daily bulletin": lambda catalogue: (headline(catalogue), bulletin(catalogue, None, new_maps=12)),
    }


def ask(question, path):
    return question(kt.open_catalogue(path))


def read(names, path):
    catalogue = kt.open_catalogue(path)
    return [getattr(catalogue, name) for name in names]


def main():
    maps = two_hourly_maps()["mask"]
    with tempfile.TemporaryDirectory() as folder:
        for method in ("persistent", "published"):
            small, large = (Path(folder) / f"{method}-{count}.sqlite" for count in (SMALL, LARGE))
            kt.track_holes(repeated(maps, SMALL), method, output=small)
            kt.track_holes(repeated(maps, LARGE), method, output=large)
            compare(method, small, large)


def compare(method, small, large):
    print(f"The {method} method: {LARGE:,} two-hourly maps over {SMALL:,}")
    of_small, of_large = questions(small), questions(large)
    for name in of_small:
        seconds = best_seconds(partial(ask, of_small[name], small), partial(ask, of_large[name], large))
        report(f"{name} ({1000 * seconds[1]:.0f} ms)", seconds[1] / seconds[0], at_most=1.5)
    tables, totals = best_seconds(partial(read, TABLES, small), partial(read, (*TABLES, "totals"), small))
    report(f"every table but totals of {SMALL:,} maps, ms a map", 1000 * tables / SMALL)
    report("with totals", 1000 * totals / SMALL)
