"""A text file as a frame of text: its separator, its quotes, and what it shows of its decimal mark."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import pandas as pd

from bayesproof.arguments import option
from bayesproof.errors import BadInput
from bayesproof.files.anova import printed_table
from bayesproof.files.cells import MISSING_NUMBER, NUMBER
from bayesproof.files.headers import HEAD, below_header

_ENCODINGS = ("utf", "cp1252", "windows-1252", "ascii")  # any other would be a guess
_BINARY = re.compile(r"[\x01-\x08]")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_DECIMAL_POINT = re.compile(r"[-+]?(0?\.\d+|\d{4,}\.\d+|\d+\.(\d\d?|\d{4,}))")  # which cannot mark thousands

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # or it prints a line of its own


def read_text(content: bytes, encoding: str | None) -> pd.DataFrame:
    """The table in a file of separated values."""
    text = _decoded(content, encoding).removeprefix("\ufeff").replace("\0", "") if content else ""
    if not text.strip():
        raise BadInput("it is empty")
    if "```" in text or "|" in text[:1000]:  # the fence and the rule of a table that was copied from Markdown
        text = re.sub(r"(?m)^(```\w*|\|( *:?--+:? *\|)+)(?=\r?$)", "", text)
    lines = text[:1_000_000].splitlines()[:HEAD]
    if (printed := printed_table(lines)) is not None:
        return printed

    separator = _separator(lines)
    if separator == " ":
        text = re.sub(r"(?m)^ +| +(?=\r?$)", "", text.replace("\t", " "))
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        widths = [len(row) for row in islice(rows, HEAD)]
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(max(widths)),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (pd.errors.ParserError, csv.Error) as error:
        cause = str(error).split(": ")[-1].strip()
        raise BadInput(f"its rows are uneven or a quote is left open ({cause})") from None
    if '"' in text and max(text.count("\n"), text.count("\r")) + (text[-1] not in "\r\n") > len(grid):
        _refuse_hidden_rows(grid, separator, Counter(filter(None, widths)).most_common(1)[0][0])

    frame = below_header(grid, widths, separator)
    sample = list(frame.head(HEAD).to_numpy().flat)
    frame.attrs["decimal commas"] = separator == ";" and any(map(_DECIMAL_COMMA.fullmatch, sample))
    # Semicolons are the separator where 1.034 is a thousand and thirty-four.
    frame.attrs["doubtful points"] = separator == ";" and not any(map(_DECIMAL_POINT.fullmatch, sample))
    return frame


def _decoded(content: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            return content.decode(encoding)
        except LookupError:
            raise BadInput(f"there is no encoding {encoding!r}; some are cp1251, gbk and shift_jis") from None
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise BadInput(f"line {line} is not in the encoding {encoding}") from None
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if len(_BINARY.findall(text[:1_000_000])) > min(len(text), 1_000_000) / 200:
        raise BadInput("it is not a CSV, TSV or xlsx file, and its name shows no other format; save it as one")
    if decoded.contains_replacement_characters or not str(decoded.original_encoding).startswith(_ENCODINGS):
        raise BadInput(
            "it is not in Unicode or Windows-1252; name its encoding, as in "
            + option("--encoding shift_jis", "encoding='shift_jis'")
        )
    return text


def _separator(lines: Sequence[str]) -> str:
    """The sign that splits the most lines into the same number of cells. Spaces are the last resort."""
    lines = [line.strip(" ") for line in lines if line.strip() and not line.startswith("#")]
    if all(NUMBER.fullmatch(line) or line in MISSING_NUMBER for line in lines[1:]) and "," not in "".join(lines[:1]):
        return "\t"  # one column, in which a comma is a decimal mark

    def regularity(separator: str) -> int:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    counts = {separator: regularity(separator) for separator in "\t;,| "}
    best = max("\t;,|", key=counts.__getitem__)
    if best == "," and counts[" "] > counts[","] and not re.search(r"\D,|,\D", "\n".join(lines)):
        return " "  # and the commas are decimal marks
    return " " if counts[" "] > max(2 * counts[best], len(lines) / 3) else best


def _refuse_hidden_rows(grid: pd.DataFrame, separator: str, width: int) -> None:
    """Two stray quotes, such as inch or ditto marks, make one cell of all the rows between them."""
    for position, (_, column) in enumerate(grid.items()):
        for row, cell in enumerate(column, 1):
            if "\n" not in cell and "\r" not in cell:
                continue
            lines = [line.split(separator) for line in re.split(r"\r\n?|\n", cell)]
            full = [width - position, *[width] * (len(lines) - 2), position + 1]  # if each line were a row
            fitting = [line for line, count in zip(lines, full, strict=True) if len(line) == count >= min(2, width)]
            if any(NUMBER.fullmatch(part) for line in fitting for part in line):
                raise BadInput(
                    f"a quote that opens in row {row} closes only in row {row + len(lines) - 1}, "
                    "which makes one cell of those rows; remove the stray quotes"
                )
