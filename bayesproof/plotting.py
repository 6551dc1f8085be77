"""What all plots share: one style, users' text kept as text, and saving as PNG, SVG or PDF."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from bayesproof.errors import BadInput
from bayesproof.saving import replacing

# Okabe and Ito's colours, which readers with any common colour blindness tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#777777"

_FORMATS = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}  # undated, so a plot is repeatable
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 10,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 160,
    "svg.hashsalt": "bayesproof",
    "text.parse_math": True,
    "text.usetex": False,
}


class Plot(Figure):
    """A matplotlib figure that needs no pyplot, shows in a notebook, and is saved whole or not at all."""

    def save(self, path: str | Path) -> None:
        """Write a PNG, SVG or PDF file, as the name's ending says."""
        kind = plot_format(path)
        with replacing(path) as draft:
            draft.write_bytes(self._rendered(kind))

    def _repr_png_(self) -> bytes:
        return self._rendered("png")

    def _rendered(self, kind: str) -> bytes:
        picture = io.BytesIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            self.savefig(picture, format=kind, metadata=_FORMATS[kind])
        return picture.getvalue()


@contextmanager
def drawing(width: float = 6.4, height: float = 4.0) -> Iterator[Plot]:
    """Yield an empty figure, of a size in inches, to draw on in the shared style.

    >>> with drawing() as figure:
    ...     _ = figure.subplots().set_title(plain("US$ and A$"))
    """
    with matplotlib.rc_context(_STYLE):
        yield Plot(figsize=(width, height), layout="constrained")


def plain(text: str) -> str:
    """A user's text as a label: dollar signs start no formula, and a leading underscore hides no legend entry."""
    shown = "".join(sign if sign.isprintable() else " " for sign in text).replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown


def plot_format(path: str | Path) -> str:
    """The format that a file's name asks for. Call it before long work, to refuse a wrong name at once."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise BadInput(f"cannot write {path}: a plot's name must end in .png, .svg or .pdf")
    return kind
