"""The table of tracks, and their crossings of the central meridian."""

import numpy as np
import pandas as pd

from keeptrack.holes.sphere import sun


def tracks_of(
    history: pd.DataFrame, events: pd.DataFrame, crossings: pd.DataFrame, open_ids: np.ndarray
) -> pd.DataFrame:
    area, lon = history["area_sr"], np.radians(history["lon"])
    weighted = history.assign(
        lat=area * history["lat"],
        x=area * np.cos(lon),
        y=area * np.sin(lon),
        polarity=area * history["polarity"],
    )
    by_id = weighted.groupby("id")
    sums, times, areas = (
        by_id[["area_sr", "lat", "x", "y", "polarity"]].sum(),
        by_id["time"],
        by_id["area_sr"],
    )
    tracks = pd.DataFrame({"first_seen": times.min(), "last_seen": times.max(), "n_frames": by_id.size()})
    tracks["duration_days"] = (tracks["last_seen"] - tracks["first_seen"]) / pd.Timedelta(days=1)
    tracks["lat"], tracks["lon"] = (
        sums["lat"] / sums["area_sr"],
        np.degrees(np.arctan2(sums["y"], sums["x"])) % 360 % 360,
    )
    tracks["mean_area_sr"], tracks["max_area_sr"] = areas.mean(), areas.max()
    tracks["polarity"] = np.sign(sums["polarity"]).astype(int)
    tracks[["rate_deg_day", "rate_error_deg_day"]] = by_id[["rate_deg_day", "rate_error_deg_day"]].last()

    def marked(kind: str, column: str) -> np.ndarray:
        return tracks.index.isin(events.loc[events["kind"] == kind, column].dropna())

    tracks["origin"] = np.select(
        [marked("birth", "id"), marked("split", "other_id")], ["birth", "split"], "unseen"
    )
    fates = [tracks.index.isin(open_ids), marked("death", "id"), marked("merge", "other_id")]
    tracks["fate"] = np.select(fates, ["open", "death", "merge"], "unseen")
    tracks["last_crossing"] = (
        crossings[~crossings["predicted"]].groupby("id")["time"].max().reindex(tracks.index)
    )
    tracks["next_crossing"] = crossings[crossings["predicted"]].set_index("id")["time"].reindex(tracks.index)
    return tracks.reset_index()


def crossings_of(history: pd.DataFrame, open_ids: np.ndarray, last_time: np.ndarray) -> pd.DataFrame:
    """Crossings between each track's first and last sighting; for an open track, on past `last_time`.

    The centroid is interpolated between sightings, and carried beyond them at the track's rate.
    """
    all_days = sun.to_days(history["time"].to_numpy())
    lon, cut, rates = (history[name].to_numpy() for name in ("lon", "cut", "rate_deg_day"))
    on_pole = (history["lon_width_deg"].to_numpy() > 270) | (cut & (history["lat"].abs().to_numpy() > 60))
    now, still_open = sun.to_days(last_time).max(initial=-np.inf), set(open_ids.tolist())
    found_ids, found_days = [np.zeros(0, int)], [np.zeros(0)]
    for id, rows in history.groupby("id").indices.items():
        if 2 * np.count_nonzero(on_pole[rows]) > len(rows):  # A polar cap is always on the meridian.
            continue
        start, end = all_days[rows[0]], now + 2 * sun.SYNODIC_DAYS if id in still_open else all_days[rows[-1]]
        drift = np.nan_to_num(rates[rows[-1]] - sun.CARRINGTON_DEG_DAY)
        rows = rows if cut[rows].all() else rows[~cut[rows]]  # A cut hole's centroid follows the limb.
        days = all_days[rows]
        place = np.unwrap(lon[rows] - drift * (days - start), period=360)
        samples = np.linspace(start, end, int(end - start) + 2)
        turns = (np.interp(samples, days, place) + drift * (samples - start)) / 360 + sun.carrington_rotation(
            samples
        )
        turns = np.maximum.accumulate(turns)
        crossed = np.interp(np.arange(np.ceil(turns[0]), turns[-1]), turns, samples)
        found_days.append(crossed[: np.searchsorted(crossed, now, side="right") + 1])
        found_ids.append(np.full(len(found_days[-1]), id))
    days = np.concatenate(found_days)
    return pd.DataFrame(
        {"id": np.concatenate(found_ids), "time": sun.from_days(days), "predicted": days > now}
    )
