"""A series of simulated maps, as an observer would get it."""

from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from keeptrack._util.errors import InputError
from keeptrack.holes.simulate.drawing import Easel, hide_behind_corona
from keeptrack.holes.simulate.population import Habits, SimulatedHole, angle_deg, populate
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import DIMS
from keeptrack.holes.sphere.regrid import whole_sun

LIFELIKE = MappingProxyType({"touching": 0.3, "extensions": 0.25, "successors": 0.5, "flicker_deg": 1.0})
"""Keywords for `simulate_sun` that give holes the habits of real ones."""


class Scene(NamedTuple):
    maps: xr.Dataset
    """`mask` is what an observer gets, and `truth` holds the true IDs."""
    events: pd.DataFrame
    """The true splits and merges: time, kind, id, other_id."""
    rates: pd.Series
    """Each ID's sidereal rate in degrees a day."""


def simulate_sun(
    n_maps: int = 120,
    cadence_days: float = 1.0,
    *,
    seed: int = 0,
    view_deg: float | None = None,
    hiding: float = 0.0,
    outages: int = 0,
    dropout: float = 0.04,
    lineage: float = 0.3,
    touching: float = 0.0,
    extensions: float = 0.0,
    successors: float = 0.0,
    flicker_deg: float = 0.0,
    grid: tuple[int, int] = (360, 180),
    start: str = "2015-01-01",
) -> Scene:
    """Maps of two polar caps and about seven other holes, which drift at 20 to 100% of differential rotation.

    Parameters
    ----------
    n_maps, cadence_days
        How many maps, and how far apart.
    seed
        The same seed and arguments give the same scene.
    view_deg
        Only this far from the point under Earth is observed. By default the whole Sun is.
    hiding
        With `view_deg`: the height, in solar radii, of the bright corona round each hole. Towards the limb it
        hides more and more of the hole. With 0.1 a hole shows half its area at 60°, as real ones do.
    outages
        The number of gaps of 3 to 12 days.
    dropout
        Each hole is missed in this share of the maps.
    lineage
        The share of holes that split or merge.
    touching
        The share of the rest that have a neighbour, which they touch and part from every few days.
    extensions
        The share of the rest that a neck joins to a polar cap every few days.
    successors
        The share of those without a neighbour beside which another hole is born as they die.
    flicker_deg
        The root-mean-square error of every edge, new in each map.
    grid
        Columns and rows.
    start
        The time of the first map.

    Returns
    -------
    Scene
        The maps, with the true IDs, events and rates.
    """
    if hiding and not view_deg:
        raise InputError("hiding needs an observer. Give view_deg too.")
    random = np.random.default_rng(seed)
    steps = np.full(n_maps, float(cadence_days))
    steps[random.integers(1, max(n_maps, 2), outages)] += random.uniform(3, 12, outages)
    days = np.cumsum(steps) - steps[0]
    times = np.datetime64(start, "ns") + np.rint(days * 86_400).astype("timedelta64[s]")
    holes = populate(random, days[-1], Habits(lineage, touching, extensions, successors))

    layout = whole_sun(*grid)
    truth = np.zeros((n_maps, *layout.grid.shape), np.int32)
    for frame, day in enumerate(days):
        _draw(Easel(truth[frame], layout.lat, layout.lon, day, flicker_deg, random), holes, dropout)
    is_observed = np.ones(truth.shape, bool)
    if view_deg:
        for frame, day in enumerate(sun.to_days(times)):
            earth = float(sun.earth_lat(day)), float(sun.earth_lon(day))
            is_observed[frame] = angle_deg(*earth, layout.lat[:, None], layout.lon) <= view_deg
            if hiding:
                hide_behind_corona(truth[frame], layout.grid, *earth, hiding)
    truth *= is_observed
    mask = np.where(is_observed, truth > 0, np.float32(np.nan))

    coordinates = {"time": times, "lat": layout.lat, "lon": layout.lon}
    return Scene(
        xr.Dataset({"mask": (DIMS, mask), "truth": (DIMS, truth)}, coordinates),
        _true_events(holes, days, times),
        pd.Series({hole.id: sun.CARRINGTON_DEG_DAY + hole.drift for hole in holes}, name="rate_deg_day"),
    )


def _draw(easel: Easel, holes: list[SimulatedHole], dropout: float) -> None:
    easel.draw_caps()
    shown = {}
    for hole in holes:
        if hole.start <= easel.day <= hole.end and easel.random.random() >= dropout:
            easel.draw_hole(hole)
            shown[hole.id] = hole
    for hole in shown.values():
        neck = hole.neck
        if neck and neck.is_open(easel.day) and (neck.other is None or neck.other.id in shown):
            easel.draw_neck(hole, neck)


def _true_events(holes: list[SimulatedHole], days: np.ndarray, times: np.ndarray) -> pd.DataFrame:
    events = []
    for hole in holes:
        if hole.host and 0 < hole.contact_day < days[-1]:
            kind = "split" if hole.parting > 0 else "merge"
            events.append((times[np.searchsorted(days, hole.contact_day)], kind, hole.host.id, hole.id))
    return pd.DataFrame(sorted(events), columns=["time", "kind", "id", "other_id"])
