"""Model formulas such as `len ~ supp * C(dose)`, read as text and never run.

formulaic supplies the grammar: `+`, `-`, `:`, `*`, `/`, `%in%`, `**`, brackets, `.` and backticks. It sees only
placeholders, so a column may be called anything. The only functions are `C(column)`, which reads a column as a factor,
and `group(x1, x2)`, which makes one block of several covariates.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
from formulaic.parser.algos.tokenize import tokenize
from formulaic.parser.types import Operator, Token

from bayesproof.arguments import option, texts
from bayesproof.errors import BadInput

MAX_LENGTH = 10_000  # characters
MAX_PRODUCTS = 50_000  # that one operator may expand to

Variable = tuple[str, ...]  # one column, or the columns of a `group`


@dataclass(frozen=True, eq=False)
class ModelTerm:
    """A product of variables. `a:b` and `b:a` are equal, and each keeps the name that it was written with."""

    variables: tuple[Variable, ...]

    @cached_property
    def key(self) -> frozenset[frozenset[str]]:
        return frozenset(map(frozenset, self.variables))

    @cached_property
    def name(self) -> str:
        return ":".join("+".join(variable) for variable in self.variables)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for variable in self.variables for column in variable)

    def is_margin_of(self, other: "ModelTerm") -> bool:
        return self.key < other.key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ModelTerm) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


@dataclass(frozen=True)
class ModelFormula:
    response: str | None  # None if the formula has no left side
    terms: tuple[ModelTerm, ...]  # main effects first; the intercept is implied
    factors: frozenset[str]  # the columns that are written `C(column)` anywhere

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns on the right side, in order of appearance."""
        return tuple(dict.fromkeys(column for term in self.terms for column in term.columns))


