"""Printed names of bound variables are the author's, whatever the process did before."""

import runpy
import subprocess
import sys

from derive.index_names import names_beside
from derive.language import Integral, Range, Sum, define, families, positives, variable
from derive.printing import Page, text

_PRINT = """
from derive.language import Range, Sum, families, variable
from derive.lee import marginals
from derive.printing import Page
terms = [marginals.m_2, Sum(Range(1, variable("k")), families("x")[0])]
page = Page(terms)
print(*terms, *page.definitions(*terms), sep="\\n")
"""
_POLLUTE = """
import runpy
import derive.minsun.marginal
from derive.lee import marginals, model
from derive.parsing import parse_identity
str(parse_identity("Sum(x[h], (h, 1, k)) = Sum(gamma[l]^2/n[l], (l, 1, k))").page())
str(runpy.run_path("other.py")["again"])
"""
_OTHER = """
from derive.language import *
from derive.lee import marginals
from derive.kernel.definitions import unfolded
outer = unfolded(marginals.m_2)
again = define("again", "A", lambda: Integral(outer.args[0], lambda omega: outer.args[1][omega]))()
total = Sum(Range(1, variable("k")), lambda h: families("x")[0][h])
"""


def test_names_do_not_depend_on_what_ran_before(tmp_path):
    (tmp_path / "other.py").write_text(_OTHER)

    def printed(code):
        command = [sys.executable, "-X", "utf8", "-c", code]
        return subprocess.run(command, capture_output=True, check=True, encoding="utf-8", cwd=tmp_path).stdout

    clean = printed(_PRINT)
    assert "dθ dθ₁ dσ²" in clean and "Σ_{j=1}^k xⱼ" in clean
    assert printed(_POLLUTE + _PRINT) == clean


def test_a_page_is_handed_the_names_of_a_claims_file(tmp_path):
    path = tmp_path / "claims.py"
    path.write_text(
        "from derive.language import *\nt = Integral(positives, lambda tau: exp(-3 * tau))\ndef script(p): pass"
    )
    written = runpy.run_path(str(path))
    t = written["t"]
    assert Page([t], names=[names_beside(written["script"])]).write(t) == "∫₀^∞ exp(−3 τ) dτ"
    assert text(t) == "∫₀^∞ exp(−3 x) dx"


def test_a_variable_is_named_after_the_index_for_which_it_is_passed():
    prior, (x,) = define("prior", "p(#1)", lambda beta: 1 / beta), families("x")
    assert text(Integral(positives, lambda anything: prior(anything))) == "∫₀^∞ p(β) dβ"
    assert text(Sum(Range(1, variable("k")), lambda h: x[h])) == "Σ_{j=1}^k xⱼ"
