"""The search for counterexamples. It reads terms, and knows nothing of the kernel's algebra, logic or rules.

>>> from derive.language import Eq, sqrt, variable
>>> x = variable("x")
>>> print(search(Eq(sqrt(x**2), x)))
At x = -1: the sides differ (1 against -1).
"""

from proofs_check.search.effort import QUICK, SCAN, THOROUGH, Effort
from proofs_check.search.searching import Findings, search
from proofs_check.search.witness import Witness, replay

__all__ = ["QUICK", "SCAN", "THOROUGH", "Effort", "Findings", "Witness", "replay", "search"]
