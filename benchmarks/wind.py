"""The wind forecast's skill on real series, each scored by a fit to the others.

`python -m benchmarks.wind --refit` also fits it to all, and stores that as the model that keeptrack uses.
Run it after any change to the detector, the remembered Sun or the predictors.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from scipy.optimize import minimize, minimize_scalar

import keeptrack as kt
from benchmarks.samples import DATA
from benchmarks.timing import report
from keeptrack.holes.catalogue.wind import hourly, model, peaks, read_speeds
from keeptrack.holes.catalogue.wind.model import Model

SERIES = ("euvi-2007", "euvi-2010", "euvi-2018-2019", "scss-2012-2013")
LEAST_GAIN_KM_S = {4: 6, 10: 3.5, 24: 2.4}  # By lead in days.
HOUR, DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
FITTED_HOURS_APART = 5
FAST_FORECAST_KM_S = 450
STREAM_KM_S, STREAM_RISE_KM_S, STREAM_SMOOTHING_HOURS = 500, 100, 12
STREAM_LEADS_DAYS, STREAM_WITHIN = (3, 7), 2 * DAY

# The baseline: the wind of 650 hours before, smoothed over a day and drawn towards the mean.
BASELINE_LAG_HOURS, BASELINE_SMOOTHING_HOURS, BASELINE_RECORD_HOURS = 650, 24, 81 * 24
BASELINE_MEAN_KM_S, BASELINE_SLOPE, BASELINE_PRIOR_WEIGHT = 415, 0.68, 1e-3


def read_wind():
    """`speed` is OMNI's, and `collin` the four-day forecast of Collin et al. (2025)."""
    return pd.read_csv(DATA / "wind.csv.gz", index_col="time", parse_dates=True).astype(float)


def track(name):
    maps = xr.load_dataset(DATA / f"{name}.nc")
    return kt.track_holes(maps["euv"], detect=True, scale="log") if "euv" in maps else kt.track_holes(maps)


