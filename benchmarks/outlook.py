"""The outlook's skill on real series, each scored by a fit that leaves it out.

`python -m benchmarks.outlook --refit` also stores the fit to all but the withheld series, as the model that
keeptrack uses. Run it after any change to the detector, the default method or the features.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from scipy.optimize import minimize
from sklearn.linear_model import QuantileRegressor

import keeptrack as kt
from benchmarks.samples import DATA
from benchmarks.timing import report
from keeptrack.holes.catalogue import outlook
from keeptrack.holes.sphere import sun

SERIES = ("euvi-2007", "euvi-2010", "euvi-2018-2019", "aia-2010-2011", "scss-2012-2013")
WITHHELD = "euvi-2016"
FAR_DAYS, NEAR_DAYS = (10, 28), (2, 6)
SEEN_WITHIN_DAYS, MAP_WITHIN_DAYS, THERE_WITHIN_DAYS = 35, 2, 3
MAPS_APART = 2  # The outlooks of consecutive maps are nearly copies.
LARGE_SR = 0.08
HELD_SHARE = 0.8
PENALTY = 0.001
LEAST_MISS = 0.01
DAY = np.timedelta64(1, "D")

# More features fit one series at the cost of the others.
FITTED = {
    "odds": ["constant", "presence", "age", "latitude", "wait"],
    "growth": ["constant", "size", "presence"],
    "spread": ["constant", "size", "wait"],
}
# These two describe a whole series, so a few series cannot teach their weights.
SET = {"odds": {"recurrence": 0.5}, "spread": {"volatility": 1.0}}


class Replay(NamedTuple):
    """The crossings that a catalogue's outlooks listed, their features, and what happened."""

    crossings: pd.DataFrame
    features: pd.DataFrame
    outcomes: pd.DataFrame


def tracked(name):
    """STEREO's maps are redated to when Earth faced their longitudes, so that they show Earth's crossings."""
    data = xr.load_dataset(DATA / f"{name}.nc")
    if "euv" not in data:
        return kt.track_holes(data["mask"])
    if "observer_lon" in data.coords:
        days = sun.to_days(data["time"].values)
        ahead_deg = np.unwrap(
            (sun.earth_lon(days) - data["observer_lon"].values + 180) % 360 - 180, period=360
        )
        data["time"] = sun.from_days(days + ahead_deg / 360 * sun.SYNODIC_DAYS)
    return kt.track_holes(data["euv"], detect=True, scale="log")


def replay(catalogue):
    by_id = dict(iter(catalogue.history[["id", "time", "area_sr"]].groupby("id")))
    crossings, features, outcomes = [], [], []
    for now in catalogue.times[::MAPS_APART]:
        coming, known = outlook.coming_crossings(catalogue.known_at(now), FAR_DAYS[1])
        crossings.append(coming)
        features.append(known)
        for id, time in zip(coming["id"], sun.from_days(coming["day"].to_numpy()), strict=True):
            outcomes.append(_outcome(by_id[id], time, now, catalogue.times))
    outcomes = pd.DataFrame(outcomes)
    usable = outcomes.pop("usable").to_numpy()
    tables = pd.concat(crossings), pd.concat(features), outcomes
    return Replay(*(table[usable].reset_index(drop=True) for table in tables))


def _outcome(track, crossing, now, times):
    seen = track["time"].to_numpy()
    apart = np.abs(seen - crossing) / DAY
    lately_seen = (now - seen[seen <= now].max()) / DAY <= SEEN_WITHIN_DAYS
    return {
        "usable": lately_seen and np.abs(times - crossing).min() / DAY <= MAP_WITHIN_DAYS,
        "lead_days": (crossing - now) / DAY,
        "there": apart.min() <= THERE_WITHIN_DAYS,
        "area": track["area_sr"].to_numpy()[apart.argmin()],
    }


def fit(replays):
    """To crossings at every lead, so that a hole on the disk is forecast too. Each series counts alike."""
    crossings, features, outcomes = (
        pd.concat(tables, ignore_index=True) for tables in zip(*replays, strict=True)
    )
    weights = np.concatenate([np.full(len(one.outcomes), 1 / len(one.outcomes)) for one in replays])
    weights, there = weights / weights.mean(), outcomes["there"].to_numpy()
    model = pd.DataFrame(SET, features.columns, list(FITTED), float).fillna(0)
    offsets = features @ model

    def log_loss(coefficients):
        log_odds = offsets["odds"].to_numpy() + features[FITTED["odds"]].to_numpy() @ coefficients
        losses = np.logaddexp(0, log_odds) - there * log_odds
        return np.average(losses, weights=weights) + PENALTY * coefficients @ coefficients / 2

    def fit_quantile(part, features, values, quantile):
        regressor = QuantileRegressor(quantile=quantile, alpha=0, fit_intercept=False)
        regressor.fit(features.loc[there, FITTED[part]], values[there], weights[there])
        model.loc[FITTED[part], part] = regressor.coef_

    model.loc[FITTED["odds"], "odds"] = minimize(log_loss, np.zeros(len(FITTED["odds"]))).x
    change = np.log(outcomes["area"] / crossings["area_sr"])
    over_the_wait = features.mul(features["growth_share"], axis=0)
    fit_quantile("growth", over_the_wait, change, 0.5)
    # A quantile of the logarithm of the misses is the logarithm of their quantile.
    misses = np.log((change - over_the_wait @ model["growth"]).abs() + LEAST_MISS)
    fit_quantile("spread", features, misses - offsets["spread"], HELD_SHARE)
    return model


def scores(one, model):
    rows = one.outcomes.join(outlook.foresee(one.crossings, one.features, model))
    far, near = (rows[rows["lead_days"].between(*leads)] for leads in (FAR_DAYS, NEAR_DAYS))
    base_rate, there = far["there"].mean(), far[far["there"]]
    large = near[near["there"] & (near["area"] > LARGE_SR)]
    return {
        "rows": len(far),
        "base_rate": base_rate,
        "skill": 1 - ((far["chance"] - far["there"]) ** 2).mean() / (base_rate * (1 - base_rate)),
        "held": there["area"].between(there["area_low_sr"], there["area_high_sr"]).mean(),
        "area": (large["area_sr"] / large["area"]).median(),
    }


def store(model):
    parts = {part: weights[weights != 0].round(3).to_dict() for part, weights in model.items()}
    Path(outlook.__file__).with_name(outlook.MODEL_FILE).write_text(json.dumps(parts, indent=2) + "\n")
    outlook.fitted_model.cache_clear()


def show(title, figures):
    print(f"{title}: {figures['rows']} crossings, of which {figures['base_rate']:.0%} had their hole")
    report("Brier score, below the base rate's", figures["skill"])
    report("share of the areas within the 80% interval", figures["held"])
    report("area of large holes 2 to 6 days ahead, over that measured", figures["area"])


def main(refit=False):
    if not DATA.is_dir():
        print("  (no sample data: the outlook is scored on real maps only)")
        return
    replays = {name: replay(tracked(name)) for name in SERIES}
    for name, one in replays.items():
        others = [other for other in replays.values() if other is not one]
        show(f"{name}, fitted on the others", scores(one, fit(others)))
    if refit:
        store(fit(list(replays.values())))
    show(f"{WITHHELD}, by the stored model", scores(replay(tracked(WITHHELD)), outlook.fitted_model()))


if __name__ == "__main__":
    main(refit="--refit" in sys.argv[1:])
