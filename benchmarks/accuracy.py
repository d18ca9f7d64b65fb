"""Identity scores of both hole methods, on simulated and real maps, and the accuracy of events and rates."""

import numpy as np
import xarray as xr

import keeptrack as kt
from benchmarks.samples import DATA
from benchmarks.timing import report
from keeptrack.holes.score import identity_score
from keeptrack.holes.simulate import simulate_sun

SEEDS = range(10)
SCENES = {
    "earth-daily": (0.96, {"n_maps": 300, "view_deg": 70}),
    "outages": (0.99, {"n_maps": 300, "cadence_days": 0.5, "outages": 6}),
    "synoptic": (0.97, {"n_maps": 60, "cadence_days": 27.2753}),
    "full-daily": (0.995, {"n_maps": 200}),
    "full-2h": (0.995, {"n_maps": 300, "cadence_days": 1 / 12}),
}


def scores(mask, truth):
    return [
        identity_score(truth, kt.track_holes(mask, method).labels()) for method in ("published", "persistent")
    ]


def report_both(name, published, persistent, target):
    report(f"{name}, published", published)
    report(f"{name}, persistent", persistent, at_least=target)


def simulated():
    for name, (target, options) in SCENES.items():
        scenes = (simulate_sun(seed=seed, lineage=0, **options).maps for seed in SEEDS)
        found = np.array([scores(maps["mask"], maps["truth"]) for maps in scenes])
        report_both(f"own {name}, mean of {len(SEEDS)} seeds", *found.mean(axis=0), target)
        report(f"own {name}, worst seed, persistent", found[:, 1].min())


def events():
    hits = found = true = 0
    for seed in SEEDS:
        scene = simulate_sun(200, seed=seed, lineage=0.7)
        catalogue = kt.track_holes(scene.maps["mask"])
        counts = event_counts(scene, catalogue)
        hits, found, true = hits + counts[0], found + counts[1], true + counts[2]
    report(f"precision of splits and merges, within two maps ({found} found)", hits / found, at_least=0.9)
    report(f"recall of splits and merges, within two maps ({true} true)", hits / true, at_least=0.9)


def event_counts(scene, catalogue):
    """How many found events have the kind, time and holes of a true one; then how many found, and true."""
    events = catalogue.events[catalogue.events["kind"].isin(["split", "merge"])]
    truth, labels = scene.maps["truth"].values, catalogue.labels().values
    left = [
        (kind, np.searchsorted(catalogue.times, time.to_datetime64()), {a, b})
        for time, kind, a, b in scene.events.values
    ]
    hits = 0
    for event in events.itertuples():
        near = slice(max(event.frame - 2, 0), event.frame + 3)
        holes = set(np.unique(truth[near][labels[near] == event.id]))
        for true in left:
            if true[0] == event.kind and abs(true[1] - event.frame) <= 2 and true[2] & holes:
                left.remove(true)
                hits += 1
                break
    return hits, len(events), len(scene.events)


def rates():
    misses = []
    for seed in SEEDS:
        scene = simulate_sun(200, seed=seed, lineage=0, view_deg=70)
        catalogue = kt.track_holes(scene.maps["mask"])
        labels, truth = catalogue.labels().values, scene.maps["truth"].values
        for track in catalogue.tracks.query("duration_days > 25 and abs(lat) < 60").itertuples():
            true_rate = scene.rates[np.bincount(truth[labels == track.id]).argmax()]
            misses.append((abs(track.rate_deg_day - true_rate), track.rate_error_deg_day))
    miss, error = np.array(misses).T
    report("rate of returning holes seen from Earth: median error, °/day", np.median(miss))
    report("rate of returning holes: share within twice the stated error", np.mean(miss < 2 * error))


def samples():
    for name, (target, _) in SCENES.items():
        maps = xr.load_dataset(DATA / "scenes" / f"{name}.nc")
        report_both(f"sample {name}", *scores(maps["mask"], maps["truth"]), target)
    maps = xr.load_dataset(DATA / "chmap-2010.nc")
    report_both("chmap-2010", *scores(maps["mask"], maps["published_id"]), 0.94)


def real_month():
    """Each method against its own run on everything. The other starts and sides show how much is chance."""
    mask = xr.load_dataset(DATA / "consensus-2011" / "mask.nc")["mask"]
    cosines = (
        np.cos(np.radians(mask.lat)) * np.cos(np.radians(mask.lon - mask.earth_lon - side))
        for side in range(0, 360, 45)
    )
    views = [cosine >= np.cos(np.radians(70)) for cosine in cosines]
    for method, targets in (("published", (None, None)), ("persistent", (0.90, 0.85))):
        whole = kt.track_holes(mask, method).labels()
        thinned = [
            identity_score(whole[start::3], kt.track_holes(mask[start::3], method).labels())
            for start in range(3)
        ]
        hidden = [
            identity_score(whole.where(view, 0), kt.track_holes(mask.where(view), method).labels())
            for view in views
        ]
        report(f"consensus-2011, every third map, {method}", thinned[0], at_least=targets[0])
        report("  from each of the three starts, mean", np.mean(thinned))
        report("  worst", min(thinned))
        report(f"consensus-2011, 70° from Earth, {method}", hidden[0], at_least=targets[1])
        report("  from eight sides, mean", np.mean(hidden))
        report("  worst", min(hidden))


def main():
    simulated()
    events()
    rates()
    if DATA.is_dir():
        samples()
        real_month()
