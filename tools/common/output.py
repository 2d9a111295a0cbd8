"""Tables, JSON and progress bars. Figures go to stdout, and all else to stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1
) -> None:
    """Print a table. Columns after the first `text_columns` hold figures, set to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, header in enumerate(headers):
        table.add_column(
            header, justify="left" if place < text_columns else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(f"{cell:,}" if type(cell) is int else str(cell) for cell in row))
    # Users' names are not markup. A file or pipe has no width to fold lines to.
    width = None if sys.stdout.isatty() else 1000
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def print_json(figures: object) -> None:
    """Print figures as JSON. Dataclasses and paths may be among them."""
    print(msgspec.json.format(msgspec.json.encode(figures, enc_hook=str).decode()))


@contextmanager
def progress_bar(
    title: str, total: int | None, done: int = 0, relative: bool = True
) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the further steps done, or, if not `relative`, their total."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total, completed=done)
        yield (
            lambda steps: (
                bar.advance(task, steps) if relative else bar.update(task, completed=steps)
            )
        )
