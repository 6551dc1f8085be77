"""A term as text that `parse_expression` reads."""

from derive.kernel.terms import Term
from derive.vocabulary import record_of


def typed(t: Term) -> str:
    """For a number with no sum, product or integral in it.

    >>> from derive.parsing import parse_expression
    >>> typed(parse_expression("(a - 1) * g[1]^(-1/2) / Gamma(2*b)"))
    '(a - 1)*g[1]**(-1/2)/Gamma(2*b)'
    """
    match t.op:
        case "num":
            return str(t.data)
        case "var":
            return str(t.data.name)
        case "pi":
            return "pi"
        case "apply":
            return f"{typed(t.args[0])}[{typed(t.args[1])}]"
        case "add":
            return " + ".join(map(typed, t.args)).replace("+ -", "- ") or "0"
        case "mul":
            return ("1" + "".join(map(_factor, t.args))).removeprefix("1*")
        case "pow":
            return "**".join(_enclosed(part, "add", "mul", "pow") for part in t.args)
        case "euler":
            return "EulerGamma"
    if not (record := record_of(t)) or not record.names:
        raise ValueError(f"{t} cannot be written as typed text")
    return f"{record.names[0]}({', '.join(map(typed, t.args))})"


def _factor(t: Term) -> str:
    if t.op == "pow" and t.args[1].data == -1:
        return "/" + _enclosed(t.args[0], "add", "mul", "pow")
    return "*" + _enclosed(t, "add")


def _enclosed(t: Term, *looser: str) -> str:
    compound = t.op in looser or (t.op == "num" and (t.data < 0 or t.data.denominator > 1))
    return f"({typed(t)})" if compound else typed(t)
