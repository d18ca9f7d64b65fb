"""The HTML report of a sweep."""

from dataclasses import asdict
from itertools import combinations

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, check_destination
from keeptrack.report.page import write_page
from keeptrack.report.sweep import geometry, methods
from keeptrack.report.sweep.motion import against_parameter
from keeptrack.report.sweep.prediction import model_for, predictions
from keeptrack.report.sweep.selection import Selection, select
from keeptrack.report.sweep_plot import axis_names, track_colours
from keeptrack.sweep import Sweep
from keeptrack.sweep.checks import short_names
from keeptrack.sweep.validation.scores import SCORES
from keeptrack.sweep.validation.withholding import SUMMARY_FOLDS


def write_sweep_report(sweep: Sweep, path: PathLike, title: str = "Sweep", overwrite: bool = False) -> None:
    """Write one page that shows the tracks, what they predict, how well, and which matches are least certain.

    Parameters
    ----------
    sweep
        What to show.
    path
        The HTML file. It opens offline.
    title
        The page's heading.
    overwrite
        Whether an existing file may be replaced.
    """
    check_destination(path, overwrite)
    shown = select(sweep)
    labels = short_names(sweep.parameters)
    results = methods.rematched(sweep)
    predicted = predictions(sweep, shown)
    coordinates = geometry.coordinates(sweep, shown)
    try:
        validation, why_not_validated = sweep.validate(limit=SUMMARY_FOLDS), ""
    except InputError as error:
        validation, why_not_validated = None, str(error)
    data = {
        **geometry.space(sweep, shown),
        **geometry.distances(sweep, shown),
        "parameters": sweep.parameters[shown.values],
        "labels": [labels[index] for index in shown.values],
        "tracks": shown.tracks,
        "colours": track_colours(sweep),
        "input_labels": sweep.permutations[shown.values][:, shown.tracks],
        "breaks": sorted({shown.place(step) for step in sweep.breaks}),
        "coordinates": coordinates,
        "predictions": list(map(asdict, predicted)),
        "motion": against_parameter(sweep, shown, validation),
        "chains": geometry.margins(sweep, shown),
        "frequency_name": "frequency" if sweep.dt else "cycles a sample",
        "time_name": "time" if sweep.dt else "sample",
        "validation": validation and methods.errors_by_value(validation),
        "flexible": methods.flexible_stages(results.get("flexible"), shown),
    }
    write_page(
        "sweep/page.html",
        data,
        path,
        overwrite,
        title,
        sweep=sweep,
        figures=data,
        facts=sweep.summary(),
        notes=_notes(sweep, shown, len(coordinates), results),
        labels=labels,
        shown=shown,
        planes=list(combinations(range(len(axis_names(sweep))), 2)),
        model=model_for(sweep),
        scores=SCORES,
        results=results,
        validation=validation,
        why_not_validated=why_not_validated,
    )


def _notes(sweep: Sweep, shown: Selection, coordinates: int, results: dict[str, Sweep]) -> list[str]:
    """How the page differs from the whole sweep."""
    count, k, dimensions = sweep.centroids.shape
    notes = []
    if sweep.view.projected:
        notes.append("Figures in space show the centroids' first three principal components (PC).")
    if len(shown.values) < count:
        notes.append(
            f"Figures show {len(shown.values)} of the {count} parameter values: those of the listed matches, "
            "and others evenly spread."
        )
    if len(shown.tracks) < k:
        notes.append(
            f"Figures show {len(shown.tracks)} of the {k} tracks: those of the listed matches, and the first."
        )
    if coordinates < dimensions:
        notes.append(
            f"The {coordinates} of the {dimensions} coordinates that spread most are drawn against β."
        )
    if results and "flexible" not in results:
        notes.append("The flexible method's cost is left out: it would take long on a sweep this large.")
    if sweep.metric == "custom":
        notes.append("A custom metric is not stored, so other methods use the Euclidean one.")
    return notes
