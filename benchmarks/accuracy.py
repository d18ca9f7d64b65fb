"""How well both hole methods keep identity, on real and simulated maps, and how well events are found."""

import runpy
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr

import keeptrack as kt
from benchmarks import identity_scores as scores
from benchmarks.samples import DATA
from benchmarks.timing import report
from keeptrack.holes.score import identity_score
from keeptrack.holes.simulate import LIFELIKE, simulate_sun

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
    "identity": (0.975, 0.975),
    "worst view": (0.91, 0.91),
    "switched": (0.01, 0.005),
    "lost": (0.055, 0.055),
    "sprawl": (0.015, 0.015),
    "labelled": (0.98, 0.98),
}
HIGHER_IS_BETTER = ("identity", "worst view", "labelled")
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


def known_holes():
    """Model-labelled boxes round the clear holes of `consensus-2011`. They come with the sample data."""
    return runpy.run_path(str(DATA.parent / "scores" / "holes.py"))["HOLES_2011"]


def identity_by_view(track, views, boxes):
    return {
        name: np.mean([scores.identity(maps, track(maps), boxes) for maps in series])
        for name, series in views.items()
    }


def long_series_scores(track, series):
    tracked = [(maps, track(maps)) for maps in series]
    measures = scores.switched, scores.lost, scores.sprawl, scores.labelled
    return {measure.__name__: np.mean([measure(*pair) for pair in tracked]) for measure in measures}


def real_sun():
    drawn, euv = (xr.load_dataset(DATA / "consensus-2011" / f"{name}.nc")[name] for name in ("mask", "euv"))
    views, boxes = scores.views_of_a_month(drawn, kt.detect_holes(euv, scale="log")), known_holes()
    series = [xr.load_dataset(DATA / name)["mask"] for name in ("scss-2012-2013.nc", "euvi-2007.nc")]

    def figures(track):
        identities = list(identity_by_view(track, views, boxes).values())
        return {"identity": np.mean(identities), "worst view": min(identities)} | long_series_scores(
            track, series
        )

    published = {
        days: figures(partial(labels, method="published", window_days=days)) for days in WINDOWS_DAYS
    }
    for name, by_window in pd.DataFrame(published).iterrows():
        best_days = by_window.idxmax() if name in HIGHER_IS_BETTER else by_window.idxmin()
        report(f"published, its own window of {WINDOWS_DAYS[0]} days: {name}", by_window.iloc[0])
        report(f"published, best window for this score, {best_days} days: {name}", by_window[best_days])
    for hindsight in (False, True):
        title, track = "with hindsight" if hindsight else "persistent", partial(labels, hindsight=hindsight)
        for name, figure in figures(track).items():
            bound = "at_least" if name in HIGHER_IS_BETTER else "at_most"
            report(f"{title}: {name}", figure, **{bound: TARGETS[name][hindsight]})
        later = [long_series_scores(track, [maps[start:] for maps in series]) for start in LATER_STARTS]
        for name, figure in pd.DataFrame(later).mean().items():
            report(f"{title}: {name}, mean of {len(later)} later starts", figure)

    open_field = xr.load_dataset(DATA / "pfss-hmi.nc")["open"]
    ids = labels(abs(open_field))
    report("pfss-hmi without signs: share of opposite sign", opposite_share(open_field, ids), at_most=0.01)
    report("pfss-hmi without signs: sprawl", scores.sprawl(open_field, ids), at_most=0.13)


def opposite_share(signed, ids):
    """The share of the area whose sign is not that of most of its track."""
    areas = np.broadcast_to(np.cos(np.radians(signed.lat.values))[:, None], ids.shape)
    by_sign = [np.bincount(ids[side], areas[side], ids.max() + 1)[1:] for side in (signed > 0, signed < 0)]
    return np.minimum(*by_sign).sum() / np.sum(by_sign)


def best_published(scenes):
    """Its mean identity on these masks and true IDs, at its best window, and that window."""
    return max(
        (
            np.mean(
                [identity_score(truth, labels(mask, "published", window_days=days)) for mask, truth in scenes]
            ),
            days,
        )
        for days in WINDOWS_DAYS
    )


def compare(name, scenes, target):
    published, days = best_published(scenes)
    persistent = [identity_score(truth, labels(mask)) for mask, truth in scenes]
    report(f"{name}, published at its best window, {days} days", published)
    report(f"{name}, persistent", np.mean(persistent), at_least=target)
    if len(scenes) > 1:
        report(f"{name}, persistent, worst seed", min(persistent))


def simulated():
    lifelike = {
        "lifelike, whole Sun": (None, {"n_maps": 200, **LIFELIKE}),
        "lifelike, from Earth": (None, {"n_maps": 200, "view_deg": 70, **LIFELIKE}),
    }
    for name, (target, options) in (SCENES | lifelike).items():
        scenes = (simulate_sun(seed=seed, lineage=0, **options).maps for seed in SEEDS)
        pairs = [(maps["mask"].astype(np.float16), maps["truth"].astype(np.int16)) for maps in scenes]
        compare(f"own {name}, {len(SEEDS)} seeds", pairs, target)


def samples():
    for name, (target, _) in SCENES.items():
        maps = xr.load_dataset(DATA / "scenes" / f"{name}.nc")
        compare(f"sample {name}", [(maps["mask"], maps["truth"])], target)
    maps = xr.load_dataset(DATA / "chmap-2010.nc")
    compare("chmap-2010", [(maps["mask"], maps["published_id"])], 0.92)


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
