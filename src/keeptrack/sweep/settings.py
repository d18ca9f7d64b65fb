"""What can be chosen about a sweep."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from keeptrack._util.settings import BaseSettings

_AnyCase = BeforeValidator(lambda name: name.strip().lower() if isinstance(name, str) else name)


class SweepSettings(BaseSettings):
    """The settings of `keeptrack sweep track`, which the library takes as keywords."""

    method: Annotated[Literal["smooth", "flexible", "rigid"], _AnyCase] | None = None
    """How centroids are matched. Unset, continuation keeps its own tracks and all else is `smooth`."""
    metric: Annotated[str | Callable[..., float], _AnyCase] = "euclidean"
    """A metric of `scipy.spatial.distance.cdist`."""
    metric_options: dict[str, Any] = Field(default_factory=dict)
    """Keywords for the metric, such as `p` or `w`."""
    k: int | None = Field(None, ge=1)
    """The number of clusters, for trajectories."""
    clustering: Annotated[Literal["continuation", "independent"], _AnyCase] = "continuation"
    """Whether each parameter value starts from its neighbour's centroids."""
    starts: int = Field(20, ge=1, le=10_000)
    """The number of k-means starts wherever clustering begins afresh."""
    seed: int = Field(0, ge=0)
    """The seed of those starts."""
    dt: float | None = Field(None, gt=0)
    """The time between samples. Unset, times are counted in samples."""
    parameter: str | None = None
    """The name of the parameter's column or variable in the input files."""
