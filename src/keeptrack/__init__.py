"""Lasting identities for coronal holes through time and cluster centroids through a parameter sweep."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from keeptrack.errors import InputError

# Imported on first use, so that the command's help does not wait for NumPy.
_HOMES = {
    "InputError": "errors",
}

__all__ = ["InputError"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'keeptrack' has no attribute {name!r}")
    return getattr(import_module(f"keeptrack.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
