"""How well both hole methods keep identity, on real and simulated maps, and how well events are found."""

import runpy
from collections import Counter
from functools import partial

import numpy as np
import xarray as xr

import keeptrack as kt
from benchmarks.samples import DATA
from benchmarks.timing import report
from keeptrack.holes.score import identity_score
from keeptrack.holes.simulate import LIFELIKE, simulate_sun

SCORES = DATA.parent / "scores" / "holes.py"
SEEDS = range(10)
SCENES = {
    "earth-daily": (0.98, {"n_maps": 300, "view_deg": 70}),
    "outages": (0.99, {"n_maps": 300, "cadence_days": 0.5, "outages": 6}),
    "synoptic": (0.97, {"n_maps": 60, "cadence_days": 27.2753}),
    "full-daily": (0.995, {"n_maps": 200}),
    "full-2h": (0.995, {"n_maps": 300, "cadence_days": 1 / 12}),
}
WINDOWS_DAYS = (6, 16, 32, 64)
TARGETS = {  # Without hindsight, and with it.
    "identity": (0.97, 0.98),
    "switched": (0.015, 0.007),
    "lost": (0.06, 0.05),
    "sprawl": (0.015, 0.015),
    "labelled": (0.98, 0.98),
}
LATER_STARTS = (10, 20, 30, 40)
SLACK_DAYS = 4
"""A hole is too small to be a region for its first and last few days."""
LATE_DAYS = 14
"""A split or merge has to last before it counts, so it is found up to `LATE_DAYS` after it begins."""


def labels(maps, method="persistent", hindsight=False, **settings):
    catalogue = kt.track_holes(maps, method, **settings)
    if hindsight:
        catalogue = kt.retrack(catalogue, hindsight=True)
    return catalogue.labels().values


def real_sun():
    scores = runpy.run_path(str(SCORES))
    drawn, euv = (xr.load_dataset(DATA / "consensus-2011" / f"{name}.nc")[name] for name in ("mask", "euv"))
    month = partial(scores["month"], drawn=drawn, detected=kt.detect_holes(euv, scale="log"))
    series = [xr.load_dataset(DATA / name)["mask"] for name in ("scss-2012-2013.nc", "euvi-2007.nc")]

    def figures(track):
        views = month(track, holes=scores["HOLES_2011"])
        identity = {"identity": np.mean(list(views.values())), "worst view": min(views.values())}
        return identity | scores["rotations"](track, *series)

    for window_days in WINDOWS_DAYS:
        for name, figure in figures(partial(labels, method="published", window_days=window_days)).items():
            report(f"published, window of {window_days} days: {name}", figure)
    for hindsight in (False, True):
        title, track = "with hindsight" if hindsight else "persistent", partial(labels, hindsight=hindsight)
        for name, figure in figures(track).items():
            bound = "at_least" if name in ("identity", "labelled") else "at_most"
            report(f"{title}: {name}", figure, **{bound: TARGETS.get(name, (None, None))[hindsight]})
        later = [scores["rotations"](track, *(maps[start:] for maps in series)) for start in LATER_STARTS]
        for name in ("switched", "lost", "sprawl"):
            report(
                f"{title}: {name}, mean of {len(later)} later starts", np.mean([run[name] for run in later])
            )

    open_field = xr.load_dataset(DATA / "pfss-hmi.nc")["open"]
    ids = labels(abs(open_field))
    report("pfss-hmi without signs: share of opposite sign", opposite_share(open_field, ids), at_most=0.01)
    report("pfss-hmi without signs: sprawl", scores["sprawl"](open_field, ids), at_most=0.13)


def opposite_share(signed, ids):
    """The share of the area whose sign is not that of most of its track."""
    areas = np.broadcast_to(np.cos(np.radians(signed.lat.values))[:, None], ids.shape)
    by_sign = [np.bincount(ids[side], areas[side], ids.max() + 1)[1:] for side in (signed > 0, signed < 0)]
    return np.minimum(*by_sign).sum() / np.sum(by_sign)


def identities(mask, truth):
    return [identity_score(truth, labels(mask, method)) for method in ("published", "persistent")]


