"""A trajectory at any parameter value, by either model."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from keeptrack._util.errors import InputError
from keeptrack._util.settings import BaseSettings
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.network.published import published_trajectory
from keeptrack.sweep.pooled.model import pooled_trajectory
from keeptrack.sweep.settings import AnyCase
from keeptrack.sweep.tracking.interpolation import Bracket
from keeptrack.sweep.types import Floats

MAX_NUMBERS = 500_000_000
MAX_SAMPLES = 20_000_000
MAX_ORDER = 200


class Request(BaseSettings):
    """What is asked of a model. `Sweep.trajectory` describes the fields."""

    samples: int = Field(ge=1, le=MAX_SAMPLES)
    seed: int = Field(0, ge=0, lt=2**63)
    model: Annotated[Literal["pooled", "published"], AnyCase] = "pooled"
    order: int | None = Field(None, ge=1, le=MAX_ORDER)

    def check_size(self, dimensions: int) -> None:
        if self.samples * dimensions > MAX_NUMBERS:
            raise InputError(
                f"{self.samples:,} samples in {dimensions:,} dimensions are over the limit of "
                f"{MAX_NUMBERS:,} numbers. Ask for at most {MAX_NUMBERS // dimensions:,} samples."
            )


def reduced_trajectory(fit: Fit, place: Bracket, request: Request) -> Floats:
    """(samples, axes), in the coordinates in which the sweep was clustered."""
    if fit.labels is None:
        raise InputError(
            "A trajectory needs the motion between the centroids, and this sweep has only centroids. "
            "Track the trajectories themselves, with -k (cluster_sweep)."
        )
    if place.low != place.high and place.low in fit.breaks:
        # Two kinds of motion have no mixture, so the nearer one stands for both.
        place = Bracket(fit.parameters[place.nearer], place.nearer, place.nearer, 0.0)
    if place.nearer in fit.fixed_points:
        point = place.between(fit.centroids)[fit.labels[place.nearer][-1]]
        return np.tile(fit.reduced(point), (request.samples, 1))
    if request.model == "published":
        return published_trajectory(fit, place, request.samples, request.seed, request.order)
    if fit.recordings is None:
        cause = fit.lacks or "The pooled model needs the samples. Track the trajectories, with -k."
        raise InputError(
            f"{cause} Or choose the published model, which needs "
            'only labels: --model published (model="published").'
        )
    return pooled_trajectory(fit.motions_round(place.nearer), place.beta, request.samples, request.seed)
