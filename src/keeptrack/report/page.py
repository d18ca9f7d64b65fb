"""What every report shares: one HTML file with its style, scripts and data inside."""

import json
import math
from collections.abc import Mapping
from importlib.resources import files

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from keeptrack._util.files import PathLike, whole_file
from keeptrack._util.version import __version__
from keeptrack.report.palette import PALETTE


def write_page(
    template: str,
    data: Mapping[str, object],
    path: PathLike,
    overwrite: bool,
    title: str,
    **context: object,
) -> None:
    """Fill a template that extends `base.html`. Its scripts see `data`; all of `context` is escaped."""
    environment = Environment(
        loader=PackageLoader("keeptrack.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    page = environment.get_template(template).stream(
        title=title,
        version=__version__,
        data=embedded_json({**data, "palette": PALETTE}),
        plotly=Markup(get_plotlyjs()),
        asset=_asset,
        **context,
    )
    with whole_file(path, overwrite) as scratch:
        page.dump(str(scratch), encoding="utf-8", errors="replace")


def embedded_json(data: object) -> Markup:
    """JSON that cannot end its script element. Arrays become lists, and NaN and infinity null."""
    return htmlsafe_json_dumps(_plain(data), dumps=json.dumps, separators=(",", ":"), allow_nan=False)


def rounded(values: np.ndarray, digits: int = 4) -> np.ndarray:
    """Values with only the digits that a figure of their range can show, which keeps a page small."""
    finite = values[np.isfinite(values)]
    if finite.size == 0 or np.ptp(finite) == 0:
        return values
    return np.round(values.astype(float), digits - math.floor(math.log10(np.ptp(finite))))


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return _listed(np.asarray(value))
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def _listed(array: np.ndarray) -> object:
    if array.dtype.kind == "f":
        array = np.where(np.isfinite(array), array, np.array(None))
    return array.tolist()


def _asset(name: str) -> Markup:
    """One of our own scripts or style sheets, to be inlined."""
    return Markup((files(__package__) / "templates" / name).read_text(encoding="utf-8"))
