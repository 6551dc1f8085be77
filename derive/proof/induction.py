"""Induction, as blocks of a proof."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from derive.kernel import rules
from derive.language import ForAll, Like, Range, Subsets, Term, Without
from derive.proof.script import Proof


@contextmanager
def induction(p: Proof, name: str, first: Like, last: Like, claim: Callable[[Term], Term]) -> Iterator[Term]:
    """Prove claim(i) for i from `first` to `last`. The block assumes claim(i), and must end with claim(i + 1).

    The first case must have been shown before, unless algebra or logic alone gives it.
    """
    with p.fix(name, Range(first, last - 1)) as i, p.assume(claim(i)):
        yield i
    step = p.result
    p.use(rules.induction, a=first, b=last, phi=claim)
    p.forget(step)


@contextmanager
def set_induction(p: Proof, name: str, whole: Term, claim: Callable[[Term], Term]) -> Iterator[Term]:
    """Prove claim(S) for each S ⊆ `whole`. The block assumes it for each S ∖ {j}, and must end with claim(S)."""
    with p.fix(name, Subsets(whole)) as subset, p.assume(ForAll(subset, lambda j: claim(Without(subset, j)))):
        yield subset
    step = p.result
    p.use(rules.set_induction, J=whole, phi=claim)
    p.forget(step)
