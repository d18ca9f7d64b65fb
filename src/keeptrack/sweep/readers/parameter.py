"""Which column of the tables is the parameter: the one so named, or else the only one that could be."""

import pandas as pd

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers.columns import Columns
from keeptrack.sweep.readers.names import choices, parameter_options
from keeptrack.sweep.readers.piece import AXIS, MOST_EXAMINED, PARAMETER_NAMES, plain
from keeptrack.sweep.settings import SweepSettings


def parameter_columns(tables: list[Columns], settings: SweepSettings) -> list[str | None]:
    """Its label in each table, or None where the value must come from elsewhere."""
    if settings.parameter:
        return [table.parameter for table in tables]
    options = _options(tables, of_centroids=settings.k is None)
    varying = [name for name, labels in options.items() if _varies(tables, labels)]
    called = [name for name in options if name in PARAMETER_NAMES]
    first = [name for name in varying if _leads(tables[0], options[name][0])]
    if stated := [name for name in called if name in varying]:
        return list(options[stated[0]])

    # A beta that never changes is the parameter only if nothing else does: Lorenz's is fixed.
    in_tables = called + (first or varying)
    in_names = _rivals_in_names(tables, options[in_tables[0]], bool(first or called)) if in_tables else []
    if len(in_tables) + len(in_names) > 1 and settings.values is None:
        words = [options[name][0] for name in reversed(in_tables)]
        raise InputError(
            f"{tables[0].path}: it is not clear which column is the parameter, or whether the files' names "
            f"give it. {choices(in_names + words)}"
        )
    if len(in_tables) == 1:
        return list(options[in_tables[0]])
    return [None] * len(tables)


def _options(tables: list[Columns], of_centroids: bool) -> dict[str, list[str]]:
    """The columns that sort the rows of every table into runs: each one's labels, by its plain name."""
    found = []
    for table in tables:
        labels = [label for label in table.free if not AXIS.fullmatch(plain(label))]
        called = [label for label in labels if plain(label) in PARAMETER_NAMES]
        examined = dict.fromkeys([*labels[:MOST_EXAMINED], *called])
        found.append({plain(label): label for label in examined if _sorts_rows(table, label, of_centroids)})
    return {name: [one[name] for one in found] for name in found[0] if all(name in one for one in found)}


def _sorts_rows(table: Columns, label: str, of_centroids: bool) -> bool:
    """Whether each value holds for several rows. A periodic signal's do too, but then they lie apart."""
    column = table.numbers[label].dropna()
    distinct, is_called = column.nunique(), plain(label) in PARAMETER_NAMES
    if distinct == 1 or (is_called and of_centroids and table.free[0] == label):
        return True
    if not 0 < distinct <= (len(column) + 1) // 2:
        return False
    if table.clock is None:
        return _lie_together(column) or is_called or (of_centroids and column.value_counts().min() > 1)
    moment = [table.clock] if table.run is None else [table.clock, table.run]
    return (
        table.numbers.duplicated(moment).any()
        or (_lie_together(column) and table.run is not None)
        or is_called
    )


def _lie_together(column: pd.Series) -> bool:
    return bool(column.dropna().diff().ne(0).sum() == column.nunique())


def _leads(table: Columns, label: str) -> bool:
    """By custom the parameter comes first, and the rows are in its order."""
    return label == table.free[0] and _lie_together(table.numbers[label])


def _varies(tables: list[Columns], labels: list[str]) -> bool:
    return pd.concat(table.numbers[label] for table, label in zip(tables, labels, strict=True)).nunique() > 1


def _rivals_in_names(tables: list[Columns], labels: list[str], is_likely: bool) -> list[str]:
    """The words in the names whose numbers disagree with this column. 1, 2, 3 yield to a likely one."""
    columns = [table.numbers[label].dropna() for table, label in zip(tables, labels, strict=True)]
    if len(tables) == 1 or any(column.nunique() > 1 for column in columns):
        return []
    held = [column.iloc[0] for column in columns]
    in_names = parameter_options([table.path for table in tables])
    if any(numbers.values == held for numbers in in_names):
        return []
    rivals = [numbers for numbers in in_names if not numbers.has_file_word]
    return [numbers.word for numbers in rivals if not (is_likely and numbers.counts_from(0, 1))]
