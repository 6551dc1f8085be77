"""The rules: textbook facts, as data. Each holds for all values of its variables that meet its hypotheses.

None is a result of either paper. `docs/trust/rules.md` prints them, and the tests evaluate each one directly.
"""

from types import MappingProxyType

from derive.kernel.rules import (
    algebra,
    derivatives,
    divergence,
    functions,
    inequalities,
    integrals,
    limits,
    logic,
    matrices,
    series,
    signs,
    special,
    sums,
)
from derive.kernel.rules.algebra import *
from derive.kernel.rules.derivatives import *
from derive.kernel.rules.divergence import *
from derive.kernel.rules.functions import *
from derive.kernel.rules.inequalities import *
from derive.kernel.rules.integrals import *
from derive.kernel.rules.limits import *
from derive.kernel.rules.logic import *
from derive.kernel.rules.matrices import *
from derive.kernel.rules.rule import Rule as Rule
from derive.kernel.rules.series import *
from derive.kernel.rules.signs import *
from derive.kernel.rules.special import *
from derive.kernel.rules.sums import *

_MODULES = (
    logic,
    signs,
    algebra,
    sums,
    functions,
    special,
    inequalities,
    limits,
    derivatives,
    divergence,
    integrals,
    series,
    matrices,
)
TOPICS = MappingProxyType({m: tuple(r for r in vars(m).values() if isinstance(r, Rule)) for m in _MODULES})
RULES = MappingProxyType({r.name: r for topic in TOPICS.values() for r in topic})
