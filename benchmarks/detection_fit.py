"""Fitting the detector's weights to drawn masks."""

import json
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.linear_model import LogisticRegression

from benchmarks.samples import DATA
from keeptrack.holes.detection.context import WEIGHTS_FILE
from keeptrack.holes.detection.growing import Evidence, gather_evidence, hole_odds, probabilities
from keeptrack.holes.detection.settings import DetectionSettings
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import cosine_between

PEOPLE_WEIGHT = 3.0  # Against the masks of CHRONNOS, which is only another detector.
HOLE_WEIGHT = 2.0  # Intersection over union is best where a missed pixel costs more than a false one.
PENALTY = 3e-5  # On the squares of the weights.
SAMPLED_SHARE = 0.1  # Of the pixels.
SECTOR_DEG = 90  # Holes last the whole month, so it is halved by longitude and not by date.


class Sample:
    """A series of maps of `euv`, with whatever is known of their holes."""

    def __init__(self, data: xr.Dataset, scale: str, weight: float = 1.0) -> None:
        self.data, self.scale, self.weight = data, scale, weight

    @cached_property
    def evidence(self) -> list[Evidence]:
        grid = Layout(self.data.lat.values, self.data.lon.values).grid
        found = []
        for euv in self.data["euv"]:
            mu = None
            if "observer_lat" in euv.coords:
                observer = float(euv.observer_lat), float(euv.observer_lon)
                mu = cosine_between(*observer, grid.lat[:, None], grid.lon)
            found.append(gather_evidence(euv.values, self.scale, grid, DetectionSettings(), mu))
        return found

    def examples(self, used: np.ndarray | bool = True) -> pd.DataFrame:
        """For a sample of the `used` pixels: their features, `weight`, and whether they are `hole`."""
        random, tables = np.random.default_rng(0), []
        drawn = np.where(used, self.data["mask"].values, np.nan)
        for one, mask in zip(self.evidence, drawn, strict=True):
            mask = one.window.cut(mask)
            chosen = np.isfinite(one.smoothed + mask) & (random.random(mask.shape) < SAMPLED_SHARE)
            maps = {"depth": one.smoothed, "hole": mask > 0.5, "weight": one.window.grid.areas_sr()}
            for name, feature in one.features.items():
                maps[name] = one.cells.interpolate(np.broadcast_to(feature, one.patch.shape))
            tables.append(pd.DataFrame({name: values[chosen] for name, values in maps.items()}))
        table = pd.concat(tables)
        return table.assign(weight=self.weight * table.weight / table.weight.sum())

    def probabilities(self, weights: dict[str, float]) -> np.ndarray:
        """0 where unobserved."""
        settings = DetectionSettings()
        return np.array(
            [one.window.paste(probabilities(hole_odds(one, weights, settings)), 0) for one in self.evidence]
        )


def people() -> Sample:
    """The people's masks are brought to the grid of the brightness, which is half as fine."""
    euv, mask, br = (xr.load_dataset(DATA / "consensus-2011" / f"{n}.nc")[n] for n in ("euv", "mask", "br"))
    on_grid = {"mask": mask.coarsen(lat=2, lon=2).mean(), "br": br}
    data = euv.to_dataset().assign({name: (euv.dims, maps.values) for name, maps in on_grid.items()})
    return Sample(data, "log", PEOPLE_WEIGHT)


def chronnos() -> Sample:
    return Sample(xr.load_dataset(DATA / "aia-15-dates.nc"), "linear")


def boxes() -> Sample:
    return Sample(xr.load_dataset(DATA / "aia-2010-2011.nc"), "log")


def fit(*examples: pd.DataFrame) -> dict[str, float]:
    table = pd.concat(examples).astype(float)
    is_hole, weight = table.pop("hole") > 0, table.pop("weight")
    model = LogisticRegression(C=1 / PENALTY, fit_intercept=False, solver="newton-cholesky", tol=1e-8)
    model.fit(table, is_hole, weight / weight.sum() * np.where(is_hole, HOLE_WEIGHT, 1))
    return dict(zip(table.columns, model.coef_[0].round(3).tolist(), strict=True))


def by_halves(month: Sample, dates: Sample) -> list[np.ndarray]:
    """The probabilities of both, where each half comes from a fit to the other halves alone."""
    sectors = month.data.lon.values // SECTOR_DEG % 2 == 0
    every_other = np.arange(dates.data.sizes["time"])[:, None, None] % 2 == 0
    on_first = fit(month.examples(sectors), dates.examples(every_other))
    on_second = fit(month.examples(~sectors), dates.examples(~every_other))
    return [
        np.where(is_first, sample.probabilities(on_second), sample.probabilities(on_first))
        for sample, is_first in ((month, sectors), (dates, every_other))
    ]


def refit() -> None:
    weights = fit(people().examples(), chronnos().examples())
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
    print(f"Wrote {WEIGHTS_FILE}")