def replay(catalogue, wind):
    """What was known at every second map, once a rotation of maps lay behind it, beside what happened."""
    times, speeds = pd.DatetimeIndex(catalogue.times), read_speeds(wind["speed"])
    issues = []
    for issue in times[times >= times[0] + 27 * DAY][::2]:
        known = hourly.known_at(catalogue.known_at(issue), speeds[:issue], issue, hourly.USUAL_DAYS)
        hours = known.predictors.index
        rows = wind.reindex(hours).join(known.predictors).rename_axis("time").reset_index()
        rows = rows.assign(issue=issue, lead=rows.index // 24, baseline=np.nan)
        is_scored = rows["lead"].isin(LEAST_GAIN_KM_S)
        rows.loc[is_scored, "baseline"] = baseline(speeds[:issue], hours[is_scored])
        issues.append((rows, known.latest.assign(issue=issue)))
    rows, latest = map(pd.concat, zip(*issues, strict=True))
    return rows.reset_index(drop=True), latest


def baseline(speeds, hours):
    record = speeds.tail(BASELINE_RECORD_HOURS)
    apart = (
        np.subtract.outer(hours.to_numpy(), record.index.to_numpy()) / HOUR.to_numpy() - BASELINE_LAG_HOURS
    )
    weights = np.exp(-0.5 * (apart / BASELINE_SMOOTHING_HOURS) ** 2)
    total = weights @ record.to_numpy() + BASELINE_PRIOR_WEIGHT * record.mean()
    mean = total / (weights.sum(axis=1) + BASELINE_PRIOR_WEIGHT)
    return BASELINE_MEAN_KM_S + BASELINE_SLOPE * (mean - BASELINE_MEAN_KM_S)


def without_wind(rows, latest):
    return rows.assign(trust=0.0), latest[:0]


def foresee(fitted, rows, latest):
    """The rows, with the forecast's columns."""
    errors = latest["measured_km_s"] - model.weighted_sum(model.speed_terms(latest), fitted.speed)
    by_issue = pd.DataFrame({"error": errors, "issue": latest["issue"]}).rename_axis("time").reset_index()
    by_row = by_issue.set_index("issue").reindex(rows["issue"]).set_index(rows.index)
    since_days = ((rows["time"] - by_row["time"]) / DAY).fillna(np.inf)
    forecast = model.predict(fitted, rows, by_row["error"].fillna(0).to_numpy(), since_days.to_numpy())
    return rows.join(forecast.set_index(rows.index))


def fit(replays):
    """To all leads at once, with the measured wind and without it."""
    rows, latest = map(pd.concat, zip(*replays, strict=True))
    rows = rows.iloc[::FITTED_HOURS_APART].dropna(subset="speed").reset_index(drop=True)
    both = pd.concat([rows, without_wind(rows, latest)[0]])
    terms = pd.DataFrame(model.speed_terms(both))
    speed = dict(zip(terms, np.linalg.lstsq(terms, both["speed"], rcond=None)[0], strict=True))
    no_spread = dict.fromkeys(model.spread_terms(rows, 1), 0)

    def error(persistence_days):
        return rms_error(foresee(Model(speed, no_spread, no_spread, persistence_days), rows, latest))

    plain = Model(speed, no_spread, no_spread, minimize_scalar(error, bounds=(0.2, 5)).x)
    both = pd.concat([foresee(plain, rows, latest), foresee(plain, *without_wind(rows, latest))])
    terms = pd.DataFrame(model.spread_terms(both, both["speed_km_s"].to_numpy()))
    # With no weights, the interval's half is the share of the spread that the latest measurement leaves.
    misses = ((both["speed"] - both["speed_km_s"]) / (both["high_km_s"] - both["speed_km_s"])).to_numpy()
    return plain._replace(below=_fit_side(terms, -misses), above=_fit_side(terms, misses))


def _fit_side(terms, misses, quantile=0.9):
    """Quantile regression with a logarithmic link."""
    design = terms.to_numpy()

    def pinball(weights):
        reach = np.exp(design @ weights)
        slopes = quantile - (misses < reach)
        return np.mean(slopes * (misses - reach)), -(slopes * reach) @ design / len(design)

    start = np.log(np.quantile(misses, quantile)) * (terms.columns == "constant")
    return dict(zip(terms, minimize(pinball, start, jac=True, method="L-BFGS-B").x, strict=True))


def store(fitted):
    rounded = json.loads(json.dumps(fitted._asdict()), parse_float=lambda text: round(float(text), 3))
    Path(model.__file__).with_name(model.MODEL_FILE).write_text(json.dumps(rounded, indent=2) + "\n")
    model.fitted_model.cache_clear()


def rms_error(rows, column="speed_km_s"):
    return np.sqrt(((rows[column] - rows["speed"]) ** 2).mean())


def scores(rows):
    """A row for each lead, and one for the hours that Collin et al. forecast too."""

    def figures(part, rival):
        is_held = part["speed"].between(part["low_km_s"], part["high_km_s"])
        is_fast = part["speed_km_s"] > FAST_FORECAST_KM_S
        return {
            "error": rms_error(part),
            "gain": rms_error(part, rival) - rms_error(part),
            "r": part["speed_km_s"].corr(part["speed"]),
            "held": is_held.mean(),
            "slow": is_held[~is_fast].mean(),
            "fast": is_held[is_fast].mean(),
        }

    rows = rows.dropna(subset=["speed", "baseline"])
    table = {f"{lead} days": figures(part, "baseline") for lead, part in rows.groupby("lead")}
    table["4 days, on Collin et al."] = figures(rows[rows["lead"] == 4].dropna(subset="collin"), "collin")
    return pd.DataFrame(table).T


def measured_streams(speeds):
    """Those whose mean over half a day passes 500 km/s."""
    smooth = speeds.asfreq("h").rolling(STREAM_SMOOTHING_HOURS, center=True, min_periods=1).mean()
    table = peaks.find_streams(smooth.fillna(BASELINE_MEAN_KM_S), STREAM_KM_S, STREAM_RISE_KM_S)
    return table.assign(speed=smooth[table["peak"]].to_numpy())


def stream_scores(rows, measured, *thresholds):
    """Each stream counts once for each forecast that was issued 3 to 7 days before its peak."""
    due, announced = [], []
    for issue, part in rows.groupby("issue"):
        hours = part.set_index("time")
        found = peaks.find_streams(hours["speed_km_s"], *thresholds)
        found = found.join(hours[["speed_km_s", "low_km_s", "high_km_s"]], on="peak")
        leads = [issue + lead * DAY for lead in STREAM_LEADS_DAYS]
        due.append(_paired(measured[measured["peak"].between(*leads)], found))
        announced.append(_paired(found[found["peak"].between(*leads)], measured))
    due, announced = pd.concat(due), pd.concat(announced)
    hits = due.dropna(subset="peak_other")
    late_hours = (hits["arrival_other"] - hits["arrival"]) / HOUR
    return pd.Series(
        {
            "streams": due["peak"].nunique(),
            "hits": len(hits),
            "misses": len(due) - len(hits),
            "false alarms": announced["peak_other"].isna().sum(),
            "arrival's median error, hours": late_hours.abs().median(),
            "arrival's median lateness, hours": late_hours.median(),
            "peak's mean error, km/s": (hits["speed_km_s"] - hits["speed"]).mean(),
        }
    )


def _paired(streams, others):
    """Each stream beside the other whose peak is nearest, if that is near enough."""
    others = others.assign(peak_other=others["peak"])
    return pd.merge_asof(
        streams, others, on="peak", direction="nearest", tolerance=STREAM_WITHIN, suffixes=("", "_other")
    )
