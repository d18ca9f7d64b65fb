"""The bulletin's small typography."""

import pandas as pd

SIGNS = {1: "+", -1: "-", 0: "?"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def aligned(rows: list[dict[str, str]]) -> list[str]:
    """A table's lines, under a header of the rows' keys."""
    cells = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.rjust, line, widths)).rstrip() for line in cells]


def shown(time: pd.Timestamp, year: bool = True) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if year else f"{time:%m-%d %H:%M}"


def east_or_west(west_deg: float) -> str:
    return f"{'W' if west_deg >= 0 else 'E'}{abs(west_deg):02.0f}"
