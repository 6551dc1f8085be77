"""A normal form of the kernel's algebra, put back as a person would write it."""

from functools import reduce

from derive.kernel.terms import Term, make, term, transform


def readable(leftover: Term) -> Term:
    """The same number or matrix, with powers in place of exp and log.

    >>> from derive.language import Abs, exp, half, log, variables
    >>> a, k = variables("a k")
    >>> readable(exp(k * log(Abs(2)) + half * log(a) + a))
    2^k √a exp(a)
    """
    return transform(leftover, _plainer)


def _plainer(t: Term) -> Term:
    match t.op, t.args:
        case "abs", [x] if x.op == "pi" or (x.op == "num" and x.data > 0):
            return x
        case "scale", [number, matrix] if number is term(1):
            return matrix
        case "add", [first, *_] if _is_negative(first):
            return make("add", *sorted(t.args, key=_is_negative))
        case "exp", [exponent]:
            parts = _flat("add", exponent)
            powers = [power for power in map(_power, parts) if power is not None]
            rest = [part for part in parts if _power(part) is None]
            return make("mul", *powers, *([make("exp", make("add", *rest))] if rest else [])) if powers else t
    return t


def _flat(op: str, t: Term) -> list[Term]:
    return [part for arg in t.args for part in _flat(op, arg)] if t.op == op else [t]


def _is_negative(t: Term) -> bool:
    return any(factor.op == "num" and factor.data < 0 for factor in _flat("mul", t)[:1])


def _power(exponent: Term) -> Term | None:
    """exp(c log x) as x^c, and exp(c Σ log xⱼ) as (∏ xⱼ)^c."""
    factors = _flat("mul", exponent)
    for place, factor in enumerate(factors):
        if factor.op == "log":
            base = factor.args[0]
        elif factor.op == "sum" and (summand := factor.args[1].args[0]).op == "log":
            base = make("prod", factor.args[0], make("lambda", summand.args[0]))
        else:
            continue
        others = factors[:place] + factors[place + 1 :]
        return base ** reduce(Term.__mul__, others) if others else base
    return None
