"""Taking a term apart as it is written, without multiplying anything out."""

from derive.kernel.terms import Term, make


def factors_of(t: Term) -> list[Term]:
    return [factor for part in t.args for factor in factors_of(part)] if t.op == "mul" else [t]


def summands_in(t: Term, x: Term) -> list[Term]:
    """`t` as a sum, if it is one up to a factor that is free of x."""
    varying = [part for part in t.args if x in part.free]
    if t.op == "add" and varying:
        return [summand for part in t.args for summand in summands_in(part, x)]
    if t.op == "mul" and len(varying) == 1:
        constants = [part for part in t.args if x not in part.free]
        return [make("mul", *constants, summand) for summand in summands_in(varying[0], x)]
    return [t]
