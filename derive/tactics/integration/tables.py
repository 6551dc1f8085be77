"""The standard integrals. Each method finds the one that a term is a multiple of, and cites it."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import half
from derive.kernel.polynomials import Ratio
from derive.kernel.terms import Refused, Term, term
from derive.kernel.theorem import Theorem
from derive.language import Between, positives
from derive.library.calculus import unit_beta
from derive.proof.citing import Source
from derive.proof.rewriting import outermost
from derive.proof.scope import Scope
from derive.proposers.ratios import constant_of
from derive.tactics.integration.shapes import Group, IntegrandShape, Weight, with_shape
from derive.tactics.integration.steps import Part, Steps, over, then

UNIT = Between(0, 1)
_NO_ENTRY = "no standard integral has this integrand"


class IntegralTable:
    """The standard integrals over one region, for the terms of one integrand."""

    def __init__(
        self, steps: Steps, scope: Scope, region: Term, shape: IntegrandShape, solve: Callable[[Term], Theorem]
    ) -> None:
        self.steps, self.scope, self.region, self.shape, self.solve = steps, scope, region, shape, solve
        self.one = shape.laws.one

    def parts(self) -> list[Part]:
        return [part for group in self.shape.groups for part in self._group(group)]

    def _group(self, group: Group) -> list[Part]:
        region, shape = self.region, self.shape
        if region.op in ("line", "below"):
            return list(self._bell(group))
        ends = dict(zip("ab", region.args, strict=False))
        if region.op == "between" and not shape.varies(group.weight.ratio):
            powers = [(n, c * shape.variable**n * group.weight.ratio) for n, c in enumerate(group.coefficients) if c]
            return [self._part(monomial, self._cite(rules.power_integral, n=n, **ends)) for n, monomial in powers]
        for atom in group.weight.functions if region.op == "between" else ():
            if atom.op == "pow" and atom.args[0] is shape.x:
                return [self._part(group.ratio, self._cite(rules.power_integral, n=atom.args[1], **ends))]
        if region is positives:
            entry = self._on_half_line
        elif region.op == "between" and region.args[0] is term(0):
            entry = self._on_unit if region is UNIT else self._from_zero
        else:
            raise Refused(_NO_ENTRY)
        with suppress(Refused):
            if sum(map(bool, group.coefficients)) > 1 and region is not positives:
                return [entry(shape.weight(group.ratio))]
        return [entry(shape.weight(monomial)) for monomial in shape.monomials(group)]

    def _cite(self, source: Source, **values: Ratio | Term | int) -> Theorem:
        written = {name: self.shape.write(v) if isinstance(v, Ratio) else v for name, v in values.items()}
        return self.steps.cite(self.scope, source, **written)

    def _part(self, ratio: Ratio, known: Theorem) -> Part:
        shape, standard = self.shape, known.sides[0]
        with suppress(Refused):
            return shape.multiple(ratio, standard.args[1][shape.x]), known
        given = over(self.region, shape.x, shape.write(ratio))  # perhaps the sign of a base was not seen
        signed = self.steps.prover.with_signs(self.scope, standard, given)
        return with_shape(signed, given, lambda other: other.multiple(other.form, standard.args[1][other.x])), known

    def _rates(self, w: Weight) -> dict[int, Ratio]:
        """The coefficients of the exponent, except the constant one."""
        if (found := self.shape.coefficients(w.exponent)) is None:
            raise Refused(_NO_ENTRY)
        return {degree: c for degree, c in found.items() if degree}

    def _line_in(self, atom: Term) -> dict[str, Ratio]:
        """c and e, if the argument of a function is c + ex."""
        line = self.shape.listed(self.shape.forms.form(atom.args[0]))
        if len(line) != 2:
            raise Refused(_NO_ENTRY)
        return {"c": line[0], "e": line[1]}

    # The half-line

    def _on_half_line(self, w: Weight) -> Part:
        shape, a = self.shape, w.power + self.one
        if not w.functions and not w.bases and (line := shape.coefficients(w.exponent)) and line.keys() - {0} == {1}:
            return self._part(w.ratio, self._cite(rules.gamma_integral, a=a, b=-line[1]))
        if not w.functions:
            with suppress(Refused):
                standard = shape._gamma_or_beta(w.ratio)
                return standard.coefficient, self.steps.cite(self.scope, standard.integral)
        rates = self._rates(w)
        if w.bases or 1 not in rates or len(w.functions) > 1:
            raise Refused(_NO_ENTRY)
        if not w.functions and rates.keys() == {1, -1}:
            if constant_of(a) == half.data:
                return self._part(w.ratio, self._cite(rules.inverse_gaussian_integral, a=-rates[1], b=-rates[-1]))
            return self._part(w.ratio, self._cite(rules.besselk_integral, p=a, a=-rates[1], b=-rates[-1]))
        for atom, n in w.functions.items() if len(rates) == 1 else ():
            if shape.is_logarithm(atom) and n in (1, 2):
                rule = rules.gamma_log_integral if n == 1 else rules.gamma_log_square_integral
                return self._part(w.ratio, self._cite(rule, a=a, b=-rates[1]))
            if atom.op == "cos":
                return self._part(w.ratio, self._cite(rules.damped_cos_integral, b=-rates[1], **self._line_in(atom)))
        raise Refused(_NO_ENTRY)

    # Intervals from 0

    def _beta(self, w: Weight) -> tuple[dict[str, Ratio], dict[Term, Ratio]]:
        """a and b of x^(a−1) (1 − x)^(b−1), and the other bases."""
        roots = {base: self.shape.root(base) for base in w.bases}
        ends = [base for base, root in roots.items() if root is not None and constant_of(root) == 1]
        b = sum((w.bases[base] for base in ends), self.one)
        return {"a": w.power + self.one, "b": b}, {base: n for base, n in w.bases.items() if base not in ends}

    def _from_zero(self, w: Weight) -> Part:
        (beta, others), rates, end = self._beta(w), self._rates(w), self.region.args[1]
        if rates.keys() == {1} and not w.bases and not w.functions:
            return self._part(w.ratio, self._cite(rules.lowergamma_integral, a=beta["a"], b=-rates[1], z=end))
        if rates or others or w.functions or not w.bases:
            raise Refused(_NO_ENTRY)
        return self._part(w.ratio, self._cite(rules.betainc_integral, x=end, **beta))

    def _on_unit(self, w: Weight) -> Part:
        shape, (beta, others), rates = self.shape, self._beta(w), self._rates(w)
        if rates.keys() == {1} and not others and not w.functions:
            return self._part(w.ratio, self._cite(rules.kummer_integral, z=rates[1], **beta))
        if len(others) == 1 and not rates and not w.functions:
            ((base, power),) = others.items()
            if root := shape.root(base):
                return self._part(w.ratio, self._cite(rules.euler_integral, c=-power, z=root**-1, **beta))
        logarithms = [
            [int(shape.is_logarithm(atom, end)) for end in (0, 1)]
            for atom, n in w.functions.items()
            for _ in range(abs(n))
        ]
        if rates or others or len(logarithms) > 2 or not all(map(any, logarithms)):
            raise Refused(_NO_ENTRY)
        source = (unit_beta, rules.beta_log_integral, rules.beta_log_product_integral)[len(logarithms)]
        weights = dict(zip("pqrs", (weight for pair in logarithms for weight in pair), strict=False))
        return self._part(w.ratio, self._cite(source, **beta, **weights))

    # The line, and the line up to a point

    def _bell(self, group: Group) -> Iterator[Part]:
        shape, w, number = self.shape, group.weight, self.shape.laws.number
        rates = self._rates(w)
        if len(w.bases) == 1 and not rates and len(group.coefficients) == 1:
            ((base, power),) = w.bases.items()
            quadratic = shape.listed(shape.forms.form(base))
            if len(quadratic) == 3 and constant_of(power) == -1:
                b = quadratic[1] * (number(-2) * quadratic[2]) ** -1
                a = quadratic[0] * quadratic[2] ** -1 - b**2
                for z in self.region.args:
                    yield self._part(group.ratio, self._cite(rules.cauchy_below, a=a, b=b, z=z))
                    return
                for wave in (atom for atom in w.functions if atom.op == "cos"):
                    yield self._part(
                        group.ratio, self._cite(rules.cauchy_cos_integral, a=a, b=b, **self._line_in(wave))
                    )
                    return
        if w.bases or w.power or rates.keys() - {1} != {2} or sum(map(abs, w.functions.values())) > 1:
            raise Refused(_NO_ENTRY)
        centre = rates.get(1, number(0)) * (number(-2) * rates[2]) ** -1
        bell = {"a": shape.write(-rates[2]), "b": shape.write(centre)}
        for n, c in enumerate(shape.in_basis(group.coefficients, lambda _: centre)):
            if c:
                yield self._part(c * (shape.variable - centre) ** n * w.ratio, self._moment(n, bell, *w.functions))

    def _moment(self, n: int, bell: dict[str, Term], atom: Term | None = None) -> Theorem:
        """The integral of (x − b)ⁿ exp(−a(x − b)²), perhaps times one more function."""
        if atom is None and self.region.op == "line":
            return self._cite(rules.gaussian_moment, n=n, **bell) if n else self._cite(rules.gaussian_integral, **bell)
        if atom is None:
            if n < 2:
                return self._cite((rules.gaussian_below, rules.gaussian_mean_below)[n], z=self.region.args[0], **bell)
            return then(self._cite(rules.gaussian_moment_below, n=n - 2, z=self.region.args[0], **bell), self._solved)
        if self.region.op == "line" and atom.op in ("erf", "cos") and not n:
            rule = rules.gaussian_erf_integral if atom.op == "erf" else rules.gaussian_cos_integral
            return self._cite(rule, **bell, **self._line_in(atom))
        if self.region.op == "line" and atom.op == "erf":
            return then(self._cite(rules.gaussian_by_parts, n=n - 1, **bell, **self._line_in(atom)), self._solved)
        raise Refused(_NO_ENTRY)

    def _solved(self, t: Term) -> Theorem:
        step = outermost(lambda _, part: self.solve(part) if part.op == "integral" else None)(self.scope, t)
        return step or kernel.reflexive(t)
