"""The page's data about the motion: spectra, and the frequency and the amplitudes against β."""

from dataclasses import asdict, dataclass

import numpy as np

from keeptrack.report.page import rounded
from keeptrack.report.sweep.selection import Selection
from keeptrack.sweep import Sweep
from keeptrack.sweep.spectra import dominant_frequency, segment_length
from keeptrack.sweep.types import Floats, Indices
from keeptrack.sweep.validation.tables import Validation

MAX_AMPLITUDES = 4
MAX_FREQUENCIES = 600  # The lowest of a spectrum. They reach nineteen times the mean frequency.
FAINTEST_POWER = 1e-12  # Far below what is drawn.


@dataclass(frozen=True)
class Figures:
    parameter: float
    frequency: float
    deviations: Floats
    """Along each of `drawn_axes`."""


def drawn_axes(sweep: Sweep) -> Indices:
    """The validated coordinates that move most."""
    spreads = np.mean([motion.recording.spread for motion in sweep.motions], axis=0)[: len(sweep.axis_names)]
    return np.sort(np.argsort(-spreads, kind="stable")[:MAX_AMPLITUDES])


def figures_of(sweep: Sweep, parameter: float, runs: list[Floats], segment: int) -> Figures:
    deviations = np.concatenate(runs)[:, drawn_axes(sweep)].std(axis=0)
    return Figures(parameter, dominant_frequency(runs, segment) / (sweep.dt or 1), deviations)


def drawn_spectrum(frequencies: Floats, shares: Floats) -> dict[str, Floats]:
    power = np.maximum(shares, FAINTEST_POWER)[:MAX_FREQUENCIES]
    return {"x": frequencies[:MAX_FREQUENCIES], "log_power": rounded(np.log10(power))}


def against_parameter(
    sweep: Sweep, shown: Selection, validation: Validation | None
) -> dict[str, object] | None:
    """The figures of the runs, and the spectra and figures that were predicted of those withheld."""
    motions = [sweep.motions[i] for i in shown.values if sweep.motions and i not in sweep.fixed_points]
    if not motions:
        return None
    names = [sweep.axis_names[axis] for axis in drawn_axes(sweep)]
    given = [
        figures_of(sweep, each.parameter, each.runs, segment_length(each.runs, each.turn)) for each in motions
    ]
    return {
        "names": names,
        "given": list(map(asdict, given)),
        "withheld": list(map(asdict, _withheld_figures(validation, names))),
        "spectra": _withheld_spectra(validation),
    }


def _withheld_figures(validation: Validation | None, names: list[str]) -> list[Figures]:
    if validation is None or validation.trajectories is None or validation.coordinates is None:
        return []
    frequencies = validation.trajectories.query("predictor == 'pooled'").set_index("parameter")["frequency"]
    pooled = validation.coordinates.query("predictor == 'pooled'")
    deviations = pooled.pivot_table("deviation", "parameter", "coordinate").reindex(columns=names)
    return [Figures(value, frequencies[value], row.to_numpy()) for value, row in deviations.iterrows()]


def _withheld_spectra(validation: Validation | None) -> list[dict[str, object]]:
    """For each withheld value, a spectrum by predictor."""
    if validation is None or validation.spectra is None:
        return []
    return [
        {
            name: drawn_spectrum(own["frequency"].to_numpy(), own["power"].to_numpy())
            for name, own in rows.groupby("predictor", sort=False)
        }
        for _, rows in validation.spectra.groupby("parameter")
    ]
