"""The automatic prover: it evaluates what it can, and hands each goal to the method for its kind."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from derive.functions import binomial, ceiling, floor
from derive.kernel import theorem as kernel
from derive.kernel.defined import conditions, within_domain
from derive.kernel.operations import PARTIAL
from derive.kernel.terms import Refused, Term, subterms
from derive.kernel.theorem import Theorem
from derive.language import Converges, Definition
from derive.matching import heads
from derive.proof.closing import introducing, show
from derive.proof.rewriting import innermost, rewritten
from derive.proof.scope import Scope, chained
from derive.proposers.definedness import Stuck, established
from derive.proposers.formulas import negation
from derive.proposers.proofs import forced
from derive.tactics import derivatives, inequalities, integration, limits, linear_algebra, special
from derive.tactics.auto.functions import by_whole_parts
from derive.tactics.auto.identities import Identities
from derive.tactics.auto.signs import with_sign, with_signs
from derive.tactics.auto.steps import keep_time
from derive.tactics.instances import fractional
from derive.tactics.nearby.steps import shown

_VALUES = {"integral": integration.value, "limit": limits.value, "derivative": derivatives.value}


class Goals:
    def __init__(self) -> None:
        self.identities = Identities(self)
        self._values: dict[Term, list[tuple[frozenset[Term], Theorem | None]]] = {}  # each attempt, by what it assumed
        self._open: set[Term] = set()  # the goals that are being worked on

    keep_time = staticmethod(keep_time)

    def with_signs(self, scope: Scope, *terms: Term) -> Scope:
        return with_signs(scope, terms)

    def prepared(self, scope: Scope, formula: Term) -> Scope:
        """The scope, with all that can be shown of what the formula needs in order to be defined."""
        scope = linear_algebra.prepared(self, with_signs(scope, [formula]), formula)
        for condition in conditions(formula, within_domain):
            try:
                established(scope.facts, condition)
            except Refused:
                if condition.part.op == "pow" and condition.formula.op == "or":
                    with suppress(Refused):  # algebra needs the sign of a base
                        scope = scope.knowing(self.prove(scope, condition.formula.args[0]))
                with suppress(Refused):
                    scope = scope.knowing(shown(self, scope, condition.formula))
        return scope

    # Values

    def evaluated(self, scope: Scope, t: Term) -> Theorem:
        step = written_out(t)
        inside = innermost(self._value, lambda part: not PARTIAL.isdisjoint(heads(part)))(scope, step.sides[1])
        return chained(step, inside) if inside else step

    def _value(self, scope: Scope, t: Term) -> Theorem | None:
        if t.op not in PARTIAL:
            return None
        for known in scope.theorems:
            if known.conclusion.op == "eq" and known.sides[0] is t and not known.sides[1].partial:
                return known
        attempts = self._values.setdefault(t, [])
        for assumed, found in attempts:
            if found.hypotheses <= scope.hypotheses if found else scope.hypotheses <= assumed:
                return found
        keep_time()
        attempts.append((scope.hypotheses, None))
        with suppress(Refused):
            value = linear_algebra.gaussian_integral if t.args[0].op == "vectors" else _VALUES[t.op]
            attempts[-1] = scope.hypotheses, value(self, scope, t)
        return attempts[-1][1]

    # Goals

    def glance(self, scope: Scope, goal: Term) -> Theorem | None:
        def close(inner: Scope, part: Term) -> Theorem:
            return show(_with_sign_of(inner, part), part)

        with suppress(Refused):
            return scope.logic(goal) if scope.holds(goal) else introducing(scope, goal, close)
        return None

    def prove(self, scope: Scope, goal: Term) -> Theorem:
        return scope.logic(goal) if scope.holds(goal) else introducing(scope, goal, self._close)

    def prove_or_substitute(self, scope: Scope, goal: Term) -> Theorem:
        """If the goal resists, try it once more with B replaced wherever B = … is assumed."""
        try:
            return self.prove(scope, goal)
        except Refused:
            with suppress(Refused):
                step = _substituted(scope, goal)
                if (plain := step.sides[1]) is not goal:
                    return kernel.transport(kernel.symmetric(step), self.prove(self.prepared(scope, plain), plain))
            raise

    def _close(self, scope: Scope, goal: Term) -> Theorem:
        keep_time()
        if scope.holds(goal):
            return scope.logic(goal)
        if compared := inequalities.compared_integrals(self, scope, goal):
            return compared
        if goal in self._open:
            raise Stuck(goal)
        self._open.add(goal)
        try:
            return self._once_evaluated(scope, goal)
        finally:
            self._open.discard(goal)

    def _once_evaluated(self, scope: Scope, goal: Term) -> Theorem:
        if goal.op == "eq" and _is_spoken_of(
            scope, goal
        ):  # what is known of a name may be all that the goal needs of it
            with suppress(Refused):
                return self._by_kind(scope, goal)
        if goal.op != "eventually" and not heads(goal).isdisjoint((floor, ceiling)):
            with suppress(Refused):
                return by_whole_parts(scope, goal, self.prove)
        step = written_out(goal) if goal.op == "eventually" else self.evaluated(scope, goal)
        if step.sides[1] is goal:
            return self._by_kind(scope, goal)
        return kernel.transport(kernel.symmetric(step), self.prove(scope, step.sides[1]))

    def _by_kind(self, scope: Scope, goal: Term) -> Theorem:
        stuck = None
        for method in self._methods(scope, goal):
            try:
                return method()
            except Refused as refusal:
                stuck = stuck or (refusal if isinstance(refusal, Stuck) else None)
        raise stuck or Stuck(goal)

    def _methods(self, scope: Scope, goal: Term) -> Iterator[Callable[[], Theorem]]:
        args, relation = goal.args, goal.args[0] if goal.op == "not" else goal
        if goal.op == "eventually":
            yield partial(limits.eventually, self, scope, goal)
            return
        if goal.op == "converges":
            yield partial(self._convergence, scope, args[0])
            return
        if any(part.sort == "matrix" for part in subterms(goal)):
            yield partial(linear_algebra.prove, self, scope, goal)
        if goal.op == "eq" and args[0].sort == "value":
            scope = self._knowing_convergence(with_signs(scope, args), goal)
            if "integral" in heads(goal):
                yield partial(integration.equal, self, scope, *args)
            yield partial(self.identities.equal, scope, args[0], args[1])
        elif relation.op in ("lt", "le", "eq") and relation.args[0].sort == "value":
            scope = self._knowing_convergence(scope, goal)
            yield lambda: show(_with_sign_of(scope, goal), goal)
            if special.applies(goal) and (plainer := special.rewritten(self, scope, goal)):
                yield lambda: kernel.transport(kernel.symmetric(plainer), self.prove(scope, plainer.sides[1]))
            yield partial(inequalities.prove, self, scope, goal)
            if goal.op != "not" and "prod" in heads(goal):
                yield partial(self.identities.by_induction, scope, goal)
        elif goal.op == "not" and relation.op == "integer":
            yield partial(show, scope, goal)
            yield partial(fractional, self, scope, relation.args[0])
        elif goal.op == "or":
            yield lambda: scope.logic(goal)
            yield from (partial(self._by_option, scope, goal, option) for option in args)
            if len(args) == 2:
                yield lambda: scope.by_cases(args[0], lambda case: self._by_case(case, goal))
        else:
            yield partial(show, scope, goal)

    def _by_option(self, scope: Scope, goal: Term, option: Term) -> Theorem:
        return forced(goal, self.prove(scope, option))

    def _by_case(self, scope: Scope, goal: Term) -> Theorem:
        return self._by_option(scope, goal, goal.args[scope.holds(negation(goal.args[0]))])

    def _convergence(self, scope: Scope, t: Term) -> Theorem:
        if t.op == "integral":
            return integration.convergence(self, scope, t)
        strictly = kernel.convergence(t)
        return kernel.transport(kernel.symmetric(strictly), self.prove(scope, strictly.sides[1]))

    def _knowing_convergence(self, scope: Scope, goal: Term) -> Scope:
        """The scope, with the convergence of each integral that has found no value, where that can be shown."""
        for t in subterms(goal):
            if t.op == "integral" and not t.loose and not scope.holds(Converges(t)):
                with suppress(Refused):
                    scope = scope.knowing(self.prove(scope, Converges(t)))
        return scope


def _substituted(scope: Scope, t: Term) -> Theorem:
    """t = the same with each variable that an assumption defines replaced, before those that its value holds."""
    assumed = [
        known for known in scope.theorems if known.conclusion.op == "eq" and known.conclusion in known.hypotheses
    ]
    oriented = [known if known.sides[0].op == "var" else kernel.symmetric(known) for known in assumed]
    pending = [known for known in oriented if known.sides[0].op == "var" and known.sides[0] not in known.sides[1].free]
    step = kernel.reflexive(t)
    while pending:
        used = {x for known in pending for x in known.sides[1].free}
        definition = next((known for known in reversed(pending) if known.sides[0] not in used), pending[-1])
        pending.remove(definition)
        step = chained(step, rewritten(scope, step.sides[1], definition))
    return step


def _names(t: Term) -> set[Definition]:
    return {name for name in heads(t) if isinstance(name, Definition) and name is not binomial and name.itself is None}


def _is_spoken_of(scope: Scope, goal: Term) -> bool:
    """Whether the goal holds a definition of which something is assumed."""
    names = _names(goal)
    return bool(names) and any(not names.isdisjoint(heads(h)) for h in scope.hypotheses)


def written_out(t: Term) -> Theorem:
    """t = the same without its definitions, except those that are recursive or have methods of their own."""
    names = _names(t)
    if not names:
        return kernel.reflexive(t)
    step = kernel.unfold(t, names)
    return chained(step, written_out(step.sides[1]))


def _with_sign_of(scope: Scope, goal: Term) -> Scope:
    """The scope, with what can be shown of the difference of the sides, if the goal compares two numbers."""
    relation = goal.args[0] if goal.op == "not" else goal
    if relation.op not in ("lt", "le", "eq") or relation.args[0].sort != "value":
        return scope
    return with_sign(with_signs(scope, relation.args), relation.args[1] - relation.args[0])
