import pytest

from bayesproof.display import Displayed, Table
from bayesproof.errors import BadInput
from bayesproof.plotting import drawing, plain

HOSTILE = "<script>$\\frac$ [bold]\x1b[31m"


class Result(Displayed):
    def blocks(self):
        return [HOSTILE, Table(HOSTILE, ("name", "value"), [(HOSTILE, "1." + "2" * 500), ("范", "3")])]


def test_users_text_stays_text():
    assert "<script>" not in Result()._repr_html_()
    assert Result()._repr_html_().count("&lt;script&gt;") == 3
    assert "\x1b" not in str(Result())
    assert "[bold]" in str(Result())


def test_long_numbers_are_never_cut():
    assert "1." + "2" * 500 in str(Result())


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")])
def test_plots_are_saved_with_any_label(tmp_path, kind, start):
    with drawing(2, 2) as figure:
        figure.suptitle(plain(HOSTILE + "范"))
    figure.save(tmp_path / f"plot.{kind}")
    assert (tmp_path / f"plot.{kind}").read_bytes().startswith(start)


def test_an_unknown_plot_format_writes_nothing(tmp_path):
    with drawing() as figure, pytest.raises(BadInput, match=r"\.png, \.svg or \.pdf"):
        figure.save(tmp_path / "plot.doc")
    assert not list(tmp_path.iterdir())


def test_a_notebook_keeps_the_lines_of_a_paragraph():
    class Lines(Displayed):
        def blocks(self):
            return ["Prior: rouder\nOdds: uniform"]

    assert '<p style="white-space:pre-wrap">Prior: rouder\nOdds' in Lines()._repr_html_()
