"""Parameter values from the paths of files that hold one each."""

import re
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers.piece import RUN_NAMES

_NUMBER = re.compile(
    r"(?:(?P<word>[^\W\d_]+)[_= ]*)?(?P<sign>-?)"
    r"(?P<digits>(?:\d+(?:[.,p]\d+)?|(?<=[-_=])\.\d+)(?:e[+-]?\d+)?)(?P<thousands>k(?![a-z]))?",
    re.IGNORECASE,
)
_UNDERSCORE_AS_POINT = re.compile(r"(?<![\d.])0_\d")
_RUN_NUMBER = re.compile(
    rf"(?<![a-z])({'|'.join(RUN_NAMES)}|job|ic|part)[-_= ]?\d+(?![.,p]?\d)", re.IGNORECASE
)
_EXTENSION = re.compile(r"\.[a-z][a-z\d]*$", re.IGNORECASE)
_OPENFOAM_OUTPUT = "postProcessing"
_HOW_TO_NAME = "Add a column or array called 'parameter', or name the files as in rho_28.5.csv."


@dataclass(frozen=True)
class NamedValues:
    """One number from each path."""

    values: tuple[float, ...]
    word: str
    """What stands before the number in the first path, if a word does."""
    level: int
    """0 for the file's own name, 1 for its folder's, and so on."""
    odd: str | None
    """A name in which the number may mean something else, as mu_m5, Re_10k or mu_0_5 do beside mu_7."""


def parameters_in_names(paths: list[Path], word: str | None = None) -> NamedValues:
    """The number after `word`, or else the one that differs from path to path, as in rho_28.5/states.csv."""
    levels = [_levels(path) for path in paths]
    if word is None:
        without_runs = [[_RUN_NUMBER.sub("", name) for name in names] for names in levels]
        found = _differing_number(paths, without_runs) or _run_number(paths, levels, without_runs)
    else:
        found = _number_after(word, paths, levels)
    if found is None:
        raise InputError(
            f"{paths[0]} does not hold its parameter value, and the files' names do not differ in exactly "
            f"one number. {_HOW_TO_NAME}"
        )
    if found.odd:
        raise InputError(
            f"It is not clear which parameter value the name {found.odd!r} stands for. Write it in full, "
            "after the same word in every name, as in mu_-0.5 or Re_10000."
        )
    _check_runs_are_alike(paths, found.values)
    return found


def differing_word(paths: list[Path]) -> str:
    """The word before a number that differs from path to path and counts no runs, if there is one."""
    levels = [[_RUN_NUMBER.sub("", name) for name in _levels(path)] for path in paths]
    try:
        found = _differing_number(paths, levels)
    except InputError:
        return ""
    if found:
        return found.word
    return ""


def _levels(path: Path) -> list[str]:
    """The file's name and then its folders', upwards. OpenFOAM's own folders give a start time at most."""
    folders = list(path.absolute().parent.parts)
    if _OPENFOAM_OUTPUT in folders:
        return ["", *reversed(folders[: folders.index(_OPENFOAM_OUTPUT)])]
    return [_EXTENSION.sub("", path.name), *reversed(folders)]


def _differing_number(paths: list[Path], levels: list[list[str]]) -> NamedValues | None:
    places: list[NamedValues] = []
    for level, names in enumerate(zip(*levels, strict=False)):
        found = [list(_NUMBER.finditer(name)) for name in names]
        if len(set(map(len, found))) > 1:
            if not places:
                return None
            continue
        numbers = [_named_values(matches, level) for matches in zip(*found, strict=True)]
        if len(paths) > 1:
            places += [place for place in numbers if len(set(place.values)) > 1]
        elif level <= 1 and not places:
            places = numbers

    # Beside a number with a word, bare ones in folders are dates, or times from which a run was resumed.
    if any(place.word for place in places):
        places = [place for place in places if place.word or place.level == 0]
    if len({place.values for place in places}) > 1:
        raise _several_numbers(paths[0], [place.word for place in places])
    return next(iter(places), None)


def _run_number(
    paths: list[Path], levels: list[list[str]], without_runs: list[list[str]]
) -> NamedValues | None:
    """run1.csv and run2.csv are at 1 and 2, but rho28_run1.csv and rho28_run2.csv may both be at 28."""
    found = _differing_number(paths, levels)
    rival = _NUMBER.search(without_runs[0][0])
    if found and found.word and rival and rival["word"]:
        raise _several_numbers(paths[0], [rival["word"], found.word])
    return found


def _several_numbers(path: Path, words: list[str]) -> InputError:
    options = [f"--parameter {quote(word)}" for word in dict.fromkeys(words) if word]
    advice = _HOW_TO_NAME
    if options:
        advice = f"Choose one with {' or '.join(options)}."
    return InputError(
        f"{path} does not hold its parameter value, and the files' names have not exactly one number that "
        f"could be it. {advice}"
    )


def _number_after(word: str, paths: list[Path], levels: list[list[str]]) -> NamedValues:
    matches = []
    for path, names in zip(paths, levels, strict=True):
        numbers = (match for name in names for match in _NUMBER.finditer(name))
        match = next(
            (match for match in numbers if (match["word"] or "").casefold() == word.casefold()), None
        )
        if match is None:
            raise InputError(
                f"{path} has no column {word!r} or array of that name, and no number after that word in its "
                "path. Give --parameter the name of one of these."
            )
        matches.append(match)
    return _named_values(tuple(matches), level=0)


def _named_values(matches: tuple[re.Match[str], ...], level: int) -> NamedValues:
    # A hyphen that follows a word in every name joins the two, as in rho-28.csv. Any other is a minus.
    joins = all(match["sign"] and match.string[: match.start("sign")][-1:].isalnum() for match in matches)
    values = []
    for match in matches:
        sign = "" if joins else match["sign"]
        values.append(float(sign + re.sub("[,pP]", ".", match["digits"])))
    odd = next((match.string for match in matches if _is_odd(match, matches[0])), None)
    return NamedValues(tuple(values), matches[0]["word"] or "", level, odd)


def _is_odd(match: re.Match[str], first: re.Match[str]) -> bool:
    for part in ("word", "thousands"):
        if (match[part] or "").casefold() != (first[part] or "").casefold():
            return True
    points = _UNDERSCORE_AS_POINT.finditer(match.string)
    return any(point.start() <= match.start("digits") < point.end() for point in points)


def _check_runs_are_alike(paths: list[Path], values: tuple[float, ...]) -> None:
    """Files at one value are runs. force.dat and moment.dat, or U and p, are not."""
    first_at: dict[float, Path] = {}
    for path, value in zip(paths, values, strict=True):
        other = first_at.setdefault(value, path)
        if _without_counts(other) != _without_counts(path):
            raise InputError(
                f"{other} and {path} are both at {value:g}, but are not named like two runs of one kind. "
                "Give one of them, or end their names in run1 and run2."
            )


def _without_counts(path: Path) -> list[str]:
    """The words in a file's name and in OpenFOAM's folders, but for a letter that counts, as in rho_28_b."""
    name = _RUN_NUMBER.sub("", _EXTENSION.sub("", path.name))
    name = re.sub(r"(?<=\d)[-_ ]?[a-h]$", "", name)
    folders = str(path.parent).partition(_OPENFOAM_OUTPUT)[2]
    return re.findall(r"[^\W\d_]+", f"{folders} {name}")
