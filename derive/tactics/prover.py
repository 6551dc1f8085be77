"""What a method of the automatic prover may ask of the prover as a whole."""

from typing import Protocol

from derive.kernel.terms import Term
from derive.kernel.theorem import Theorem
from derive.proof.scope import Scope


class Prover(Protocol):
    def prove(self, scope: Scope, goal: Term) -> Theorem:
        """Any formula, by every method. It raises `Refused` if none works."""

    def glance(self, scope: Scope, goal: Term) -> Theorem | None:
        """A side condition, by the cheap methods alone: logic, factoring and completing squares."""

    def evaluated(self, scope: Scope, t: Term) -> Theorem:
        """t = the same without definitions, and with a value for each integral, limit and derivative that finds one."""

    def with_signs(self, scope: Scope, *terms: Term) -> Scope:
        """The scope, with the signs of the bases, divisors and arguments of log in these terms, which algebra needs."""

    def keep_time(self) -> None:
        """Give up the whole search if it is out of time."""
