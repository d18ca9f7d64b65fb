"""The bulletin's tables, each as lines of text. One that is given a number of `lines` keeps within it."""

import numpy as np
import pandas as pd

from keeptrack.cli.bulletin.situation import Situation
from keeptrack.cli.bulletin.text import SIGNS, aligned, counted, east_or_west, shown
from keeptrack.holes.catalogue.outlook import STREAM_DAYS
from keeptrack.holes.catalogue.rasters import paint_observed
from keeptrack.holes.catalogue.tables.sightings import sightings_of, stored_regions
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.sphere import sun

_DAY = pd.Timedelta(days=1)
_NEAR_EARTH_DEG = 3
_WHOLE_SUN = 0.9  # Of the sphere. Even maps from all round miss a pole.


def last_map(known: Catalogue) -> list[str]:
    """What it shows, and from where."""
    last = known.part(known.span[-1:])
    frames = np.array(last.span)
    shapes = last.shapes_of(frames)
    (viewpoints,) = last.viewpoints(frames, shapes)
    if len(viewpoints) == 1:
        west_deg = sun.signed_angle(viewpoints[0, 1] - sun.earth_lon(last.days[0]))
        place = f"{abs(west_deg):.0f}° {'west' if west_deg > 0 else 'east'} of Earth"
        view = f"on one side of the Sun, seen from {'Earth' if abs(west_deg) < _NEAR_EARTH_DEG else place}"
    else:
        grid = last.layout.grid
        seen = grid.areas_sr()[paint_observed(shapes, grid)[0]].sum() / (4 * np.pi)
        view = "on the whole Sun" if seen > _WHOLE_SUN else f"on {seen:.0%} of the Sun"
    return [f"The last map has {counted(len(np.unique(shapes.table['id'])), 'hole')} {view}."]


def streams(state: Situation, lines: int | None) -> list[str]:
    period = f"the {len(state.hours) / 24:.3g} days from {shown(state.now)} UTC"
    basis = state.hours.attrs["basis"]
    if state.streams.empty:
        return [f"No stream is expected at Earth in {period}.", basis]
    listed = state.streams if lines is None else state.streams.head(lines - 3)
    rows = [
        {
            "arrival": "under way" if stream["under_way"] else shown(stream["arrival"]),
            "peak": shown(stream["peak"], year=False),
            "km/s (80%)": "{:.0f} ({:.0f}-{:.0f})".format(
                *(round(stream[name], -1) for name in ("peak_km_s", "peak_low_km_s", "peak_high_km_s"))
            ),
            "until": f"{stream['end']:%m-%d}" if stream["end"] < state.hours["time"].iloc[-1] else "later",
            "hole": str(stream["id"] or "none"),
            "polarity": SIGNS[stream["polarity"]],
            "chance": f"{stream['chance']:.0%}" if pd.notna(stream["chance"]) else "",
        }
        for stream in listed.to_dict("records")
    ]
    return [f"Streams at Earth in {period}{_some(listed, state.streams, 'first')}:", *aligned(rows), basis]


def disk(state: Situation, lines: int | None) -> list[str]:
    """A passage stays until its stream has passed. Those with a stream are the last to be left out."""
    passages, caps = state.passages, _caps(state.known)
    over = passages["trailing_edge"] + STREAM_DAYS * _DAY
    passages = passages[(passages["east_limb"] <= state.now) & (state.now < over)]
    if passages.empty:
        return ["No hole is crossing the disk, as Earth sees it.", *caps]
    has_stream = passages["crossing"].isin(state.streams["crossing"])
    listed = _foremost(passages, has_stream + passages["own_area_sr"], lines and lines - 2 - len(caps))
    heading = f"Holes on the disk, as Earth sees it{_some(listed, passages, 'main')}:"
    return [heading, *_passage_table(listed, state.now), *caps]


def later_passages(state: Situation, lines: int | None) -> list[str]:
    passages = state.passages[state.passages["east_limb"] > state.now]
    if passages.empty:
        return ["No other known hole is due to cross."]
    has_stream = passages["crossing"].isin(state.streams["crossing"])
    listed = _foremost(passages, has_stream + passages["chance"], lines and lines - 2)
    heading = f"Holes still to come round the east limb{_some(listed, passages, 'likeliest')}:"
    return [heading, *_passage_table(listed, None)]


def _caps(known: Catalogue) -> list[str]:
    holes = sightings_of(stored_regions(known.part(known.span[-1:])))
    caps = holes[holes["polar"]].nlargest(2, "area_sr").sort_values("lat", ascending=False)
    named = [
        f"{cap['id']} in the {'north' if cap['lat'] > 0 else 'south'}"
        + (f" ({SIGNS[cap['polarity']]})" if cap["polarity"] else "")
        for cap in caps.to_dict("records")
    ]
    return [f"Polar caps: {', '.join(named)}."] if named else []


def _passage_table(passages: pd.DataFrame, now: pd.Timestamp | None) -> list[str]:
    """With each hole's place at `now`, or else the time when it comes into view."""
    rows = []
    for passage in passages.to_dict("records"):
        row = {
            "hole": str(passage["id"]),
            "lat": f"{'N' if passage['lat'] > -0.5 else 'S'}{abs(passage['lat']):02.0f}",
        }
        if now is None:
            row["east limb"] = shown(passage["east_limb"], year=False)
        else:
            row["lon"] = east_or_west((now - passage["crossing"]) / _DAY * 360 / sun.SYNODIC_DAYS)
        row["crossing"] = shown(passage["crossing"])
        row["area_sr"] = f"{passage['own_area_sr']:.3f}"
        rows.append(row | {"polarity": SIGNS[passage["polarity"]], "chance": f"{passage['chance']:.0%}"})
    return aligned(rows)


def _foremost(table: pd.DataFrame, merit: pd.Series, count: int | None) -> pd.DataFrame:
    return table if count is None else table.loc[merit.nlargest(count).index.sort_values()]


def _some(listed: pd.DataFrame, whole: pd.DataFrame, adjective: str) -> str:
    return f" (the {adjective} {len(listed)} of {len(whole):,})" if len(listed) < len(whole) else ""
