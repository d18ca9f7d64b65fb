"""Progress, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total). A terminal gets a bar; a log gets a line now and then."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    # Without a refreshing thread, because worker processes may be forked meanwhile.
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, auto_refresh=False, transient=True)
    task, shown = bar.add_task(title, total=None), -float("inf")

    def show(done: int, total: int) -> None:
        nonlocal shown
        if monotonic() - shown > (0.1 if console.is_terminal else 10) or done == total:
            shown = monotonic()
            bar.update(task, completed=done, total=total, refresh=True)
            if not console.is_terminal:
                console.print(f"{title}: {done:,} of {total:,}")

    if console.is_terminal:
        bar.start()
    try:
        yield show
    finally:
        if console.is_terminal:
            bar.stop()
