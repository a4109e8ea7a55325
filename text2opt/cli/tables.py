"""The file that `generate` and `ruler generate` write."""

from collections.abc import Callable
from pathlib import Path

from text2opt.cli.display import progress
from text2opt.errors import InputError
from text2opt.files.table_writer import Rows


def save_table(save: Callable[[Rows, Path], None], rows: Rows, total: int, output: Path) -> None:
    """Write the rows with `save`, and show a progress bar."""

    def counted() -> Rows:
        for row in rows:
            advance()
            yield row

    try:
        with progress(total, 0, "Generating") as advance:
            save(counted(), output)
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from error
