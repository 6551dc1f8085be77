"""What a rule is."""

from dataclasses import dataclass

from derive.kernel.terms import Term


@dataclass(frozen=True, eq=False)
class Rule:
    """The statement holds for all values of its variables that meet the hypotheses."""

    name: str
    words: str
    statement: Term
    hypotheses: tuple[Term, ...]


def rule(name: str, words: str, statement: Term, *hypotheses: Term) -> Rule:
    return Rule(name, words, statement, hypotheses)
