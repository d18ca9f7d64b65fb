"""Parameter values from the names of files that hold one each."""

import re
from pathlib import Path

from keeptrack._util.errors import InputError

_NUMBER = re.compile(r"(?P<sign>-?)(?P<digits>\d+(?:[.,p]\d+)?(?:e[+-]?\d+)?)", re.IGNORECASE)


def parameters_in_names(paths: list[Path]) -> list[float]:
    """The one number that differs from path to path, as in rho_28.5.csv or rho_28.5/states.csv."""
    for texts in ([path.stem for path in paths], [path.absolute().parent.name for path in paths]):
        found = [list(_NUMBER.finditer(text)) for text in texts]
        if len(set(map(len, found))) > 1:
            break
        places = [_values(matches) for matches in zip(*found, strict=True)]
        varying = [values for values in places if len(set(values)) > 1 or len(paths) == 1]
        if len(varying) == 1:
            return varying[0]
        if varying:
            break
    raise InputError(
        f"{paths[0]} does not hold its parameter value, and the files' names do not differ in exactly one "
        "number. Add a column or array called 'parameter', or name the files as in rho_28.5.csv."
    )


def _values(matches: tuple[re.Match[str], ...]) -> list[float]:
    # A hyphen that follows a word in every name joins the two, as in rho-28.csv. Any other is a minus.
    joins = all(match["sign"] and match.string[: match.start()][-1:].isalnum() for match in matches)
    return [float(re.sub("[,pP]", ".", match["digits"] if joins else match[0])) for match in matches]
