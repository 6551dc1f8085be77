"""How integrals, series, limits and derivatives are written."""

from __future__ import annotations

from contextlib import suppress
from itertools import groupby

from derive import functions
from derive.kernel.notation import Lambda, reals
from derive.kernel.terms import Refused, Term, make, subterms, transform
from derive.printing.formulas import Writer
from derive.printing.pieces import Level, Piece

_SIDES = {"toward": "", "from_above": "+", "from_below": "−"}
_LIMITS = {functions.tends_to_infinity: "upward", functions.tends_to_minus_infinity: "downward"}


class CalculusWriter(Writer):
    OPERATIONS = Writer.OPERATIONS | {"integral", "limit", "derivative", "eventually", *_SIDES, "upward", "downward"}

    def piece(self, t: Term) -> Piece:
        args = t.args
        match t.op:
            case "integral":
                return self._integral(*args)
            case "limit":
                with self.element(*args) as x:
                    sign = self.style.scripts(self.style("limit"), self._tending(x, args[0], small=True))
                    return Piece(f"{sign} {self.at(args[1][x], Level.QUOTIENT)}", Level.PRODUCT, open=True)
            case "eventually":
                with self.element(*args) as x:
                    body = self.at(args[1][x], Level.IMPLICATION) + self.style.words(" eventually as ")
                    return Piece(body + self._tending(x, args[0]), Level.QUANTIFIED)
            case "derivative":
                return self._derivative(t)
            case "toward" | "from_above" | "from_below" | "upward" | "downward":
                return Piece(self._approached(t), Level.SUM)
            case "call" if t.data is functions.oriented_integral:
                return self._integral(make("between", *args[:2]), _family(args[2]))
            case "add" if functions.is_joint_integral(t):
                return self.piece(args[0])
            case "call" if t.data in _LIMITS:
                return self._is_infinite(make("limit", args[0], _family(args[1])), make(_LIMITS[t.data]))
            case "call" if t.data is functions.infinite_integral:
                return self._is_infinite(make("integral", args[0], _family(args[1])), make("upward"))
        return super().piece(t)

    def _is_infinite(self, t: Term, infinity: Term) -> Piece:
        return Piece(f"{self.at(t)} = {self._approached(infinity)}", Level.RELATION)

    def _integral(self, region: Term, integrand: Term) -> Piece:
        style, infinity = self.style, self.style("infinity")
        ends, minus_infinity = [self.small(end) for end in region.args], style("negative", infinity)
        limits = {
            "line": [minus_infinity, infinity],
            "above": [*ends, infinity],
            "below": [minus_infinity, *ends],
            "between": ends,
        }
        sign = style.scripts(style("integral"), *(limits.get(region.op) or [self.small(region)]))
        with self.element(region, integrand) as x:
            body = self.at(integrand[x], Level.QUOTIENT)
            if region.op == "from":
                sign = style.scripts(style("sum"), f"{self.at(x)} = {ends[0]}", infinity)
            else:
                body = style("d", body, self.at(x))
        return Piece(f"{sign} {body}", Level.PRODUCT, open=True)

    def _approached(self, approach: Term) -> str:
        style = self.style
        if approach.op in ("upward", "downward"):
            return style("infinity") if approach.op == "upward" else style("negative", style("infinity"))
        if not _SIDES.get(approach.op):
            return self.at(approach.args[0] if approach.op == "toward" else approach)
        return style(approach.op, self.at(approach.args[0], Level.ATOM))

    def _tending(self, x: Term, approach: Term, *, small: bool = False) -> str:
        with self.in_script(small):
            return self.style("to", self.at(x), self._approached(approach))

    def _derivative(self, t: Term) -> Piece:
        """∂²/∂x² f(x), or else [∂/∂u f(u)] at u = a."""
        style, points, body = self.style, list[Term](), t
        while body.op == "derivative" and (plain := _differentiated(body)) is not None:
            points, body = [*points, body.args[0]], plain
        if points:
            return Piece(f"{self._operator(points)} {self._operand(body)}", Level.PRODUCT, open=True)
        with self.element(reals, t.args[1]) as u:
            inner = make("derivative", u, t.args[1])
            is_plain = _differentiated(inner) is not None
            inside = self.at(inner) if is_plain else f"{self._operator([u])} {self._operand(t.args[1][u])}"
            at = f"{self.at(u)} = {self.small(t.args[0])}"
        return Piece(style.scripts(style.fence(inside, "[]"), at), Level.POWER)

    def _operand(self, t: Term) -> str:
        piece = self.piece(t)
        return self.enclosed(piece, Level.PRODUCT if piece.open and not piece.factors else Level.POWER).body

    def _operator(self, points: list[Term]) -> str:
        style, below = self.style, []
        for point, run in groupby(points):
            order = len(list(run))
            below.append(style("partial", self.raised(point, str(order)).body if order > 1 else self.at(point)))
        above = style.scripts(style("partial", "").strip(), above=str(len(points)) if points[1:] else "")
        return style("operator", above, style("times").join(below))


def _family(f: Term) -> Term:
    return f if f.op == "lambda" else Lambda(f)


def _differentiated(t: Term) -> Term | None:
    """f, if `t` is the derivative of f by the variable or member that is its point."""
    point, family = t.args
    if point.op not in ("var", "apply"):
        return None
    name = functions.family_and_subscripts(point)[0]

    def unchanged(part: Term) -> Term:
        is_switch = part.op == "cases" and part.args[1] is point and name in part.args[2].free
        return part.args[2] if is_switch else part

    with suppress(Refused):
        plain = family[point] if point.op == "var" else transform(family[point], unchanged)
        if not any(part.loose for part in subterms(point)) and functions.derivative_by(plain, point) is t:
            return plain
    return None
