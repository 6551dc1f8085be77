"""What comparisons, sets and regions mean."""

from derive.kernel.notation import *
from derive.kernel.rules.rule import Rule, rule
from derive.kernel.rules.variables import J, K, a, b, holds, phi, regions, s, s_, t_, x
from derive.kernel.terms import Term

# Comparisons

not_less = rule("not_less", "The order is total", Eq(Not(a < b), b <= a))
not_at_most = rule("not_at_most", "The order is total", Eq(Not(a <= b), b < a))
_diverges = Not(Converges(s_)), Not(Converges(t_))
not_less_partial = rule(
    "not_less_partial", "What diverges is not less than anything", Eq(Not(s_ < t_), Or(t_ <= s_, *_diverges))
)
not_at_most_partial = rule(
    "not_at_most_partial", "What diverges is not at most anything", Eq(Not(s_ <= t_), Or(t_ < s_, *_diverges))
)
compared_converge = rule(
    "compared_converge",
    "Only what converges can be compared",
    Implies(Or(s_ < t_, s_ <= t_), And(Converges(s_), Converges(t_))),
)
both_diverge = rule("both_diverge", "Two sides that diverge are equal", Eq(s_, t_), *_diverges)
integer_gap = rule("integer_gap", "No integer lies between a and a + 1", a + 1 <= b, a < b, Integer(a), Integer(b))
case_holds = rule("case_holds", "The case that holds", Eq(Cases(phi, s_, t_), s_), phi)
case_fails = rule("case_fails", "The other case", Eq(Cases(phi, s_, t_), t_), Not(phi))

# Sets

subset = rule("subset", "A subset", Eq(Subset(J, K), ForAll(J, lambda x: In(x, K))))
extensionality = rule("extensionality", "Sets with the same elements", Eq(Eq(J, K), And(Subset(J, K), Subset(K, J))))
nonempty = rule("nonempty", "A set is empty if it has no element", Eq(Eq(J, empty), ForAll(J, lambda j: false)))


def _member(name: str, words: str, element: Term, domain: Term, meaning: Term) -> Rule:
    return rule(f"in_{name}", f"A member of {words}", Eq(In(element, domain), meaning))


in_range = _member("range", "a range", x, Range(a, b), And(Integer(x), a <= x, x <= b))
in_union = _member("union", "a union", x, Union(J, K), Or(In(x, J), In(x, K)))
in_meet = _member("meet", "an intersection", x, Meet(J, K), And(In(x, J), In(x, K)))
in_minus = _member("minus", "a difference", x, Minus(J, K), And(In(x, J), Not(In(x, K))))
in_filter = _member("filter", "a set given by a condition", x, Where(J, holds), And(In(x, J), holds[x]))
in_subsets = _member("subsets", "the set of subsets", K, Subsets(J), Subset(K, J))
in_line = _member("line", "the line", x, reals, true)
in_above = _member("above", "a half-line", s_, Above(a), a < s_)
in_below = _member("below", "a half-line", s_, Below(b), s_ < b)
in_between = _member("between", "an interval", s_, Between(a, b), And(a < s_, s_ < b))
in_from = _member("from", "the integers from a", x, From(a), And(Integer(x), a <= x))
in_space = rule(
    "in_space", "The coordinates of a point", ForAll(J, lambda j: In(x[j], regions[j])), In(x, Space(J, regions))
)
in_orderings = rule(
    "in_orderings", "What an ordering lists", ForAll(Range(1, Size(J)), lambda i: In(s[i], J)), In(s, Orderings(J))
)
