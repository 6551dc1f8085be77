"""The one record of each real function: its domain, its values in Arb, its derivative, its sign and its asymptotics.

The arguments are in the kernel's order, with parameters first and x last. Section numbers are those of the DLMF.
"""

from proofs_check.evaluation.functions import elementary, gammas, hypergeometric
from proofs_check.evaluation.functions.gammas import gamma, polygamma
from proofs_check.evaluation.functions.records import FUNCTIONS, NONNEGATIVE, POSITIVE, apply

FUNCTIONS |= elementary.RECORDS | gammas.RECORDS | hypergeometric.RECORDS
INTERNAL = frozenset({"rate", "step", "loggamma"})  # these are only in graphs, and are no operations of a term

__all__ = ["FUNCTIONS", "INTERNAL", "NONNEGATIVE", "POSITIVE", "apply", "gamma", "polygamma"]
