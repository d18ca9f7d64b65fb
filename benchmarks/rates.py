"""Whether the errors of rates are honest, on simulated holes whose edges flicker."""

import numpy as np

import keeptrack as kt
from benchmarks.timing import report
from keeptrack.holes.simulate import simulate_sun

SEEDS = range(100, 106)
SCENES = {
    "whole Sun, daily": {"n_maps": 200},
    "from Earth, daily": {"n_maps": 200, "view_deg": 70},
    "from Earth, hidden towards the limb": {"n_maps": 200, "view_deg": 75, "hiding": 0.1},
    "whole Sun, six-hourly": {"n_maps": 240, "cadence_days": 0.25},
    "from Earth, with splits and merges": {"n_maps": 200, "view_deg": 70, "lineage": 0.3},
}


def misses(seed, options):
    """For tracks and for history: each measured rate's distance from the true one, and its stated error."""
    scene = simulate_sun(seed=seed, **{"lineage": 0, "flicker_deg": 1.0} | options)
    catalogue = kt.track_holes(scene.maps["mask"])
    labels, truth = catalogue.labels().values, scene.maps["truth"].values
    found, true = labels[labels > 0], truth[labels > 0]
    true_rates = {
        id: scene.rates.get(np.bincount(true[found == id]).argmax()) for id in catalogue.tracks["id"]
    }
    results = []
    for table in (catalogue.tracks, catalogue.history):
        miss = (table["rate_deg_day"] - table["id"].map(true_rates).astype(float)).abs()
        results.append(np.column_stack([miss, table["rate_error_deg_day"]])[miss.notna()])
    return results


def main():
    for name, options in SCENES.items():
        tracks, history = map(np.concatenate, zip(*(misses(seed, options) for seed in SEEDS), strict=True))
        print(f"{name}: {len(tracks)} tracks with a rate")
        within = np.mean(tracks[:, 0] < 2 * tracks[:, 1])
        report("tracks: share within twice the error", within, at_least=0.9)
        report("the same", within, at_most=0.99)
        report("tracks: median miss, °/day", np.median(tracks[:, 0]))
        report("history: share within twice the error", np.mean(history[:, 0] < 2 * history[:, 1]))
