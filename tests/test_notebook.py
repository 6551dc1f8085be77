"""The example notebook runs, and the outputs that are stored in it are current."""

import ast
import json
import re
from pathlib import Path

NOTEBOOK = Path(__file__).parents[1] / "examples" / "tour.ipynb"


def run_cell(source, namespace):
    """The value of the last line, if it is an expression."""
    module = ast.parse(source)
    last = module.body.pop().value if isinstance(module.body[-1], ast.Expr) else ast.Constant(None)
    exec(compile(module, NOTEBOOK.name, "exec"), namespace)
    return eval(ast.unparse(last), namespace)


def words(text):
    """All but the one-digit estimates of error, which may differ between machines."""
    return re.sub(r"(?<![.\d])\de-\d+", "", text).split()


def test_the_notebook_shows_what_it_computes(monkeypatch):
    monkeypatch.chdir(NOTEBOOK.parent)
    monkeypatch.setenv("COLUMNS", "120")
    cells = [cell for cell in json.loads(NOTEBOOK.read_bytes())["cells"] if cell["cell_type"] == "code"]
    namespace = {}
    for cell in cells:
        result = run_cell("".join(cell["source"]), namespace)
        assert len(cell["outputs"]) == (result is not None)
        for stored in (output["data"] for output in cell["outputs"]):
            assert words(repr(result)) == words("".join(stored["text/plain"]))
            if "text/html" in stored:
                assert words(result._repr_html_()) == words("".join(stored["text/html"]))
            if "image/png" in stored:
                assert result._repr_png_().startswith(b"\x89PNG")
    assert "result" in namespace
