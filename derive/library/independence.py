"""Integrals over many coordinates, of densities that have one factor for each."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import lemma
from derive.proof import Proof
from derive.proof.citing import at

a, c, J = variables("a c J")
f, d = families("f d")
U, regions = variable("U", 0, "region"), variable("U", 1, "region")
density, above, below = variable("f", 2), variable("g", 2), variable("h", 2)


@lemma(Eq(Integral(U, lambda x: c * f[x]), c * a), Eq(Integral(U, f), a))
def integral_multiple(p: Proof) -> None:
    """A multiple of a convergent integral."""
    p.calc(p.sides[0]).through(rules.integral_linear, U=U, e=0, h=f, b=a).done()


@lemma(Eq(Integral(Space(J), lambda x: c), c), Eq(J, empty))
def space_of_nothing(p: Proof) -> None:
    """An integral over no coordinates."""
    point = p.use(rules.integral_of_product, U=lambda j: reals, f=lambda j, x: 0, w=lambda j: 0)
    unit = point.sides[0].args[1]
    chain = p.calc(p.sides[0]).to(Integral(Space(J), lambda x: c * unit[x]), rules.product_empty)
    chain.by(at(integral_multiple, a=point.sides[1])).by(rules.product_empty).done()


def _joint(factor: Term, x: Term) -> Term:
    return Product(J, lambda j: factor[j][x[j]])


_densities = ForAll(J, lambda j: Eq(Integral(regions[j], density[j]), 1))


@lemma(Eq(Integral(Space(J, regions), lambda x: _joint(density, x)), 1), _densities)
def joint_mass(p: Proof) -> None:
    """A product of densities is a density."""
    p.use(rules.integral_of_product, w=lambda j: 1)


def _log_ratio(j: Term, x: Term) -> Term:
    return log(above[j][x] / below[j][x])


@lemma(
    Eq(Integral(Space(J, regions), lambda x: log(_joint(above, x) / _joint(below, x)) * _joint(density, x)), Sum(J, d)),
    _densities,
    ForAll(J, lambda j: Eq(Integral(regions[j], lambda x: _log_ratio(j, x) * density[j][x]), d[j])),
    ForAll(J, lambda j: ForAll(regions[j], lambda x: And(above[j][x] > 0, below[j][x] > 0))),
)
def log_ratios_add(p: Proof) -> None:
    """Expected log ratios, such as Kullback–Leibler divergences, add over independent coordinates."""
    space = Space(J, regions)

    def share(i: Term, x: Term) -> Term:
        return _log_ratio(i, x[i]) * _joint(density, x)

    with p.fix("i", J) as i:
        factor = Lambda(lambda j, x: Cases(Eq(j, i), _log_ratio(j, x), 1) * density[j][x])
        value = Lambda(lambda j: Cases(Eq(j, i), d[j], 1))
        with p.fix("j", J) as j:
            own = Integral(regions[j], factor[j])
            with p.assume(Eq(j, i)):
                chain = p.calc(own).to(Integral(regions[j], lambda x: _log_ratio(j, x) * density[j][x]))
                chain.to(d[j]).to(value[j]).done()
            with p.assume(Ne(j, i)):
                p.calc(own).to(Integral(regions[j], density[j])).to(1).to(value[j]).done()
            p.have(Eq(own, value[j]))
        apart = at(rules.product_split, J=J, i=i)
        chain = p.calc(Integral(space, lambda x: share(i, x))).to(Integral(space, lambda x: _joint(factor, x)), apart)
        chain.by(at(rules.integral_of_product, f=factor, w=value)).to(d[i], apart).done()
    chain = p.calc(p.sides[0]).to(Integral(space, lambda x: Sum(J, lambda i: share(i, x))))
    chain.by(at(rules.integral_of_sum, w=d)).done()
