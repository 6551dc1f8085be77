"""How each operation is written, with the fewest parentheses that leave one reading."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction

from derive.kernel.notation import Set, empty
from derive.kernel.terms import Term, make
from derive.printing.names import contracted, joined
from derive.printing.pieces import Level, Piece, chain
from derive.printing.styles import Style, Symbol, fill
from derive.printing.templates import as_text, reads_as_text
from derive.vocabulary import FUNCTIONS, Notation, record_of

_RELATIONS = {"eq": "=", "lt": "<", "le": "≤", "member": "∈", "subset": "⊆"}
_DENIED = {"eq": "≠", "member": "∉", "subset": "⊈"}
_FORMULAS = {*_RELATIONS, "integer", "posdef", "converges", "and", "or", "not", "implies", "forall"}
_NAMED = {"trace", "rank", "det", "subsets", "orderings"}
_LAST = ("sum", "prod", "integral", "limit", "derivative")
_WIDEST = 300  # characters of LaTeX in a numerator
_BIG = {"sum": "sum", "msum": "sum", "prod": "prod", "mprod": "prod", "kron": "kron", "space": "prod"}


def _is(t: Term, number: int | Fraction) -> bool:
    return t.op == "num" and t.data == number


def _is_reciprocal(t: Term) -> bool:
    return t.op == "pow" and _is(t.args[1], -1)


def _dimension(coordinates: Term) -> Term:
    """k − 1 for the coordinates 2 to k. Any other set stands for itself."""
    if coordinates.op != "range" or not (_is(coordinates.args[0], 1) or _is(coordinates.args[0], 2)):
        return coordinates
    return coordinates.args[1] if _is(coordinates.args[0], 1) else coordinates.args[1] - 1


class Writer(ABC):
    """Writes arithmetic and logic. Subclasses write the other operations, and know the names of variables."""

    OPERATIONS = frozenset(
        {"num", "pi", "euler", "add", "mul", "pow", "cases", "at", "madd", "mmul", "scale", *_BIG, *_NAMED, *_FORMULAS}
        | {op for op in FUNCTIONS if isinstance(op, str)}
    )

    def __init__(self, style: Style) -> None:
        self.style = style
        self._small = False  # inside a subscript or an exponent, where fractions take a slash
        self._points: set[Term] = set()  # variables of integration: f(x), not fₓ

    @abstractmethod
    def symbol(self, variable: Term) -> Symbol: ...

    @abstractmethod
    def call(self, t: Term) -> Piece: ...

    @abstractmethod
    def index(self, hint: str) -> AbstractContextManager[Term]:
        """A variable whose name nothing else in scope has."""

    @abstractmethod
    def name_for(self, domain: Term, rule: Term) -> str:
        """What to call the index of `rule`."""

    @contextmanager
    def element(self, domain: Term, rule: Term, *, name: str = "") -> Iterator[Term]:
        """The index of `rule`, under a name that suits its domain."""
        with self.index(name or self.name_for(domain, rule)) as j:
            is_point = domain.sort != "value" and domain.op != "from"
            before, self._points = self._points, self._points | ({j} if is_point else set())
            yield j
            self._points = before

    def at(self, t: Term, level: Level = Level.QUANTIFIED) -> str:
        """`t`, in parentheses if it holds together less tightly than `level`."""
        return self.enclosed(self.piece(t), level).body

    def enclosed(self, piece: Piece, level: Level) -> Piece:
        if piece.negative:
            piece = Piece(self.style("negative", piece.body), Level.SUM, open=piece.open)
        return piece if piece.level >= level else Piece(self.style.fence(piece.body))

    def small(self, t: Term) -> str:
        with self.in_script():
            return self.at(t)

    @contextmanager
    def in_script(self, small: bool = True) -> Iterator[None]:
        before, self._small = self._small, self._small or small
        yield
        self._small = before

    def piece(self, t: Term) -> Piece:
        style, args = self.style, t.args
        if (record := record_of(t)) and reads_as_text(record.latex):
            return self._function(record, args)
        if t.op in _FORMULAS:
            return self._formula(t)
        match t.op:
            case "apply" if t.sort == "truth" or (args[1].op != "call" and not self._points.isdisjoint(args[1].free)):
                family, indices = args[0], [args[1]]
                while family.op == "apply" and not self._points.isdisjoint(family.args[1].free):
                    family, indices = family.args[0], [family.args[1], *indices]
                return Piece(self.at(family) + style.fence(", ".join(map(self.at, indices))), Level.POWER)
            case "var" | "apply" | "at":
                symbol = self._subscripted(t)
                return Piece(style.symbol(symbol), Level.POWER if symbol.above else Level.ATOM)
            case "call":
                return self.call(t)
            case "bound":
                return Piece(style.words(f"#{t.data}"))
            case "lambda" if (whole := contracted(t)) is not t:
                return self.piece(whole)
            case "lambda":
                with self.index(self.name_for(empty, t)) as j:
                    return Piece(style("maps", self.at(j), self.at(t[j])), Level.QUANTIFIED)
            case "num":
                top, bottom = Piece(str(abs(t.data.numerator))), Piece(str(t.data.denominator))
                return (top if t.data.denominator == 1 else self._fraction(top, bottom))._replace(negative=t.data < 0)
            case "pi" | "euler":
                return Piece(style(t.op))
            case "add" | "madd":
                return self._sum(args)
            case "mul" | "scale" | "mmul":
                return self._product(t)
            case "pow":
                return self._power(t)
            case "trace" if args[0].op in ("mmul", "madd", "scale") and _is(args[0].shape[0], 1):  # a quadratic form
                return self.piece(args[0])
            case op if op in _NAMED:
                return Piece(style(t.op, style.fence(self.at(args[0]))), Level.POWER)
            case "cases" if _is(args[1], 1) and _is(args[2], 0):
                return Piece(style("indicator", style.fence(self.at(args[0]), "[]")))
            case "cases" if style.is_latex and not self._small:
                return Piece(style("cases", *map(self.at, args)), Level.PRODUCT, open=True)
            case "cases":
                test, then, otherwise = map(self.at, args)
                return Piece(style.fence(then + style.words(" if ") + test + style.words(", else ") + otherwise))
            case "sum" if _is(args[1].args[0], 1):
                return Piece(style.fence(self.at(args[0]), "||"))
            case "space" if args[1].args[0].op == "line":
                return Piece(style.scripts(style("reals"), above=self.small(_dimension(args[0]))), Level.POWER)
            case "sum" | "msum" | "prod" | "mprod" | "kron" | "space":
                with self.element(*args) as j:
                    sign, body = self.over(style(_BIG[t.op]), args[0], j), self.at(args[1][j], Level.QUOTIENT)
                return Piece(f"{sign} {body}", Level.PRODUCT, open=True)
        raise NotImplementedError(f"the operation '{t.op}' has no printed form")

    def _subscripted(self, t: Term) -> Symbol:
        if t.op == "var":
            return self.symbol(t)
        if t.op not in ("apply", "at"):
            return Symbol(self.style.fence(self.at(t)))
        symbol = self._subscripted(t.args[0])
        return symbol._replace(below=(*symbol.below, self.small(t.args[1])))

    # Arithmetic

    def _sum(self, terms: Sequence[Term]) -> Piece:
        pieces = [self.piece(t) for t in terms]
        if len(pieces) < 2:
            return pieces[0] if pieces else Piece("0")
        if terms[0].op == "prod" and terms[1].op == "num":  # (∏ aⱼ) − 1, which is not ∏ (aⱼ − 1)
            pieces[0] = Piece(self.style.fence(pieces[0].body))
        body, minus = self.enclosed(pieces[0], Level.SUM).body, self.style("negative", "")
        for piece in pieces[1:]:
            if piece.negative or piece.body.startswith(minus):
                body += self.style("minus") + piece.body.removeprefix(minus)
            else:
                body += " + " + piece.body
        return Piece(body, Level.SUM)

    def _product(self, t: Term) -> Piece:
        factors, divisors = list(t.args), list[Term]()
        if t.op == "mul" and len(factors) > 2 and factors[-1].op in _LAST and any(map(_is_reciprocal, factors)):
            factors = [make("mul", *factors[:-1]), factors[-1]]  # (a/b) ∫f, as it was typed
        while True:  # a/b/c is a/(b c)
            divisors[:0] = [f.args[0] for f in factors if _is_reciprocal(f) and t.op == "mul"]
            factors = [f for f in factors if not (_is_reciprocal(f) and t.op == "mul")]
            if len(factors) != 1 or factors[0].op != "mul":
                break
            factors = list(factors[0].args)
        pieces = [self.piece(factor) for factor in factors]
        negative = bool(pieces) and pieces[0].negative
        if negative:
            pieces[0] = pieces[0]._replace(negative=False)
            if _is(factors[0], -1) and len(pieces) > 1:
                del pieces[0]
        product = self.juxtaposed(pieces)
        if divisors:
            product = self._fraction(product, self.juxtaposed([self.piece(divisor) for divisor in divisors]))
        return self.enclosed(product, Level.QUOTIENT)._replace(negative=True) if negative else product

    def juxtaposed(self, pieces: Sequence[Piece]) -> Piece:
        if len(pieces) < 2:
            return pieces[0] if pieces else Piece("1")
        body, pieces = "", [f for piece in pieces for f in ([] if piece.negative else piece.factors) or [piece]]
        for place, piece in enumerate(pieces, 1):
            piece = self.enclosed(piece, Level.PRODUCT)
            if piece.open and (place < len(pieces) or (body and piece.body.startswith(self.style("kron")))):
                piece = Piece(self.style.fence(piece.body))
            if body:
                body += self.style("dot" if body == "1" or re.match(r"(\\frac\{)?\d", piece.body) else "times")
            body += piece.body
        return Piece(body, Level.PRODUCT, open=piece.open, factors=tuple(pieces))

    def _fraction(self, top: Piece, bottom: Piece) -> Piece:
        if self.style.is_latex and not self._small:
            above, below = (self.enclosed(part, Level.QUANTIFIED).body for part in (top, bottom))
            if len(above) > _WIDEST:  # a fraction cannot go on to the next line
                return self.juxtaposed([self._fraction(Piece("1"), bottom), top])
            return Piece(rf"\frac{{{above}}}{{{below}}}", Level.PRODUCT)
        top = self.enclosed(top, Level.POWER if top.open else Level.PRODUCT)
        return Piece(f"{top.body}/{self.enclosed(bottom, Level.POWER).body}", Level.QUOTIENT)

    def _power(self, t: Term) -> Piece:
        base, exponent = t.args
        if _is(exponent, -1):
            return self._fraction(Piece("1"), self.piece(base))
        if not _is(exponent, Fraction(1, 2)):
            return self.raised(base, self.small(exponent))
        return Piece(
            rf"\sqrt{{{self.at(base)}}}" if self.style.is_latex else "√" + self.at(base, Level.ATOM), Level.POWER
        )

    def raised(self, base: Term, above: str) -> Piece:
        piece, record = self.piece(base), record_of(base)
        level = Level.POWER if base.op == "det" or (record and record.is_symbol) else Level.ATOM
        return Piece(self.style.scripts(self.enclosed(piece, level).body, above=above), Level.POWER)

    def _function(self, record: Notation, args: Sequence[Term]) -> Piece:
        style = self.style
        write = fill if style.is_latex else as_text
        if record.latex == "|#1|":
            return Piece(style.fence(self.at(args[0]), "||"))
        if not (applied := re.fullmatch(r"(.+)\((#[^()]*)\)", record.latex)):
            return self.from_template(record.latex, args)
        head, inside = applied.groups()
        parts = [self.small(arg) if f"#{place}" in head else self.at(arg) for place, arg in enumerate(args, 1)]
        return Piece(write(head, parts) + style.fence(fill(inside, parts)), Level.POWER)

    def from_template(self, template: str, indices: Sequence[Term]) -> Piece:
        parts = []
        for place, index in enumerate(indices, 1):
            fenced = re.search(rf"([{{(\[,;|]|\\mid)\s*#{place}\s*([}})\],;|]|\\mid|\\right)", template)
            in_script = re.search(rf"[_^]\{{[^{{}}]*#{place}", template)
            parts.append(self.small(index) if fenced and in_script else self.at(index, Level(0 if fenced else 8)))
        outside = template
        while (shorter := re.sub(r"\{[^{}()]*\}|\([^{}()]*\)|\[[^\[\]]*\]", "", outside)) != outside:
            outside = shorter
        level = (
            Level.SUM
            if re.search("(?<![_^])[-+/]", outside)
            else Level.POWER
            if re.search("['^]", outside)
            else Level.ATOM
        )
        return Piece((fill if self.style.is_latex else as_text)(template, parts), level)

    # The range of an index

    def over(self, sign: str, domain: Term, j: Term) -> str:
        """A sign such as Σ, with the range of `j` under it."""
        with self.in_script():
            whole, conditions = self._restrictions(domain, j)
            if whole.op != "range":
                return self.style.scripts(sign, self.ranging(domain, j))
            start = f"{self.at(j)} = {self.at(whole.args[0])}"
            below = ", ".join([start, *conditions])
            return self.style.scripts(sign, below, self.at(whole.args[1]))

    def _restrictions(self, domain: Term, j: Term) -> tuple[Term, list[str]]:
        if domain.op == "filter":
            conditions = [self.at(domain.args[1][j], Level.CONNECTIVE)]
        elif domain.op == "minus" and domain.args[1].op == "set":
            conditions = [self._related(j, "≠", element) for element in domain.args[1].args]
        else:
            return joined(domain), []
        whole, earlier = self._restrictions(domain.args[0], j)
        return whole, earlier + conditions

    def ranging(self, domain: Term, j: Term) -> str:
        whole, conditions = self._restrictions(domain, j)
        if whole.op != "subsets":
            return ", ".join([self._related(j, "∈", whole), *conditions])
        first, name = self._related(j, "⊆", whole.args[0]), self.at(j)
        nonempty = f"{name} {self.style('≠')} {self.style('empty')}"
        for condition in conditions:  # one of them reads best in front: ∅ ≠ S ⊆ J, or T ⊆ S ⊆ J
            below, _, above = condition.partition(f" {self.style('⊆')} ")
            if condition == nonempty or (above == name and " " not in below):
                front = f"{self.style('empty')} {self.style('≠')}" if not above else f"{below} {self.style('⊆')}"
                return ", ".join([f"{front} {first}", *(other for other in conditions if other != condition)])
        return ", ".join([first, *conditions])

    # Formulas

    def _related(self, left: Term, sign: str, right: Term) -> str:
        return f"{self.at(left, Level.SUM)} {self.style(sign)} {self.at(right, Level.SUM)}"

    def _formula(self, t: Term) -> Piece:
        style, args = self.style, t.args
        match t.op:
            case "eq" | "implies" if args[0].sort == "truth":
                sides = (self.at(side, Level.CONNECTIVE) for side in args)
                return Piece(style("iff" if t.op == "eq" else "implies", *sides), Level.IMPLICATION)
            case "lt" | "le" if args[0].op == "num" and args[1].op != "num":
                body = self._related(args[1], ">" if t.op == "lt" else "≥", args[0])
            case "member":
                domain = joined(args[1])
                among_subsets = domain.op == "subsets" or (domain.op == "minus" and domain.args[1] is Set(empty))
                body = self.ranging(domain, args[0]) if among_subsets else self._related(args[0], "∈", domain)
            case "eq" | "lt" | "le" | "subset":
                body = self._related(args[0], _RELATIONS[t.op], args[1])
            case "integer":
                body = f"{self.at(args[0])} {style('∈')} {style('integers')}"
            case "posdef" | "converges":
                body = self.at(args[0]) + style.words(" is positive definite" if t.op == "posdef" else " converges")
            case "and" | "or":
                return self._connected(t)
            case "forall":
                return self._quantified(t)
            case "not" if args[0].op == "forall" and args[0].args[1].args[0].op == "not":
                with self.element(*args[0].args) as j:
                    body = self.at(args[0].args[1][j].args[0], Level.IMPLICATION) + style.words(" for some ")
                    return Piece(body + self.ranging(args[0].args[0], j), Level.QUANTIFIED)
            case "not" if args[0].op == "converges":
                body = self.at(args[0].args[0]) + style.words(" diverges")
            case "not" if args[0].op in _DENIED and args[0].args[0].sort != "truth":
                body = self._related(args[0].args[0], _DENIED[args[0].op], args[0].args[1])
            case _:
                body = style.words("not ") + self.at(args[0], Level.ATOM)
        return Piece(body, Level.RELATION)

    def _quantified(self, t: Term, outer: tuple[str, ...] = ()) -> Piece:
        if t.op != "forall":
            ranges = self.style.words(" and ").join(outer)
            return Piece(self.at(t, Level.IMPLICATION) + self.style.words(" for all ") + ranges, Level.QUANTIFIED)
        with self.element(*t.args) as j:
            return self._quantified(t.args[1][j], (*outer, self.ranging(t.args[0], j)))

    def _connected(self, t: Term) -> Piece:
        style, args = self.style, t.args
        if len(args) < 2:
            return self.piece(args[0]) if args else Piece(style.words("true" if t.op == "and" else "false"))
        if t.op == "and" and len(args) == 2 and args[0].op == "integer" and args[1].op == "le":
            least, number = args[1].args
            if _is(least, 0) and number is args[0].args[0]:
                return Piece(f"{self.at(number)} {style('∈')} {style('naturals')}", Level.RELATION)
        if t.op == "and" and (sides := chain(t)):
            links = (f" {style(_RELATIONS[link.op])} {self.at(link.args[1], Level.SUM)}" for link in args)
            return Piece(self.at(sides[0], Level.SUM) + "".join(links), Level.RELATION)
        parts = (self.at(arg, Level.CONNECTIVE if arg.op == t.op else Level.RELATION) for arg in args)
        return Piece(style.words(f" {t.op} ").join(parts), Level.CONNECTIVE)
