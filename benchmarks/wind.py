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

SERIES = ("euvi-2007", "euvi-2010", "euvi-2016", "euvi-2018-2019", "scss-2012-2013")
LEAST_GAIN_KM_S = {4: 6, 10: 3.5, 24: 2.4}  # By lead in days.
HOUR, DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
FITTED_HOURS_APART = 5
FAST_FORECAST_KM_S = 450
PEAK_QUANTILES = {"peak_km_s": 0.5, "peak_low_km_s": 0.1, "peak_high_km_s": 0.9}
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
    errors = latest["measured_km_s"] - model.regression(latest, fitted.speed)
    by_issue = pd.DataFrame({"error": errors, "issue": latest["issue"]}).rename_axis("time").reset_index()
    by_row = by_issue.set_index("issue").reindex(rows["issue"]).set_index(rows.index)
    since_days = ((rows["time"] - by_row["time"]) / DAY).fillna(np.inf)
    forecast = model.predict(fitted, rows, by_row["error"].fillna(0).to_numpy(), since_days.to_numpy())
    return rows.join(forecast.set_index(rows.index))


def fit(replays):
    """To all leads at once, with the measured wind and without it."""
    samples = [(rows.iloc[::FITTED_HOURS_APART].dropna(subset="speed"), latest) for rows, latest in replays]
    no_spread = dict.fromkeys(model.spread_terms(samples[0][0], 1), 0)
    plain = Model(_fit_speed(samples), no_spread, no_spread, persistence_days=1, peak={})

    def error(days):
        return rms_error(pd.concat(foresee(plain._replace(persistence_days=days), *one) for one in samples))

    plain = plain._replace(persistence_days=minimize_scalar(error, bounds=(0.2, 5)).x)

    # The interval must hold in years that the fit has not seen, so it is fitted to the errors made in such.
    unseen = []
    for index, sample in enumerate(samples):
        others = plain._replace(speed=_fit_speed(samples[:index] + samples[index + 1 :]))
        unseen += [foresee(others, *sample), foresee(others, *without_wind(*sample))]
    rows = pd.concat(unseen)
    terms = pd.DataFrame(model.spread_terms(rows, rows["speed_km_s"].to_numpy()))
    # With no weights, the interval's half is the share of the spread that the latest measurement leaves.
    misses = ((rows["speed"] - rows["speed_km_s"]) / (rows["high_km_s"] - rows["speed_km_s"])).to_numpy()
    fitted = plain._replace(below=_fit_side(terms, -misses), above=_fit_side(terms, misses))

    streams = pd.concat(announced_streams(fitted, *replayed) for replayed in replays)
    widths = (streams["highest"] - streams["speed_km_s"]) / streams["width"]
    return fitted._replace(peak={name: widths.quantile(share) for name, share in PEAK_QUANTILES.items()})


def announced_streams(fitted, rows, latest):
    """Those of every forecast, with the `highest` speed that was measured while each was said to last."""
    tables = []
    for issue, part in foresee(fitted, rows, latest).groupby("issue"):
        hours = part.set_index("time")
        table = peaks.forecast_streams(hours, fitted)
        highest = [hours["speed"].loc[stream.arrival : stream.end].max() for stream in table.itertuples()]
        width = peaks.width_after_peaks(hours, table)
        tables.append(table.assign(issue=issue, highest=np.array(highest, float), width=width))
    return pd.concat(tables, ignore_index=True)


def _fit_speed(samples):
    rows = pd.concat(part for sample in samples for part in (sample[0], without_wind(*sample)[0]))
    terms = pd.DataFrame(model.speed_terms(rows))
    return dict(zip(terms, np.linalg.lstsq(terms, rows["speed"], rcond=None)[0], strict=True))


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


def stream_scores(announced, issues, measured):
    """A stream counts once for each forecast that was issued 3 to 7 days before its peak."""
    due, fast = [], []
    for issue in issues:
        found, leads = (
            announced[announced["issue"] == issue],
            [issue + lead * DAY for lead in STREAM_LEADS_DAYS],
        )
        due.append(_paired(measured[measured["peak"].between(*leads)], found))
        fast.append(
            _paired(found[found["peak"].between(*leads) & (found["peak_km_s"] > STREAM_KM_S)], measured)
        )
    due, fast = pd.concat(due), pd.concat(fast)
    hits, announced = due.dropna(subset="peak_other"), announced.dropna(subset="highest")
    late_hours = (hits["arrival_other"] - hits["arrival"]) / HOUR
    return {
        "measured streams over 500 km/s": due["peak"].nunique(),
        "hits": len(hits),
        "misses": len(due) - len(hits),
        "streams announced over 500 km/s": len(fast),
        "false alarms among them": fast["peak_other"].isna().sum(),
        "median error of the hits' arrival, hours": late_hours.abs().median(),
        "median lateness of the hits' arrival, hours": late_hours.median(),
        "median error of the announced peaks at any lead, km/s": (
            announced["peak_km_s"] - announced["highest"]
        )
        .abs()
        .median(),
        "share of them within their interval": announced["highest"]
        .between(announced["peak_low_km_s"], announced["peak_high_km_s"])
        .mean(),
    }


def _paired(streams, others):
    """Each stream beside the other whose peak is nearest, if that is near enough."""
    others = others.assign(peak_other=others["peak"])
    return pd.merge_asof(
        streams, others, on="peak", direction="nearest", tolerance=STREAM_WITHIN, suffixes=("", "_other")
    )


def show(title, replays, models, measured):
    """The figures of each series by its own model, taken together."""
    rows = pd.concat(foresee(models[name], *replayed) for name, replayed in replays.items())
    announced = pd.concat(announced_streams(models[name], *replayed) for name, replayed in replays.items())
    issues, table = rows["issue"].unique(), scores(rows)
    print(f"{title}: {len(issues)} forecasts\n{table.round(2).to_string()}")
    for name, figure in stream_scores(announced, issues, measured).items():
        report(name, figure)
    return table


def main(refit=False):
    if not DATA.is_dir():
        print("  (no sample data: the wind is scored on real maps only)")
        return
    wind = read_wind()
    measured = measured_streams(read_speeds(wind["speed"]))
    replays = {name: replay(track(name), wind) for name in SERIES}
    if refit:
        store(fit(list(replays.values())))

    others = {name: fit([replays[other] for other in SERIES if other != name]) for name in SERIES}
    show("Each series by a fit to the others", replays, others, measured)
    for name, replayed in replays.items():
        gains = scores(foresee(others[name], *replayed))["gain"]
        print(f"  {name}: gains of {', '.join(f'{gain:.1f}' for gain in gains.dropna())} km/s")
    alone = {name: without_wind(*replayed) for name, replayed in replays.items()}
    show("The same, from the maps alone", alone, others, measured)

    stored = dict.fromkeys(SERIES, model.fitted_model())
    table = show("By the stored model, which has seen them all", replays, stored, measured)
    for (name, gain), least in zip(table["gain"].items(), [*LEAST_GAIN_KM_S.values(), 0], strict=True):
        report(f"gain at {name}, km/s", gain, at_least=least)


if __name__ == "__main__":
    main(refit="--refit" in sys.argv[1:])
