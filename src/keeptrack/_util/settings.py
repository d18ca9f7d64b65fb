"""Validated settings, from keywords, a mapping or a TOML file."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike

Given: TypeAlias = BaseModel | Mapping[str, object] | PathLike | None


class BaseSettings(BaseModel):
    """Frozen settings in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def load(cls, given: Given = None, **overrides: object) -> Self:
        """Validated settings.

        Parameters
        ----------
        given
            Settings, a mapping or a TOML file.
        **overrides
            Single settings. Those that are not None win over `given`.
        """
        return cls.load_over({}, given, overrides, retired={})

    @classmethod
    def load_over(
        cls,
        stored: Mapping[str, object],
        given: Given,
        overrides: Mapping[str, object],
        retired: Mapping[str, object],
    ) -> Self:
        """Like `load`, with `stored` for what is not stated. `given` may still hold `retired` values."""
        origin = "settings"
        if isinstance(given, str | os.PathLike):
            origin, given = str(given), _read_toml(Path(given))
        elif isinstance(given, BaseModel):
            given = given.model_dump(exclude_unset=True, include=set(cls.model_fields))
        stated = {key: value for key, value in (given or {}).items() if (key, value) not in retired.items()}
        stated |= {key: value for key, value in overrides.items() if value is not None}
        try:
            return cls.model_validate({**stored, **stated})
        except ValidationError as error:
            faults = "; ".join(cls._describe(fault) for fault in error.errors())
            raise InputError(f"{origin}: {faults}.") from None

    @classmethod
    def salvage(cls, stored: Mapping[str, object]) -> tuple[Self, dict[str, object]]:
        """Settings from what an earlier release stored, and the values that this one has no use for."""
        try:
            return cls.model_validate(stored), {}
        except ValidationError as error:
            names = {str(fault["loc"][0]) for fault in error.errors() if fault["loc"]}
            if not names & stored.keys():
                raise
        settings, unusable = cls.salvage({name: stored[name] for name in stored.keys() - names})
        return settings, unusable | {name: stored[name] for name in sorted(names & stored.keys())}

    def showing(self, retired: Mapping[str, object]) -> Self:
        """A copy that shows these values too. Where it is passed on as settings, they do not count."""
        if not retired:
            return self
        fields: dict[str, Any] = {name: (object, value) for name, value in retired.items()}
        wider = create_model(type(self).__name__, __base__=type(self), **fields)
        return wider(**self.model_dump(exclude=set(retired)))

    @classmethod
    def _describe(cls, fault: Mapping[str, Any]) -> str:
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            known = list(cls.model_fields)
            near = difflib.get_close_matches(key.lower(), known, n=3)
            return f"unknown setting {key!r} (try {', '.join(near or known)})"
        reason = fault["msg"].removeprefix("Value error, ")
        return f"{key} = {fault['input']!r} is not allowed: {reason}" if key else reason


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the name of the settings file.") from None
    except ValueError as error:
        raise InputError(
            f"{path} is not valid TOML in UTF-8: {error}. Correct it and save it again."
        ) from None
