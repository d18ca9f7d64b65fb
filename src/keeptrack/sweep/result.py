"""A tracked sweep, and what can be asked of it."""

from functools import cached_property
from html import escape

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike
from keeptrack.sweep.checks import short_names
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.network.published import DEFAULT_ORDER
from keeptrack.sweep.network.transitions import Transitions, blend, count_transitions
from keeptrack.sweep.settling.notes import run_facts
from keeptrack.sweep.tracking.interpolation import bracket
from keeptrack.sweep.trajectory import Request, reduced_trajectory
from keeptrack.sweep.types import Floats
from keeptrack.sweep.validation.expectation import expected_error
from keeptrack.sweep.validation.tables import Validation
from keeptrack.sweep.validation.withholding import Progress, validate, withheld_error

_LISTED_MATCHES = 10


class Sweep(Fit):
    """K tracks through n parameter values. Everything is in ascending order of the parameter."""

    def transitions(
        self, beta: float, *, extrapolate: bool = False, cross_breaks: bool = False
    ) -> Transitions:
        """Transition probabilities and mean times between tracks, at a known or an unseen parameter value.

        Parameters
        ----------
        beta, extrapolate, cross_breaks
            As in `predict`.
        """
        if self.labels is None:
            raise InputError("Transitions need label sequences. Pass labels, or use cluster_sweep.")
        place = bracket(self.parameters, self.breaks, beta, extrapolate, cross_breaks)
        k, dt = self.centroids.shape[1], self.dt or 1.0
        below, above = (count_transitions(self.label_runs(index), k, dt) for index in (place.low, place.high))
        return blend(below, above, place.share)

    def trajectory(
        self,
        beta: float,
        samples: int,
        seed: int = 0,
        model: str = "pooled",
        *,
        order: int | None = None,
        extrapolate: bool = False,
        cross_breaks: bool = False,
    ) -> Floats:
        """A (samples, d) trajectory, `dt` apart, at a known or an unseen parameter value.

        Parameters
        ----------
        beta, extrapolate, cross_breaks
            As in `predict`.
        samples
            The number of states to give.
        seed
            The same seed gives the same trajectory.
        model
            "pooled" moves and splices the runs on either side. "published" is the model of CNMc.
        order
            The number of visits in a history of the published model; by default 1.
        """
        request = Request.load(samples=samples, seed=seed, model=model, order=order)
        request.check_size(self.centroids.shape[2])
        place = bracket(self.parameters, self.breaks, beta, extrapolate, cross_breaks)
        return self.lifted(reduced_trajectory(self, place, request))

    def trajectory_in_view(
        self, beta: float, samples: int, seed: int = 0, model: str = "pooled", *, cross_breaks: bool = False
    ) -> Floats:
        """`trajectory` along the three or fewer axes of `view`, which is cheap however large d is.

        Parameters
        ----------
        beta, samples, seed, model, cross_breaks
            As in `trajectory`.
        """
        request = Request.load(samples=samples, seed=seed, model=model)
        place = bracket(self.parameters, self.breaks, beta, False, cross_breaks)
        return self.view.project_reduced(reduced_trajectory(self, place, request), self.basis)

    def samples(self, index: int) -> list[Floats]:
        """The recorded runs, each as (samples, d).

        Parameters
        ----------
        index
            The place of their value in `parameters`.
        """
        if self.recordings is None:
            raise InputError(self.lacks or "This sweep has no samples. Track the trajectories, with -k.")
        return [self.lifted(run) for run in self.recordings[index].runs]

    def expected_error(self, beta: float, model: str = "pooled", *, order: int | None = None) -> str:
        """Sentences on how far to trust a trajectory, from withholding the runs on either side of it.

        Parameters
        ----------
        beta, model, order
            As in `trajectory`.
        """
        request = Request.load(samples=1, model=model, order=order)
        place = bracket(self.parameters, self.breaks, beta, extrapolate=True, cross_breaks=True)
        return expected_error(self, place, request.model, request.order)

    def validate(
        self, limit: int | None = None, order: int = DEFAULT_ORDER, *, progress: Progress | None = None
    ) -> Validation:
        """Withhold each inner value in turn, fit on the rest, and score every method beside baselines.

        Parameters
        ----------
        limit
            Withhold at most this many values, evenly spread.
        order
            The order of the published model.
        progress
            Called with the number of values that are done, and of all.
        """
        if limit is not None and limit < 1:
            raise InputError(f"limit = {limit} leaves nothing to withhold. Give 1 or more.")
        return validate(self, limit, order, progress)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the sweep, whole or not at all.

        Parameters
        ----------
        path
            A name that ends in .nc for everything, or in .csv for the centroids alone.
        overwrite
            Whether an existing file may be replaced.
        """
        from keeptrack.sweep.storage.sweep_file import save

        save(self, path, overwrite)

    def summary(self) -> dict[str, str]:
        """The main facts, as text."""
        count, k, dimensions = self.centroids.shape
        values = short_names(self.parameters)
        facts = {
            "Parameter values": f"{count}, from {values[0]} to {values[-1]}",
            "Tracks": f"{k}, in {dimensions}-D",
            "Method": f"{self.method}, {self.metric} metric",
            "Cost": f"{self.cost:.4g} (rigid: {self.rigid_cost:.4g})",
        }
        if self.basis is not None:
            facts["Tracks"] += f", clustered in {len(self.basis.modes)} POD modes"
        if self.proposal is not None:
            facts["Saving"] = f"{self.saving:.1%}"
        if (shares := self.unexplained_variance) is not None and len(self.fixed_points) < count:
            moving = np.delete(shares, self.fixed_points)
            facts["Unexplained variance"] = f"{moving.mean():.1%} (at worst {moving.max():.1%})"
        if self._withheld_error:
            facts["Withheld error"] = self._withheld_error
        facts["Doubtful matches"] = f"{self.doubtful.sum()} of {self.doubtful.size}"
        facts |= run_facts(self.reports)
        if self.run_reports is None and any(each.left_out or not each.used for each in self.reports):
            facts["Clusters"] = "were stored with what is now left out. Track the runs again to mend them"
        if self.fixed_points:
            facts["Settled"] = f"on a fixed point at β = {_spans(self.fixed_points, values)}"
        if self.breaks or self.method == "continuation":
            breaks = [f"{values[i]} to {values[i + 1]} ({why})" for i, why in self.breaks.items()]
            facts["Breaks"] = "; ".join(breaks) or "none"
        if self.lacks:
            facts["Lacks"] = self.lacks
        return facts

    @cached_property
    def _withheld_error(self) -> str | None:
        """It takes a few fits, so it waits until it is asked for."""
        try:
            return withheld_error(self)
        except InputError:  # Nothing can be withheld.
            return None

    def __repr__(self) -> str:
        return "\n".join(f"{name + ':':<22}{fact}" for name, fact in self.summary().items())

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th>{name}</th><td style="text-align: left">{escape(fact)}</td></tr>'
            for name, fact in self.summary().items()
        )
        page = f"<table><caption>Tracked sweep</caption>{rows}</table>"
        if self.doubtful.any():
            worst = self.matches.query("doubtful").drop(columns="doubtful").head(_LISTED_MATCHES)
            table = worst.to_html(index=False)
            page += f"<details><summary>The most doubtful matches</summary>{table}</details>"
        return page


def _spans(indices: list[int], values: list[str]) -> str:
    """The values of ascending indices, with those in a row as "first to last"."""
    spans = []
    for row in np.split(np.array(indices), np.flatnonzero(np.diff(indices) > 1) + 1):
        spans.append(values[row[0]])
        if len(row) > 1:
            spans[-1] += f" to {values[row[-1]]}"
    return ", ".join(spans)


def open_sweep(path: PathLike) -> Sweep:
    """Read a saved sweep, of this or an earlier format.

    Parameters
    ----------
    path
        A netCDF file that `Sweep.save` or `keeptrack sweep track` wrote.
    """
    from keeptrack.sweep.storage.sweep_file import load

    return Sweep.extending(load(path))
