"""The methods by name."""

from keeptrack._util.errors import InputError
from keeptrack.holes.methods.persistent.method import Persistent
from keeptrack.holes.methods.published.method import Published

METHODS: dict[str, type[Persistent] | type[Published]] = {"persistent": Persistent, "published": Published}
DEFAULT_METHOD = "persistent"


def method_name(given: str) -> str:
    name = str(given).strip().lower()
    if name not in METHODS:
        raise InputError(f"method must be {' or '.join(map(repr, METHODS))}, not {given!r}.")
    return name