def parse_formula(text: str, columns: Iterable[str] = ()) -> ModelFormula:
    """Expand a formula into its terms. The left side is optional, and `.` stands for all the other `columns`.

    >>> formula = parse_formula("len ~ supp * C(dose) + group(wt, `engine size`)")
    >>> formula.response, [term.name for term in formula.terms], set(formula.factors)
    ('len', ['supp', 'dose', 'wt+engine size', 'supp:dose'], {'dose'})
    """
    texts("a formula", [text])
    if len(text) > MAX_LENGTH:
        raise BadInput(f"the formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    try:
        return _FormulaReader(columns).read(text)
    except (FormulaicError, RecursionError, SyntaxError, StopIteration, TypeError):
        raise BadInput(
            f"cannot read the formula {text!r}: write it like 'y ~ a * b + x', "
            "with backticks around a name that holds spaces or signs"
        ) from None
    except BadInput as error:
        raise BadInput(f"in the formula {text!r}: {error}") from None


class _FormulaReader:
    """Swaps each variable for a placeholder, lets formulaic expand the result, and swaps back."""

    def __init__(self, columns: Iterable[str]) -> None:
        self.columns = columns
        self.variables: list[Variable] = []
        self.factors: set[str] = set()

    def read(self, text: str) -> ModelFormula:
        tokens = list(tokenize(text))
        response = None
        if len(tokens) > 1 and tokens[0].kind is Token.Kind.NAME and _is_tilde(tokens[1]):
            response = tokens.pop(0).token
        if tokens and _is_tilde(tokens[0]):
            tokens[0].token = tokens[0].token[1:]
        if any(map(_is_tilde, tokens)):
            raise BadInput("the left side of ~ must be one column, with backticks if its name holds spaces or signs")

        right = " ".join(self._placeholder(token, response) for token in tokens)
        self._refuse_both_readings(tokens)
        products = [[factor.expr for factor in term.factors] for term in _PARSER.get_terms(right).root]
        if ["1"] not in products:
            raise BadInput("every model has an intercept, so '- 1' and '+ 0' cannot be used")
        products.remove(["1"])
        if any(not name.startswith("v") for product in products for name in product):
            raise BadInput("a number cannot be part of a term; put backticks around it if it names a column")

        terms = (ModelTerm(tuple(self.variables[int(name[1:])] for name in product)) for product in products)
        formula = ModelFormula(response, tuple(sorted(terms, key=lambda term: len(term.key))), frozenset(self.factors))
        if response in formula.columns:
            raise BadInput(f"{response!r} is on both sides")
        return formula

    def _placeholder(self, token: Token, response: str | None) -> str:
        if token.kind is Token.Kind.NAME:
            return self._name((token.token,))
        if token.kind is Token.Kind.PYTHON:
            return self._name(self._call(token.token))
        if token.token == ".":
            others = [self._name((column,)) for column in self.columns if column != response]
            if not others:
                raise BadInput("'.' stands for the other columns of the data, and there are none")
            return f"({' + '.join(others)})"
        if token.kind is Token.Kind.VALUE and not token.token.isdecimal():
            raise BadInput(f"{token.token} is not a name; put backticks around it if it names a column")
        if "|" in token.token:
            raise BadInput(f"'|' is not supported; name a random factor with {option('--random', 'random=')}")
        return "%in%" if token.token == "in" else token.token

    def _refuse_both_readings(self, tokens: list[Token]) -> None:
        """`x + C(x)` asks for a covariate and a factor, but a column is read in one way only."""
        signs = ["", *(token.token for token in tokens), ""]
        added = [t for i, t in enumerate(tokens) if {signs[i], signs[i + 2]} <= {"", "+", "*"}]
        as_factors = {self._call(t.token) for t in added if t.kind is Token.Kind.PYTHON and t.token.startswith("C")}
        for name in (t.token for t in added if t.kind is Token.Kind.NAME and (t.token,) in as_factors):
            raise BadInput(f"{name!r} is a term both with and without C(); to have both, copy the column")

    def _name(self, variable: Variable) -> str:
        known = [set(other) for other in self.variables]
        if set(variable) not in known:
            self.variables.append(variable)
            return f"v{len(known)}"
        return f"v{known.index(set(variable))}"

    def _call(self, code: str) -> Variable:
        call = re.fullmatch(r"(C|group)\((.*)\)", code, re.DOTALL)
        arguments = tuple(dict.fromkeys(_arguments(call[2]))) if call else ()
        if not call or not arguments or (call[1] == "C" and len(arguments) > 1):
            raise BadInput(
                f"{code} is not understood: the only functions are C(column) and group(x1, x2). "
                "Compute anything else as a column first, and put backticks around a name that holds brackets"
            )
        if call[1] == "C":
            self.factors.update(arguments)
        return arguments


def _is_tilde(token: Token) -> bool:
    return token.kind is Token.Kind.OPERATOR and token.token.startswith("~")


def _arguments(text: str) -> Iterator[str]:
    """The names in a list with commas, or none if it holds anything else."""
    tokens = list(tokenize(text))
    names, commas = tokens[::2], tokens[1::2]
    if all(name.kind is Token.Kind.NAME for name in names) and all(comma.token == "," for comma in commas):
        yield from (name.token for name in names)


class _BoundedOperators(DefaultOperatorResolver):
    """formulaic's operators, which refuse a huge expansion before they start on it."""

    @property
    def operators(self) -> list[Operator]:
        return [self._bounded(op) if op.symbol in ("*", ":", "**", "^") else op for op in super().operators]

    @staticmethod
    def _bounded(operator: Operator) -> Operator:
        def expand_if_small(left: Any, right: Any) -> Any:
            exponent = str(next(iter(right))) if operator.symbol in ("**", "^") else ""
            size = max(len(left), 2) ** min(int(exponent), 99) if exponent.isdecimal() else len(left) * len(right)
            if size > MAX_PRODUCTS:
                raise BadInput(f"it expands to over {MAX_PRODUCTS:,} products; leave out the higher interactions")
            return operator.to_terms(left, right)

        return Operator(
            operator.symbol,
            arity=operator.arity,
            precedence=operator.precedence,
            associativity=operator.associativity,
            to_terms=expand_if_small,
        )


_PARSER = DefaultFormulaParser(_BoundedOperators())
