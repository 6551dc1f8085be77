"""Terms that are read together, so that each variable and definition has one name, and no name has two meanings."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from derive.index_names import IndexNames
from derive.kernel.definitions import Definition, unfolded
from derive.kernel.notation import variable
from derive.kernel.rules.blocks import BESIDE, BLOCK_DIAGONAL, BLOCK_ROW, BLOCKS
from derive.kernel.terms import Term, make, subterms
from derive.printing.names import contracted, distinct_names, free_name, index_name, tables_of
from derive.printing.pieces import Level, Piece, chain
from derive.printing.structures import StructureWriter
from derive.printing.styles import TEXT, Style, Symbol
from derive.printing.templates import reads_as_text


class _DefinitionInstance(NamedTuple):
    """A definition at some values of its hidden arguments. A plain variable is known by its name."""

    definition: Definition
    hidden: tuple[Term | str, ...]

    @property
    def is_generic(self) -> bool:
        own = self.definition.variables[len(self.definition.indices) :]
        return all(value == known.data.name for value, known in zip(self.hidden, own, strict=True))


class _Occurrence(NamedTuple):
    call: Term
    parameters: tuple[Term, ...]  # the bound variables that its hidden arguments bring in


class _Written(NamedTuple):
    piece: Piece
    met: dict[_DefinitionInstance, None]
    matrices: dict[Term, Term]


class Page(StructureWriter):
    """Writes `terms`. Two instances of one definition are told apart: V and V[k ← 2], or else V and V⁽¹⁾.

    With `unfold`, that also holds across the definitions that they use. Bound variables are called as in `names`.
    """

    def __init__(
        self, terms: Iterable[Term], style: Style = TEXT, *, unfold: bool = True, names: Iterable[IndexNames] = ()
    ) -> None:
        super().__init__(style)
        terms = list(dict.fromkeys(terms))
        self._tables = [*names, *tables_of(terms)]
        self._names = distinct_names(terms)
        self._all_names = set(self._names.values())
        self._integrated: dict[Term, str] = {}  # the last name in each region
        self._taken: set[str] = set()
        self._bound: list[Term] = []
        self._uses: dict[_DefinitionInstance, _Occurrence] = {}
        self._met: dict[_DefinitionInstance, None] = {}
        self._marks: dict[_DefinitionInstance, str] = {}
        self._variants: dict[_DefinitionInstance, _DefinitionInstance] = {}
        self._matrices: dict[Term, Term] = {}
        self._written: dict[Term | _Occurrence, _Written] = {}
        if unfold:
            self.definitions(*terms)
        else:
            for t in terms:
                self.write(t)
        rivals: dict[
            tuple[str, ...], list[_DefinitionInstance]
        ] = {}  # Pⱼ and P_γ are none: their indices tell them apart
        for instance in sorted(self._uses, key=lambda instance: not instance.is_generic):
            notation = (instance.definition.latex, *(index.data.name for index in instance.definition.indices))
            rivals.setdefault(notation, []).append(instance)
        for first, *others in rivals.values():
            self._variants |= {one: first for one in others if self._is_variant(one, first)}
            marked = (one for one in others if one not in self._variants)
            self._marks |= {one: f"({place})" for place, one in enumerate(marked, 1)}
        changed = self._marks.keys() | self._variants.keys()
        self._written = {key: old for key, old in self._written.items() if changed.isdisjoint(old.met)}

    def _is_variant(self, one: _DefinitionInstance, first: _DefinitionInstance) -> bool:
        """Whether `one` is `first`, with short values put for a few of its variables."""
        if one.definition is not first.definition or self._uses[first].parameters:
            return False
        hidden = self._uses[first].call.args[len(first.definition.indices) :]
        changes = [(old, new) for old, new in zip(first.hidden, one.hidden, strict=True) if old != new]
        return len(changes) <= 2 and all(
            isinstance(old, str)
            and sum(old in map(self._name, argument.free) for argument in hidden) == 1
            and (isinstance(new, str) or len(list(subterms(new))) <= 5)
            for old, new in changes
        )

    def write(self, t: Term, level: Level = Level.QUANTIFIED) -> str:
        def afresh() -> Piece:
            self._taken = self._names_in(t)
            return self.piece(t)

        return self.enclosed(self._once(t, afresh), level).body

    def _once(self, key: Term | _Occurrence, write: Callable[[], Piece]) -> Piece:
        """What `write` gives, and the definitions and matrices that it meets, without writing it a second time."""
        met, matrices = self._met, self._matrices
        if key not in self._written:
            self._met, self._matrices = {}, {}
            self._written[key] = _Written(write(), self._met, self._matrices)
        written = self._written[key]
        self._met, self._matrices = met | written.met, matrices | written.matrices | matrices
        return written.piece

    def rows(self, statement: Term) -> list[str]:
        """A row for each link of a chain of equations, and for each part of any other conjunction."""
        if statement.op != "and" or len(statement.args) < 2:
            return [self.write(statement)]
        if not chain(statement):
            return [row for part in statement.args for row in self.rows(part)]
        if any(link.op != "eq" for link in statement.args):
            return [self.write(statement)]
        first, *later = statement.args
        return [self.write(first), *(f"= {self.write(link.args[1])}" for link in later)]

    def definitions(self, *terms: Term) -> list[str]:
        """An equation for each definition that `terms` use, directly or not, in order of first use."""
        self._met = {}
        for t in terms:
            self.write(t)
        lines: list[str] = []
        while len(lines) < len(self._met):
            use = self._uses[list(self._met)[len(lines)]]
            lines.append(self._once(use, partial(self._definition, use)).body)
        return lines

    def sizes(self, *terms: Term) -> list[str]:
        """The size of each matrix variable of `terms` and their definitions, as in `Xⱼ ∈ ℝ^(n×pⱼ)`."""
        self._matrices = {}
        self.definitions(*terms)
        sizes = []
        for key, matrix in list(self._matrices.items()):
            if key is not _family(key) and _family(key) in self._matrices:
                continue
            space = self.style.scripts(self.style("reals"), above=self.size(matrix.shape))
            sizes.append(f"{self.write(matrix)} {self.style('∈')} {space}")
        return sizes

    def piece(self, t: Term) -> Piece:
        if t.op == "matrix" and (family := _family(t.args[0])) not in self._bound:
            general = any(j in t.args[0].free for j in self._bound)  # Xⱼ speaks for every j, and X₀ does not
            self._matrices.setdefault(family if general else t.args[0], t)
        return super().piece(t)

    def _definition(self, use: _Occurrence) -> Piece:
        definition = use.call.data
        hidden = use.call.args[len(definition.indices) :]
        self._taken, indices = set().union(*map(self._names_in, hidden)), []
        for index in definition.indices:
            name = free_name(index.data.name, self._taken)
            self._taken.add(name)
            indices.append(variable(name, index.arity, index.sort))
        call = make("call", *indices, *hidden, data=definition)
        self._taken |= self._names_in(unfolded(call))
        sign = "iff" if call.sort == "truth" else "="
        self._bound = [index for index in indices if not index.arity]
        left, right = self.at(call), self.at(unfolded(call), Level.CONNECTIVE)
        self._bound = []
        return Piece(self.style(sign, left, right) if sign == "iff" else f"{left} = {right}")

    def _names_in(self, t: Term) -> set[str]:
        defined = {part.data for part in subterms(t) if part.op == "call"}
        symbols = {name for d in defined if not d.indices for name in (d.name, d.latex.removeprefix("\\"))}
        return {self._name(free) for free in t.free} | symbols

    def _name(self, free: Term) -> str:
        return self._names.get(free, free.data.name)

    def symbol(self, variable: Term) -> Symbol:
        return self.style.name(self._name(variable), self._all_names)

    def name_for(self, domain: Term, rule: Term) -> str:
        """A variable of integration keeps its name from one step of a calculation to the next."""
        before = self._integrated.get(domain, "")
        name = index_name(domain, rule, self._tables, self._taken, before if before not in self._taken else "")
        if domain.sort == "region" and name not in self._taken:
            self._integrated[domain] = name
        return name

    @contextmanager
    def index(self, hint: str) -> Iterator[Term]:
        name = free_name(hint, self._taken)
        self._taken.add(name)
        self._bound.append(variable(name))
        yield self._bound[-1]
        self._bound.pop()
        self._taken.remove(name)

    def call(self, t: Term) -> Piece:
        style, definition = self.style, t.data
        if definition in (BLOCK_ROW, BLOCK_DIAGONAL):
            return self.gathered(style("row" if definition is BLOCK_ROW else "diag"), t.args[1], t.args[0])
        if definition in (BESIDE, BLOCKS):
            return Piece(style(definition.name, *map(self.at, t.args[: 2 if definition is BESIDE else 4])))
        indices, hidden = t.args[: len(definition.indices)], t.args[len(definition.indices) :]
        instance = _DefinitionInstance(definition, tuple(map(self._plain, hidden)))
        own = definition.variables[len(indices) :]
        changed = [arg for arg, key, known in zip(hidden, instance.hidden, own, strict=True) if key != known.data.name]
        parameters = tuple(j for j in self._bound if any(j in arg.free for arg in changed))
        use = self._uses.setdefault(instance, _Occurrence(t, parameters))
        first = self._variants.get(instance, instance)
        self._met[first] = None
        mark, extra = self._marks.get(instance, ""), list(use.parameters if first is instance else ())
        if style.is_latex or reads_as_text(definition.latex):
            piece = self.from_template(definition.latex, indices)
            extra[:0] = [index for place, index in enumerate(indices, 1) if f"#{place}" not in definition.latex]
        else:
            piece = Piece(style.symbol(style.name(definition.name)))
            extra[:0] = indices
        if mark:
            piece = Piece(style.scripts(self.enclosed(piece, Level.ATOM).body, above=mark), Level.POWER)
        if extra:
            piece = Piece(self.enclosed(piece, Level.POWER).body + style.fence(", ".join(map(self.at, extra))))
        changes = [
            style("put", style.symbol(style.name(str(old), self._all_names)), self.at(argument))
            for old, new, argument in zip(first.hidden, instance.hidden, hidden, strict=True)
            if old != new
        ]
        if changes:
            return Piece(self.enclosed(piece, Level.POWER).body + style.fence(", ".join(changes), "[]"), Level.POWER)
        return piece

    def _plain(self, argument: Term) -> Term | str:
        """The name of the variable, if `argument` is written just as that variable would be."""
        inside = contracted(argument)
        return self._name(inside) if inside.op == "var" else argument


def _family(member: Term) -> Term:
    return _family(member.args[0]) if member.op == "apply" else member
