"""Writes tables as Markdown, CSV, LaTeX and plain text. No cell can become markup or a formula."""

import csv
import io
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from text2opt.errors import InputError


class Share(float):
    """A fraction, which is written as a percentage everywhere but in CSV."""


class Figures(NamedTuple):
    """Numbers that are already written out, such as "75.0 ± 1.2"."""

    text: str
    is_bold: bool = False


Cell = str | int | float | Figures | None


class Table(NamedTuple):
    """A table of a report. `name` is for its file, and `title` for its heading."""

    name: str
    title: str
    header: Sequence[str]
    rows: list[Sequence[Cell]]
    note: str = ""
    has_footer: bool = False
    """The last row stands apart from the others."""


_FORMATS = {"md": "markdown", "tex": "latex"} | {n: n for n in ("markdown", "csv", "latex")}
_ROWS_ON_A_PAGE, _MOST_COLUMNS_UNSTACKED = 36, 6

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$@:#]|(?<=www)\.")
_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # After the end of a row, a bracket or a star would be read as an option.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "±": r"$\pm$",
        "†": r"$^\dagger$",
    }
)


def format_names(texts: str | Iterable[str]) -> set[str]:
    """The formats that `texts` name, each of which may list several with commas."""
    listed = [texts] if isinstance(texts, str) else texts
    names = {name.strip().lower() for text in listed for name in text.split(",")}
    if unknown := names - _FORMATS.keys():
        raise InputError(
            f"There is no table format {min(unknown)!r}; choose markdown, csv or latex."
        )
    return {_FORMATS[name] for name in names}


def markdown_text(cell: Cell) -> str:
    """A cell as one line of Markdown, with every special character escaped."""
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _shown(cell))


def markdown(tables: Sequence[Table]) -> str:
    """The tables as Markdown, each under its title."""

    def line(cells: Sequence[Cell]) -> str:
        texts = (f"**{markdown_text(c)}**" if _is_bold(c) else markdown_text(c) for c in cells)
        return f"| {' | '.join(texts)} |\n"

    return "\n".join(
        f"## {table.title}\n\n{line(table.header)}"
        + f"|{'|'.join(' ---: ' if right else ' --- ' for right in _numeric(table))}|\n"
        + "".join(map(line, table.rows))
        + f"\n{markdown_text(table.note)}\n" * bool(table.note)
        for table in tables
    )


def latex(tables: Sequence[Table]) -> str:
    """The tables as LaTeX, for the booktabs package. A long one is continued on further pages."""
    parts = [r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit."]
    for table in tables:
        for start in range(0, len(table.rows), _ROWS_ON_A_PAGE):
            parts.append(_latex_float(table, start))
            # LaTeX can hold only so many floats that it has not yet placed.
            parts += [r"\clearpage"] * (start > 0)
    return "\n\n".join(parts) + "\n"


def _latex_float(table: Table, start: int) -> str:
    def line(cells: Sequence[Cell]) -> str:
        texts = ((_shown(cell).translate(_LATEX), _is_bold(cell)) for cell in cells)
        return " & ".join(rf"\textbf{{{t}}}" if is_bold else t for t, is_bold in texts) + r" \\"

    def stacked(heading: str) -> str:
        parts = re.split(r" |(?=@)", _one_line(heading), maxsplit=1)
        return r"\shortstack[r]{" + r"\\".join(part.translate(_LATEX) for part in parts) + "}"

    header = line(table.header)
    if len(table.header) > _MOST_COLUMNS_UNSTACKED:
        header = " & ".join(map(stacked, table.header)) + r" \\"
    end = start + _ROWS_ON_A_PAGE
    body = list(map(line, table.rows[start:end]))
    if table.has_footer and end >= len(table.rows):
        body.insert(-1, r"\midrule")
    caption = table.title + ", continued" * (start > 0) + f". {table.note}" * bool(table.note)
    alignment = "".join("r" if right else "l" for right in _numeric(table))
    lines = [
        *(r"\begin{table}", r"\centering", rf"\caption{{{_one_line(caption).translate(_LATEX)}}}"),
        r"\smallskip\setlength{\tabcolsep}{4pt}",
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        *(rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule"),
        *(*body, r"\bottomrule", r"\end{tabular}}", r"\end{table}"),
    ]
    return "\n".join(lines)


def plain(table: Table) -> str:
    """A table in aligned columns, for a terminal. A star stands for bold."""
    cells = [["*" * _is_bold(c) + _shown(c) for c in row] for row in (table.header, *table.rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = (
        "  ".join([label.ljust(first), *map(str.rjust, rest, widths)]).rstrip()
        for label, *rest in cells
    )
    return "\n".join([table.title, *lines, *textwrap.wrap(table.note, 100)])


def comma_separated(table: Table) -> str:
    """A table as CSV. Text that a spreadsheet would take for a formula gets an apostrophe."""
    file = io.StringIO()
    # Quoted, so that a spreadsheet which splits at semicolons finds no new cell in a text.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_inert, row) for row in (table.header, *table.rows))
    return file.getvalue()


def _inert(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    text = _one_line(cell)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _one_line(text: str) -> str:
    printable = text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
    return printable.strip()


def _shown(cell: Cell) -> str:
    ways: dict[type, Callable[..., str]] = {
        Share: "{:.1%}".format,
        int: "{:,}".format,
        float: "{:.3g}".format,
        Figures: lambda figures: figures.text,
    }
    return "" if cell is None else ways.get(type(cell), _one_line)(cell)


def _is_bold(cell: Cell) -> bool:
    return isinstance(cell, Figures) and cell.is_bold


def _numeric(table: Table) -> list[bool]:
    return [not any(isinstance(c, str) for c in cells) for cells in zip(*table.rows, strict=True)]