def report_both(name, published, persistent, target):
    report(f"{name}, published", published)
    report(f"{name}, persistent", persistent, at_least=target)


def simulated():
    lifelike = {
        "lifelike, whole Sun": (None, {"n_maps": 200, **LIFELIKE}),
        "lifelike, from Earth": (None, {"n_maps": 200, "view_deg": 70, **LIFELIKE}),
    }
    for name, (target, options) in (SCENES | lifelike).items():
        scenes = (simulate_sun(seed=seed, lineage=0, **options).maps for seed in SEEDS)
        found = np.array([identities(maps["mask"], maps["truth"]) for maps in scenes])
        report_both(f"own {name}, mean of {len(SEEDS)} seeds", *found.mean(axis=0), target)
        report(f"own {name}, worst seed, persistent", found[:, 1].min())


def samples():
    for name, (target, _) in SCENES.items():
        maps = xr.load_dataset(DATA / "scenes" / f"{name}.nc")
        report_both(f"sample {name}", *identities(maps["mask"], maps["truth"]), target)
    maps = xr.load_dataset(DATA / "chmap-2010.nc")
    report_both("chmap-2010", *identities(maps["mask"], maps["published_id"]), 0.92)


def events():
    counts = Counter()
    for seed in SEEDS:
        scene = simulate_sun(200, seed=seed, lineage=0.5, **LIFELIKE)
        counts += event_counts(scene, kt.track_holes(scene.maps["mask"]))
    for kind in ("split", "merge", "birth", "death"):
        hits, found, true = (counts[kind, what] for what in ("hits", "found", "true"))
        report(f"{kind}s: precision ({found} found)", hits / found, at_least=0.9)
        report(f"{kind}s: recall ({true} true)", hits / true, at_least=0.9)


def true_events(scene):
    """Each event of a daily scene of the whole Sun as its kind, its frame and its true IDs."""
    truth, times = scene.maps["truth"].values, scene.maps["time"].values
    events = [
        (kind, int(np.searchsorted(times, time.to_datetime64())), {id, other_id})
        for time, kind, id, other_id in scene.events.values
    ]
    from_splits, into_merges = (
        set(scene.events.query(f"kind == '{k}'")["other_id"]) for k in ("split", "merge")
    )
    shown = np.array([np.bincount(frame.ravel(), minlength=truth.max() + 1) > 0 for frame in truth])
    for id in np.flatnonzero(shown.any(axis=0)):
        first, last = np.flatnonzero(shown[:, id])[[0, -1]]
        if first > 0 and id not in from_splits:
            events.append(("birth", first, {id}))
        if last < len(truth) - 1 and id not in into_merges:
            events.append(("death", last + 1, {id}))
    return events


def event_counts(scene, catalogue):
    """By kind, the events that are true, found, and both. Those too near the end to be judged are left out.

    A hit has the right kind, the right holes and about the right time.
    """
    truth, found_ids = scene.maps["truth"].values, catalogue.labels().values
    last_judged = len(truth) - LATE_DAYS - 1
    left, counts = true_events(scene), Counter()
    counts.update((kind, "true") for kind, frame, _ in left if frame <= last_judged)
    settled = catalogue.events[~catalogue.events["provisional"]].fillna({"other_id": 0})
    for event in settled.itertuples():
        near = slice(max(event.frame - LATE_DAYS, 0), event.frame + SLACK_DAYS + 1)
        holes = set(truth[near][np.isin(found_ids[near], [event.id, event.other_id or event.id])])
        latest = LATE_DAYS if event.other_id else SLACK_DAYS
        matches = [
            (kind, frame, ids)
            for kind, frame, ids in left
            if kind == event.kind and ids <= holes and -SLACK_DAYS <= event.frame - frame <= latest
        ]
        began = event.frame
        if matches:
            left.remove(matches[0])
            began = matches[0][1]
        if began <= last_judged:
            counts[event.kind, "found"] += 1
            counts[event.kind, "hits"] += bool(matches)
    return counts


def main():
    if DATA.is_dir():
        real_sun()
        samples()
    simulated()
    events()
