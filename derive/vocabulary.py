"""The one record of each function in the notation: how it is typed, how it is printed, and what SymPy calls it.

>>> FUNCTIONS["gamma"].latex, FUNCTIONS["gamma"].names
('\\\\Gamma(#1)', ('Gamma', 'gamma'))
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from derive import functions as defined
from derive.functions import binomial
from derive.kernel import notation as say
from derive.kernel import operations
from derive.kernel.definitions import Definition
from derive.kernel.terms import Refused, Term, make, term


@dataclass(frozen=True)
class Notation:
    meaning: str | Definition  # an operation of the kernel, or a definition
    names: tuple[str, ...]  # as typed; the first is the usual one
    latex: str  # with #1, #2, ... for the arguments; plain text is made from it
    sympy: str  # the function of SymPy that has the same arguments and values, if there is one

    @property
    def arity(self) -> int:
        return len(operations.FUNCTIONS[self.meaning] if isinstance(self.meaning, str) else self.meaning.indices)

    @property
    def is_symbol(self) -> bool:
        """Whether it is printed as a capital letter, as Γ is: its square is then Γ(x)², with no more brackets."""
        return re.match(r"(\\mathrm\{|\\)?[A-Z]", self.latex) is not None

    def __call__(self, *arguments: Term) -> Term:
        return make(self.meaning, *arguments) if isinstance(self.meaning, str) else self.meaning(*arguments)


def _operation(op: str, names: str, latex: str, sympy: str = "") -> Notation:
    return Notation(op, tuple(names.split()), latex, sympy)


def _definition(definition: Definition, sympy: str = "", also: str = "") -> Notation:
    names = dict.fromkeys([definition.name, *sympy.split(), *also.split()])
    return Notation(definition, tuple(names), definition.latex, sympy)


_RECORDS = (
    _operation("exp", "exp", r"\exp(#1)", "exp"),
    _operation("log", "log ln", r"\log(#1)", "log"),
    _operation("abs", "Abs abs", "|#1|", "Abs"),
    _operation("sin", "sin", r"\sin(#1)", "sin"),
    _operation("cos", "cos", r"\cos(#1)", "cos"),
    _operation("asin", "asin arcsin", r"\arcsin(#1)", "asin"),
    _operation("atan", "atan arctan", r"\arctan(#1)", "atan"),
    _operation("gamma", "Gamma gamma", r"\Gamma(#1)", "gamma"),
    _operation("polygamma", "polygamma", r"\psi^{(#1)}(#2)", "polygamma"),
    _operation("erf", "erf", r"\operatorname{erf}(#1)", "erf"),
    _operation("lowergamma", "lowergamma", r"\gamma(#1, #2)", "lowergamma"),
    _operation("betainc", "betainc", r"\mathrm{B}(#3; #1, #2)"),
    _operation("hyp1f1", "hyp1f1", "{}_{1}F_{1}(#1; #2; #3)"),
    _operation("hyp2f1", "hyp2f1", "{}_{2}F_{1}(#1, #2; #3; #4)"),
    _operation("besselk", "besselk", "K_{#1}(#2)", "besselk"),
    *(
        _definition(getattr(defined, name), name)
        for name in (
            *("tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "sech", "asinh", "acosh", "atanh", "acot"),
            *("Min", "Max", "sign", "Heaviside", "floor", "ceiling", "digamma", "trigamma", "harmonic", "multigamma"),
            *("uppergamma", "erfc", "expint", "zeta", "besseli"),
        )
    ),
    _definition(defined.acos, "acos", "arccos"),
    _definition(defined.Beta, "beta"),
    _definition(defined.rising, "RisingFactorial", "rf"),
    _definition(binomial, "binomial"),
    *map(_definition, (defined.Phi, defined.logit, defined.expit, defined.betainc_regularized)),
    Notation(defined.gamma_tail, (), defined.gamma_tail.latex, "uppergamma"),
)
FUNCTIONS = {record.meaning: record for record in _RECORDS}


def record_of(t: Term) -> Notation | None:
    """The function that `t` applies, if it applies one."""
    return FUNCTIONS.get(t.data if t.op == "call" else t.op)


def _between(incomplete: Callable[..., Term]) -> Callable[..., Term]:
    """SymPy's incomplete beta functions take both limits."""
    return lambda a, b, low, high: (
        incomplete(a, b, high) if low is term(0) else incomplete(a, b, high) - incomplete(a, b, low)
    )


