"""A lemma: hypotheses, a statement, and a script that proves it. Nothing runs until it is asked for."""

from __future__ import annotations

import inspect
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from bayesproof.errors import BadInput
from derive.dependencies import keep_rules, rules_behind
from derive.kernel.certify import certify, obligations
from derive.kernel.terms import Refused
from derive.kernel.theorem import Theorem
from derive.language import Term, substitute
from derive.proof import Proof, Step
from derive.proof.scope import Scope
from derive.proposers.definedness import established

__all__ = ["Lemma", "ProofError", "Proved", "Step", "derivation", "lemma"]

Script: TypeAlias = Callable[[Proof], object]
_ONE_AT_A_TIME = threading.RLock()  # threads share lemmas, and the searches within them


class ProofError(BadInput):
    """A proof does not go through. The message names the line and what is left over."""


@dataclass(frozen=True)
class Proved:
    theorem: Theorem
    steps: tuple[Step, ...]
    rules: frozenset[
        str
    ]  # every rule that it rests on, with "algebra" and "logic" for the small ones behind those steps
    lemmas: tuple[Lemma, ...]  # those that it cites itself
    evidence: tuple[Theorem, ...]  # what `certify` accepted: the conditions of being defined, then the statement


class Lemma:
    """A statement with its hypotheses and proof. If no statement is given, it is the last fact of the script."""

    def __init__(
        self, name: str, title: str, hypotheses: Sequence[Term], statement: Term | None, script: Script | None = None
    ) -> None:
        self.name, self.title, self.hypotheses, self.script = name, title, tuple(hypotheses), script
        self._statement = statement
        self._proof: tuple[Proof, Theorem] | None = None
        self._running = False

    def __repr__(self) -> str:
        return f"<Lemma {self.name}: {self.title}>"

    @property
    def statement(self) -> Term:
        return self.theorem().conclusion if self._statement is None else self._statement

    @property
    def result(self) -> Term:
        """The last side of the equation that it states."""
        statement = self.statement
        while statement.op == "and":
            statement = statement.args[-1]
        if statement.op != "eq":
            raise BadInput(f"{self.name} does not state an equation")
        return statement.args[1]

    def changed(self, statement: Term, hypotheses: Sequence[Term]) -> Lemma:
        """Another statement with the same script: a mutant."""
        return Lemma(self.name, self.title, hypotheses, statement, self.script)

    def specialised(self, values: Mapping[Term, Term]) -> Lemma:
        """The same proof, at these values of its variables. Hypotheses that then hold by themselves are left out."""
        hypotheses = [h for general in self.hypotheses if not Scope().holds(h := substitute(general, values))]
        statement = None if self._statement is None else substitute(self._statement, values)
        return Lemma(self.name, self.title, hypotheses, statement, lambda p: p.adopt(self.proof(), values))

    def proof(self) -> Proof:
        return self._run()[0]

    def theorem(self) -> Theorem:
        """What other proofs cite."""
        return self._run()[1]

    def prove(self) -> Proved:
        """Run the script through the kernel, which then checks that the statement is proved, and is defined."""
        with _ONE_AT_A_TIME:
            try:
                needed = obligations(self.hypotheses, self.statement)[:-1]
                proof, theorem = self._run()
                evidence = (*(established(_within(proof.scope, allowed).facts, c) for allowed, c in needed), theorem)
                certify(self.hypotheses, self.statement, evidence)
            except (Refused, RecursionError) as refusal:
                raise ProofError(f"{self.name}: {refusal}") from refusal
        lemmas = dict.fromkeys(source for source in proof.scope.cited if isinstance(source, Lemma))
        return Proved(theorem, tuple(proof.steps), rules_behind(evidence), tuple(lemmas), evidence)

    def _run(self) -> tuple[Proof, Theorem]:
        with _ONE_AT_A_TIME:
            return self._run_once()

    def _run_once(self) -> tuple[Proof, Theorem]:
        if self._proof is None:
            if self.script is None or self._running:
                raise ProofError(
                    f"{self.name}: {'its proof rests on itself' if self._running else 'no proof is given'}"
                )
            self._running = True
            try:
                proof = Proof(self.hypotheses, self._statement)
                self.script(proof)
                self._proof = proof, proof.result if self._statement is None else proof.finish(self._statement)
                keep_rules(self._proof[1])
            except Refused as refusal:
                raise ProofError(f"{self.name}, {_place(self.script, refusal)}: {refusal}") from refusal
            except RecursionError as error:
                raise ProofError(f"{self.name}: a step is nested too deeply") from error
            finally:
                self._running = False
        return self._proof


def _within(scope: Scope, hypotheses: frozenset[Term]) -> Scope:
    """The facts of a scope that rest on these hypotheses alone."""
    if scope.hypotheses <= hypotheses:
        return scope
    return Scope(tuple(theorem for theorem in scope.theorems if theorem.hypotheses <= hypotheses))


def _place(script: Script, refusal: Refused) -> str:
    """The line of the script's file that failed."""
    file = inspect.getfile(script)
    lines = [frame.lineno for frame in traceback.extract_tb(refusal.__traceback__) if frame.filename == file]
    adopted = file == __file__  # the script of a specialised lemma has no line of its author's
    return f"{Path(file).name} line {lines[-1]}" if lines and not adopted else "at the end of the proof"


def lemma(statement: Term, *hypotheses: Term) -> Callable[[Script], Lemma]:
    """Make a function the proof of a statement. The first line of its docstring is the lemma's title."""
    return lambda script: _named(script, hypotheses, statement)


def derivation(*hypotheses: Term) -> Callable[[Script], Lemma]:
    """Make a lemma of whatever a function arrives at."""
    return lambda script: _named(script, hypotheses, None)


def _named(script: Script, hypotheses: Sequence[Term], statement: Term | None) -> Lemma:
    title = (inspect.getdoc(script) or script.__name__).splitlines()[0].removesuffix(".")
    return Lemma(script.__name__, title, hypotheses, statement, script)
