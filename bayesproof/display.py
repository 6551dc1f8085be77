"""One way to show a result: as plain text in a terminal, and as HTML in a notebook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from rich.cells import cell_len


@dataclass(frozen=True)
class Table:
    """Cells that are already formatted. The first `text_columns` align left, and the rest right.

    >>> print(Table("Groups", ("level", "n"), [("ctrl", "10"), ("a", "5")]).text())
    Groups
      level   n
      ctrl   10
      a       5
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1

    def text(self) -> str:
        rows = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]

        def padded(index: int, cell: str) -> str:
            padding = " " * (widths[index] - cell_len(cell))
            return cell + padding if index < self.text_columns else padding + cell

        lines = ["".join(f"  {padded(*entry)}" for entry in enumerate(row)).rstrip() for row in rows]
        return "\n".join([printable(self.title), *lines] if self.title else lines)

    def html(self) -> str:
        def line(tag: str, row: Sequence[str]) -> str:
            sides = ("left" if index < self.text_columns else "right" for index in range(len(row)))
            cells = (
                f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>'
                for side, cell in zip(sides, row, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(line("td", row) for row in self.rows)
        title = f"<p><b>{escape(self.title)}</b></p>" if self.title else ""
        return f"{title}<table><thead>{line('th', self.header)}</thead><tbody>{body}</tbody></table>"


class Displayed:
    """A result that lists its paragraphs and tables in `blocks`, and so prints well and shows well in a notebook.

    A command shows it with `print(result)`, which never wraps or cuts a number. A dataclass needs `repr=False`.
    """

    def blocks(self) -> Iterable[str | Table]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(block.text() if isinstance(block, Table) else printable(block) for block in self.blocks())

    def _repr_html_(self) -> str:
        parts = (block.html() if isinstance(block, Table) else _paragraph(block) for block in self.blocks())
        # These classes keep MathJax from reading a user's dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _paragraph(text: str) -> str:
    style = ' style="white-space:pre-wrap"' if "\n" in text else ""  # or its lines would run together
    return f"<p{style}>{escape(text)}</p>"


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that none acts on the terminal."""
    if text.isprintable():
        return text
    return "".join(sign if sign.isprintable() or sign == "\n" else ascii(sign)[1:-1] for sign in text)
