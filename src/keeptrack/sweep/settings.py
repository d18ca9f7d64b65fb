"""What can be chosen about a sweep."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from keeptrack._util.settings import BaseSettings

AnyCase = BeforeValidator(lambda name: name.strip().lower() if isinstance(name, str) else name)


def _listed(given: object) -> object:
    """Columns and values are given as "A,B,C" or as a list."""
    if isinstance(given, str):
        given = given.split(",")
    if isinstance(given, Iterable):
        return tuple(str(item).strip() for item in given)
    return given


class SweepSettings(BaseSettings):
    """The settings of `keeptrack sweep track`, which the library takes as keywords."""

    method: Annotated[Literal["smooth", "flexible", "rigid"], AnyCase] | None = None
    """How centroids are matched. Unset, continuation keeps its own tracks and all else is `smooth`."""
    metric: Annotated[str | Callable[..., float], AnyCase] = "euclidean"
    """A metric of `scipy.spatial.distance.cdist`."""
    metric_options: dict[str, Any] = Field(default_factory=dict)
    """Keywords for the metric, such as `p` or `w`."""
    k: int | None = Field(None, ge=1)
    """The number of clusters, for trajectories."""
    clustering: Annotated[Literal["continuation", "independent"], AnyCase] = "continuation"
    """Whether each parameter value starts from its neighbour's centroids."""
    starts: int = Field(20, ge=1, le=10_000)
    """The number of k-means starts wherever clustering begins afresh."""
    seed: int = Field(0, ge=0)
    """The seed of those starts."""
    dt: float | None = Field(None, gt=0)
    """The time between samples. Unset, times are counted in samples."""
    start_time: float | None = None
    """Each run is used from this time on, by its own clock. Unset, from the end of its transient."""
    parameter: str | None = None
    """The name of the parameter's column or variable in the input files."""
    values: Annotated[tuple[float, ...], BeforeValidator(_listed), Field(min_length=1)] | None = None
    """The parameter value of each input file, in the order given."""
    columns: Annotated[tuple[str, ...], BeforeValidator(_listed), Field(min_length=1)] | None = None
    """The coordinates' columns, by name or by number from 1. Unset, all that have no other role."""
    time_column: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    """The time's column, likewise. Unset, the one that is called so."""

    @property
    def storable_metric(self) -> tuple[str, dict[str, Any]]:
        """The metric's name and options. A function cannot be stored, and is called "custom"."""
        if isinstance(self.metric, str):
            return self.metric, self.metric_options
        return "custom", {}

    @property
    def method_after_clustering(self) -> str:
        if self.method is not None:
            return self.method
        return {"continuation": "continuation", "independent": "smooth"}[self.clustering]