# What can be typed, by name and number of arguments. These further spellings are written out at once.
SPELLINGS: dict[tuple[str, int], Callable[..., Term]] = {
    **{(name, record.arity): record for record in _RECORDS for name in record.names},
    ("sqrt", 1): say.sqrt,
    ("cbrt", 1): lambda x: x ** Fraction(1, 3),
    ("root", 2): lambda x, n: x ** (1 / n),
    ("Pow", 2): Term.__pow__,
    ("Rational", 2): lambda a, b: term(a.data / b.data) if a.op == b.op == "num" and b.data else a / b,
    ("log", 2): lambda x, base: say.log(x) / say.log(base),
    ("log2", 1): lambda x: say.log(x) / say.log(2),
    ("log10", 1): lambda x: say.log(x) / say.log(10),
    ("factorial", 1): lambda n: say.Gamma(n + 1),
    ("loggamma", 1): lambda x: say.log(say.Gamma(x)),
    ("FallingFactorial", 2): lambda x, k: defined.rising(x - k + 1, k),
    ("ff", 2): lambda x, k: defined.rising(x - k + 1, k),
    ("harmonic", 2): defined.generalised_harmonic,
    ("E1", 1): lambda x: defined.expint(1, x),
    ("KroneckerDelta", 2): lambda i, j: say.Indicator(say.Eq(i, j)),
    ("betainc", 4): _between(say.betainc),
    ("betainc_regularized", 4): _between(defined.betainc_regularized),
}
_OF_SEVERAL = {"Min": defined.Min, "min": defined.Min, "Max": defined.Max, "max": defined.Max}
NAMES = frozenset({name for name, _ in SPELLINGS} | set(_OF_SEVERAL))
_COUNTS = {("harmonic", 2): 0, ("multigamma", 2): 1}  # the argument that counts terms or factors


def applied(name: str, arguments: Sequence[Term], holds: Callable[[Term], bool]) -> Term:
    """The function that is typed as `name`, at some numbers. `holds` says what is known of them."""
    if name in _OF_SEVERAL and arguments:
        return reduce(_OF_SEVERAL[name], arguments)
    if (name, len(arguments)) not in SPELLINGS:
        counts = sorted(count for known, count in SPELLINGS if known == name)
        raise Refused(f"{name} takes {' or '.join(map(str, counts or [2]))} argument{'s' * (counts != [1])}")
    if name == "uppergamma" and not holds(arguments[0] > 0):
        return defined.gamma_tail(*arguments)
    if name == "besseli" and not holds(arguments[0] > -1):  # at order −n the series has poles of Γ, and the value at n
        order, x = arguments
        if holds(say.Integer(order)):
            return defined.besseli(say.Abs(order), x)
        return defined.besseli(say.Cases(order > -1, order, say.Cases(say.Integer(order), -order, order)), x)
    value = SPELLINGS[name, len(arguments)](*arguments)
    count = _COUNTS.get((name, len(arguments)))
    if count is not None and not holds(arguments[count] >= 0):  # below 0 it is no empty sum or product
        return say.Cases(arguments[count] >= 0, value, defined.undefined)
    return value


def hypergeometric(upper: Sequence[Term], lower: Sequence[Term], z: Term) -> Term:
    """What SymPy writes as `hyper(upper, lower, z)`."""
    match len(upper), len(lower):
        case 0, 0:
            return say.exp(z)
        case 1, 0:
            return (1 - z) ** -upper[0]
        case 1, 1:
            return say.hyp1f1(*upper, *lower, z)
        case 2, 1 if z is not term(1):  # at 1 it is the sum of its series
            return say.hyp2f1(*upper, *lower, z)
    if len(upper) + len(lower) > 8:
        raise Refused("hyper takes at most 8 parameters")
    return defined.hypergeometric_series(len(upper), len(lower))(*upper, *lower, z)
