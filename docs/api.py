"""Write `api.md` and `settings.md` from the docstrings: `python docs/api.py`."""

import inspect
import json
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
        "keeptrack.report.holes_plot": "plot_map plot_on_map plot_life plot_lineage "
        "plot_latitudes plot_longitudes",
        "keeptrack.report.sweep": "write_sweep_report",
        "keeptrack.report.sweep_plot": "plot_sweep",
    },
}
MADE_BY_FUNCTIONS = {"Catalogue", "Sweep"}
INHERITED = {"Catalogue": ("times", "pieces")}
SETTINGS = {
    "Both methods": ("methods.settings", "CommonSettings", "hole-methods.md"),
    "The persistent method": ("methods.persistent.settings", "PersistentSettings", "hole-methods.md"),
    "The published method": ("methods.published.settings", "PublishedSettings", "hole-methods.md"),
    "Detection": ("detection.settings", "DetectionSettings", "detection.md"),
    "Reading": ("settings", "Settings", "inputs.md"),
}
"""Each section has those settings of its class that no section above it has."""

HEAD = """# API reference

`python docs/api.py` writes this page from the docstrings. The package is typed, so an editor shows each
parameter's type. Whatever is wrong with an input raises `keeptrack.InputError`, a `ValueError`.
`keeptrack.Settings` holds [the settings for holes](settings.md).
"""
SETTINGS_HEAD = """# Settings for holes

Put settings in a TOML file for `--config`, or pass them to `track_holes` as keywords, as a mapping, as a
`kt.Settings` or as the file's name. An option on the command line wins over the file. An unknown key or a
value out of range is an error.

```toml
min_area_sr = 0.002
memory_days = 10
limb_margin_deg = 20
```

A catalogue stores the settings that made it. [Retracking](revising.md) can change those of the methods, but
not those of detection or reading. Sweeps have [their own](sweep-reference.md#settings).
`python docs/api.py` writes this page from the docstrings.
"""


def members(module, name):
    """The object by name and, for a class, its public methods and properties."""
    top = getattr(import_module(module), name)
    yield f"{module}.{name}", top
    inherited = {key: inspect.getattr_static(top, key) for key in INHERITED.get(name, ())}
    for key, member in (vars(top) | inherited).items() if inspect.isclass(top) else ():
        is_shown = inspect.isfunction(member) or isinstance(member, property | cached_property)
        if is_shown and not key.startswith("_"):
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


def settings_page():
    parts, listed = [SETTINGS_HEAD.strip()], set()
    for title, (module, name, manual) in SETTINGS.items():
        fields = getattr(import_module(f"keeptrack.holes.{module}"), name).model_fields
        rows = [setting_row(key, field) for key, field in fields.items() if key not in listed]
        listed |= fields.keys()
        table = "\n".join(["| Setting | Default | Meaning |", "|---|---|---|", *rows])
        parts += [f"## {title}", f"[The manual]({manual}) explains these.", table]
    return "\n\n".join(parts) + "\n"


def setting_row(key, field):
    default = "" if field.default is None else json.dumps(field.default).removesuffix(".0")
    return f"| `{key}` | {default} | {' '.join(field.description.split())} |"


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page())
    Path(__file__).with_name("settings.md").write_text(settings_page())
