"""Write `api.md` from the docstrings of the public API: `python docs/api.py`."""

import inspect
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path

SECTIONS = {
    "Holes": {
        "keeptrack": "track_holes retrack open_catalogue read_maps detect_holes HoleTracker knn_vote",
        "keeptrack.holes.catalogue.view": "Catalogue",
        "keeptrack.holes.simulate": "simulate_sun",
    },
    "Sweeps": {
        "keeptrack": "cluster_sweep track_sweep open_sweep",
        "keeptrack.sweep": "Sweep simulate",
        "keeptrack.sweep.readers": "track_files read_files",
    },
    "Reports and figures": {
        "keeptrack.report.holes": "write_holes_report",
        "keeptrack.report.holes_gif": "write_gif",
        "keeptrack.report.holes_plot": "plot_map plot_on_map plot_life plot_lineage",
        "keeptrack.report.sweep": "write_sweep_report",
        "keeptrack.report.sweep_plot": "plot_sweep",
    },
}
MADE_BY_FUNCTIONS = {"Catalogue", "Sweep"}
INTERNAL = {"Catalogue.shapes", "Catalogue.reading"}

HEAD = """# API reference

`python docs/api.py` writes this page from the docstrings. The package is typed, so an editor shows each
parameter's type. Whatever is wrong with an input raises `keeptrack.InputError`, a `ValueError`.
`keeptrack.Settings` holds [the settings for holes](settings.md).
"""


def members(module, name):
    """The object by name and, for a class, its public methods and properties."""
    top = getattr(import_module(module), name)
    yield f"{module}.{name}", top
    for key, member in vars(top).items() if inspect.isclass(top) else ():
        is_shown = inspect.isfunction(member) or isinstance(member, property | cached_property)
        if is_shown and not key.startswith("_") and f"{name}.{key}" not in INTERNAL:
            yield f"{name}.{key}", member


def public(section=None):
    for title, modules in SECTIONS.items():
        for module, names in modules.items() if section in (None, title) else ():
            for name in names.split():
                yield from members(module, name)


def parameters(member):
    if not callable(member) or member.__name__ in MADE_BY_FUNCTIONS:
        return []
    return [one for one in inspect.signature(member).parameters.values() if one.name != "self"]


def documented(member):
    """The text before the parameters, each parameter's text by its heading, and the text after them."""
    before, _, rest = inspect.getdoc(member).partition("Parameters\n----------\n")
    listed, _, after = rest.partition("\n\n")
    entries = re.findall(r"^(\S.*)\n((?:\s+.*\n?)+)", listed, re.M)
    return before.strip(), {names.split(" :")[0]: " ".join(text.split()) for names, text in entries}, after


def prose(text):
    """Docstring text as Markdown."""
    text = re.sub(r"^(\w[\w ]+)\n-{3,}\n", r"**\1** ", text, flags=re.M)
    text = re.sub(r"^(>>>.*(?:\n.+)*)", r"```\n\1\n```", text, flags=re.M)
    return re.sub(r"^ +", "", text, flags=re.M)


def entry(name, member):
    before, by_name, after = documented(member)
    bare = [one.replace(annotation=inspect.Parameter.empty) for one in parameters(member)]
    is_called = callable(member) and member.__name__ not in MADE_BY_FUNCTIONS
    level = "###" if name.startswith("keeptrack") else "####"
    parts = [f"{level} {name}"]
    if is_called:
        parts.append(f"`{member.__name__}{inspect.Signature(bare)}`")
    parts.append(prose(before))
    if by_name:
        rows = [f"| `{names}` | {text.replace('|', '&#124;')} |" for names, text in by_name.items()]
        parts.append("\n".join(["| Parameter | Meaning |", "|---|---|", *rows]))
    return "\n\n".join(filter(None, [*parts, prose(after)]))


def page():
    parts = [HEAD.strip()]
    for title in SECTIONS:
        parts += [f"## {title}", *(entry(name, member) for name, member in public(title))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page())
