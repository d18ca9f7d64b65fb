"""Parameter values in the paths of files: the one number in which they differ, if it reads in one way."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers.piece import RUN_NAMES

BY_HAND = "give each file's value with --values, in the order of the files"

_NUMBER = re.compile(
    r"""
    (?: (?P<word>[^\W\d_]+) [_=\ ]* )?
    (?P<sign>-?)
    (?: (?P<whole>\d+) (?: [-_]\d{1,3} (?!\d|\.\d|d\b|d_|x\d) )+       # 28_5, but not 28_3D or 28_64x64
      | (?P<digits> (?: \d+(?:[.,p]\d+)? | (?<=[-_=])\.\d+ ) (?:e[+-]?\d+)? ) )
    (?= (?P<unit>[^\W\d_]*) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_READS_TWO_WAYS = re.compile(
    r"""
    ,\d{3}(?!\d)                # 1,000 may be one or a thousand
    | ^(?!T).*\d[kKM]$          # 10k may be ten thousand, unless it is a temperature
    | ^(m|n|neg|minus)\d        # m5 may be minus five
    """,
    re.VERBOSE,
)
_RUN_WORD = re.compile("|".join([*RUN_NAMES, "job", "ic", "part"]), re.IGNORECASE)
_FILE_WORD = re.compile(r"|case|sim|data|out(put)?|file|results?|traj\w*", re.IGNORECASE)
_EXTENSION = re.compile(r"\.[a-z][a-z\d]*$", re.IGNORECASE)
_OPENFOAM_OUTPUT = "postProcessing"


@dataclass(frozen=True)
class Numbers:
    """The number that stands after the same word in every path."""

    matches: list[re.Match[str]]
    level: int
    """0 if it is in the first file's own name, 1 in its folder's, and so on."""

    @property
    def word(self) -> str:
        return self.matches[0]["word"] or ""

    @property
    def is_prominent(self) -> bool:
        """Whether it is in the file's own name, or is with its word the whole name of the file's folder."""
        return self.level == 0 or (self.level == 1 and self.matches[0][0] == self.matches[0].string)

    @property
    def has_file_word(self) -> bool:
        """Whether its word, such as case or data, names no quantity."""
        return _FILE_WORD.fullmatch(self.word) is not None

    @property
    def has_hyphen(self) -> bool:
        """A dash that touches the word in every name, as in rho-28, is no minus sign."""
        return all(match["sign"] and match.start("sign") == match.end("word") for match in self.matches)

    @property
    def values(self) -> list[float]:
        sizes = [float(re.sub("[,pP]", ".", match["digits"] or match["whole"])) for match in self.matches]
        if self.has_hyphen:
            return sizes
        return [-size if match["sign"] else size for size, match in zip(sizes, self.matches, strict=True)]

    @property
    def spellings(self) -> list[str]:
        return [match[0] for match in self.matches]

    def counts_from(self, *firsts: float) -> bool:
        """Whether the values are consecutive whole numbers that begin at one of these."""
        distinct = sorted(set(self.values))
        return any(distinct == [first + step for step in range(len(distinct))] for first in firsts)


def values_in_names(paths: list[Path], word: str | None = None) -> Numbers:
    """The numbers after `word`, or else the only ones that could be the parameter."""
    everywhere = _numbers_in_all(paths)
    if word is None:
        options = parameter_options(paths)
    else:
        options = [numbers for numbers in everywhere if numbers.word.casefold() == word.casefold()][:1]
    if word is not None and not options:
        raise InputError(
            f"{paths[0]} has no column {word!r} or array of that name, and not every path has a number after "
            f"that word. Give --parameter the name of one of these, or {BY_HAND}."
        )
    if len({tuple(numbers.values) for numbers in options}) != 1:
        near = options or [numbers for numbers in everywhere if numbers.is_prominent]
        raise InputError(
            f"{paths[0]} does not hold its parameter value, and the files' names have not exactly one number "
            f"that could be it. {choices([numbers.word for numbers in near])}"
        )
    _refuse_unclear(options[0])
    _refuse_unlike_runs(paths, options[0], everywhere)
    return options[0]


def parameter_options(paths: list[Path]) -> list[Numbers]:
    """The numbers that differ between the paths, and do more than count the files."""
    everywhere = _numbers_in_all(paths)
    options = [numbers for numbers in everywhere if not _counts_files(numbers, everywhere)]
    if len(paths) == 1:
        nearest = min((numbers.level for numbers in options), default=0)
        return [numbers for numbers in options if numbers.level == nearest and numbers.is_prominent]
    options = [numbers for numbers in options if len(set(numbers.spellings)) > 1]
    if any(numbers.word for numbers in options):  # Bare numbers in folders are then dates or restart times.
        return [numbers for numbers in options if numbers.word or numbers.level == 0]
    return options


def choices(words: list[str]) -> str:
    """A sentence with the ways to state the parameter."""
    ways = [f"To take {word!r}, pass --parameter {quote(word)}." for word in dict.fromkeys(words) if word]
    return " ".join([*ways, f"To state the parameter by hand, {BY_HAND}."])


def _names_upwards(path: Path) -> list[str]:
    """The file's name and then its folders'. OpenFOAM's own folders give a start time at most."""
    folders = list(path.absolute().parent.parts)
    if _OPENFOAM_OUTPUT in folders:
        return ["", *reversed(folders[: folders.index(_OPENFOAM_OUTPUT)])]
    return [_EXTENSION.sub("", path.name), *reversed(folders)]


def _numbers_in(path: Path) -> dict[tuple[str, int], tuple[re.Match[str], int]]:
    """Each number and its level, by its word and by how many with that word come before it."""
    found, uses = {}, Counter[str]()
    for level, name in enumerate(_names_upwards(path)):
        for match in _NUMBER.finditer(name):
            word = (match["word"] or "").casefold()
            found[word, uses[word]] = match, level
            uses[word] += 1
    return found


def _numbers_in_all(paths: list[Path]) -> list[Numbers]:
    found = list(map(_numbers_in, paths))
    shared = {key: level for key, (_, level) in found[0].items() if all(key in one for one in found)}
    return [Numbers([one[key][0] for one in found], level) for key, level in shared.items()]


def _counts_files(numbers: Numbers, everywhere: list[Numbers]) -> bool:
    """Whether these are serial numbers, as in seed7 or case1."""
    if not all(value.is_integer() for value in numbers.values):
        return False
    if numbers.word.casefold() == "run":  # Alone in their names, run_100 and run_150 give values.
        has_rival = any(other.word and other.is_prominent for other in everywhere if other is not numbers)
        return has_rival or numbers.counts_from(min(numbers.values))
    if _RUN_WORD.fullmatch(numbers.word):
        return True
    return numbers.has_file_word and numbers.counts_from(0, 1)


def _refuse_unclear(numbers: Numbers) -> None:
    """Leading zeros are padding only up to the width of the largest: Ma08 and Ma085 have lost their point."""
    digits = [match["digits"] or "" for match in numbers.matches]
    with_zero = [re.fullmatch(r"0\d+", text) is not None for text in digits]
    is_padded = len({len(text.partition(".")[0]) for text in digits}) == 1 and not all(with_zero)
    for match, has_zero in zip(numbers.matches, with_zero, strict=True):
        has_other_unit = match["unit"] != numbers.matches[0]["unit"]
        reads_two_ways = match["whole"] or _READS_TWO_WAYS.search(match[0] + match["unit"])
        if reads_two_ways or has_other_unit or (has_zero and not is_padded):
            raise InputError(
                f"The number in the name {match.string!r} can be read in more than one way. Write it in full "
                f"in every name, as in mu_-0.5 or Re_10000, or {BY_HAND}."
            )


def _refuse_unlike_runs(paths: list[Path], parameter: Numbers, everywhere: list[Numbers]) -> None:
    """Files at one value are runs of one system. Two Mach numbers, or force.dat and moment.dat, are not."""
    others = [numbers for numbers in everywhere if numbers.word and not _counts_files(numbers, everywhere)]
    settings = {numbers.word: numbers.spellings for numbers in others if numbers.word != parameter.word}
    first_at: dict[float, int] = {}
    for index, value in enumerate(parameter.values):
        first = first_at.setdefault(value, index)
        differences = [repr(word) for word, spelt in settings.items() if spelt[first] != spelt[index]]
        if differences or _words(paths[first]) != _words(paths[index]):
            raise InputError(
                f"{paths[first]} and {paths[index]} are both at {value:g}, but their names differ in "
                f"{' and '.join(differences) or 'more than a run number'}, and a sweep has one parameter. "
                f"Give only one of them or, if they are runs of one system, {BY_HAND}."
            )


def _words(path: Path) -> list[str]:
    """Those in a file's name and in OpenFOAM's folders, but for a letter that counts, as in rho_28_b."""
    name = re.sub(r"(?<=\d)[-_ ][a-h]$", "", _EXTENSION.sub("", path.name))
    folders = str(path.parent).partition(_OPENFOAM_OUTPUT)[2]
    return [word for word in re.findall(r"[^\W\d_]+", f"{folders} {name}") if not _RUN_WORD.fullmatch(word)]
