"""The outlook's skill on two real series: fitted on one and scored on the other, both ways.

`python -m benchmarks.outlook --refit` also fits it to both, and stores that as the model that keeptrack uses.
Run it after any change to the default method or to the features.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from sklearn.linear_model import QuantileRegressor

import keeptrack as kt
from benchmarks.samples import DATA
from benchmarks.timing import report
from keeptrack.holes.catalogue import outlook
from keeptrack.holes.catalogue.outlook import Model
from keeptrack.holes.catalogue.prospects import FEATURES, Prospects

SERIES = ("scss-2012-2013.nc", "euvi-2007.nc")
LEAD_DAYS = (10, 28)
SEEN_WITHIN_DAYS, MAP_WITHIN_DAYS, THERE_WITHIN_DAYS = 35, 2, 3
HELD_SHARE = 0.8
PENALTY = 0.001
LEAST_MISS = 0.01

# More features fit one series at the cost of the other.
ODDS_FEATURES = np.isin(FEATURES, ("constant", "presence", "constancy", "age", "latitude", "wait"))
GROWTH_FEATURES = np.isin(FEATURES, ("constant", "size", "presence"))
SPREAD_FEATURES = np.isin(FEATURES, ("constant", "size", "wait"))
# These two describe a whole series, so one series cannot teach their weights: they are set, not fitted.
RECURRENCE, RECURRENCE_WEIGHT = FEATURES.index("recurrence"), 0.5
SPREAD_SCALE = FEATURES.index("volatility")


class Replay:
    """The outlook at each map of a catalogue, beside what happened."""

    def __init__(self, catalogue):
        history = catalogue.history
        by_id = {id: history.iloc[rows] for id, rows in history.groupby("id").indices.items()}
        passages, features, outcomes = [], [], []
        for frame, now in enumerate(catalogue.times):
            known = catalogue.stretch.part(range(frame + 1))
            prospects = outlook.prospects(known, LEAD_DAYS[1])
            rows = outlook.foresee(prospects, outlook.fitted_model())
            passages.append(prospects.passages)
            features.append(prospects.features)
            outcomes += [_outcome(by_id[row["id"]], row["crossing"], now, catalogue.times) for row in rows]
        outcomes = pd.DataFrame(outcomes)
        usable = outcomes.pop("usable").to_numpy()
        self.prospects = Prospects(np.concatenate(passages)[usable], np.concatenate(features)[usable])
        self.outcomes = outcomes[usable].reset_index(drop=True)

    def scores(self, model, leads=LEAD_DAYS):
        """The count, the base rate, the share by which the Brier score beats it, and that of areas held."""
        rows = self.outcomes.join(pd.DataFrame(outlook.foresee(self.prospects, model)))
        rows = rows[rows["lead_days"].between(*leads)]
        base_rate = rows["there"].mean()
        skill = 1 - ((rows["chance"] - rows["there"]) ** 2).mean() / (base_rate * (1 - base_rate))
        there = rows[rows["there"]]
        return (
            len(rows),
            base_rate,
            skill,
            there["area"].between(there["area_low_sr"], there["area_high_sr"]).mean(),
        )


def _outcome(track, crossing, now, times):
    seen = track["time"].to_numpy()
    apart = np.abs(_days(seen - crossing))
    nearest = apart.argmin()
    lately_seen = _days(now - seen[seen <= now].max()) <= SEEN_WITHIN_DAYS
    return {
        "usable": lately_seen and np.abs(_days(times - crossing)).min() <= MAP_WITHIN_DAYS,
        "lead_days": _days(crossing - now),
        "there": apart[nearest] <= THERE_WITHIN_DAYS,
        "area": track["area_sr"].to_numpy()[nearest],
    }


def _days(duration):
    return duration / np.timedelta64(1, "D")


def fit(*replays):
    """To crossings at every lead, so that a hole on the disk is forecast too. Each series counts alike."""
    features = np.concatenate([replay.prospects.features for replay in replays])
    area_so_far = np.concatenate([replay.prospects.passages["area_sr"] for replay in replays])
    outcomes = pd.concat([replay.outcomes.assign(weight=1 / len(replay.outcomes)) for replay in replays])
    there, weights = outcomes["there"].to_numpy(), (outcomes["weight"] / outcomes["weight"].mean()).to_numpy()
    odds, growth, spread = np.zeros((3, len(FEATURES)))
    odds[RECURRENCE] = RECURRENCE_WEIGHT
    offsets, chosen = features @ odds, features[:, ODDS_FEATURES]

    def log_loss(coefficients):
        log_odds = offsets + chosen @ coefficients
        losses = np.logaddexp(0, log_odds) - there * log_odds
        return np.average(losses, weights=weights) + PENALTY * coefficients @ coefficients / 2

    odds[ODDS_FEATURES] = minimize(log_loss, np.zeros(chosen.shape[1])).x

    change = np.log(outcomes["area"].to_numpy() / area_so_far)[there]
    features, weights = features[there], weights[there]
    median = QuantileRegressor(alpha=0, fit_intercept=False)
    growth[GROWTH_FEATURES] = median.fit(features[:, GROWTH_FEATURES], change, weights).coef_

    # A quantile of the logarithm of the misses is the logarithm of their quantile.
    misses = np.log(np.abs(change - features @ growth) + LEAST_MISS) - features[:, SPREAD_SCALE]
    width = QuantileRegressor(quantile=HELD_SHARE, alpha=0, fit_intercept=False)
    spread[SPREAD_FEATURES] = width.fit(features[:, SPREAD_FEATURES], misses, weights).coef_
    spread[SPREAD_SCALE] = 1
    return Model(odds, growth, spread)


def store(model):
    parts = {
        part: {name: round(weight, 3) for name, weight in zip(FEATURES, weights, strict=True) if weight}
        for part, weights in model._asdict().items()
    }
    Path(outlook.__file__).with_name(outlook.MODEL_FILE).write_text(json.dumps(parts, indent=2) + "\n")
    outlook.fitted_model.cache_clear()


def show(title, scores):
    count, base_rate, skill, held = scores
    print(f"{title}: {count} crossings, of which {base_rate:.0%} had their hole")
    report("Brier score, below the base rate's", skill, at_least=0.2)
    report("share of the areas within the 80% interval", held, at_least=0.7)
    report("the same", held, at_most=0.9)


def main(refit=False):
    if not DATA.is_dir():
        print("  (no sample data: the outlook is scored on real maps only)")
        return
    replays = {name: Replay(kt.track_holes(DATA / name, variable="mask")) for name in SERIES}
    for scored, fitted in (SERIES, SERIES[::-1]):
        show(f"{scored}, fitted on {fitted}", replays[scored].scores(fit(replays[fitted])))
    if refit:
        store(fit(*replays.values()))
    for name, replay in replays.items():
        show(f"{name}, by the stored model, which has seen it", replay.scores(outlook.fitted_model()))


if __name__ == "__main__":
    main(refit="--refit" in sys.argv[1:])
