"""Terms spelt out so that two different ones never look alike, whatever names their author chose.

The usual printer hides arguments and sizes, and follows an author's own notation. This one uses the operations' names
in `docs/trust/semantics.md`, and gives each variable and definition a plain name of its own.

>>> from derive.language import Range, Sum, variable, variables
>>> k, j = variables("k j")
>>> Spelling().formula(Sum(Range(1, k), lambda i: (i - j) / variable("k + 1")))
'sum(j#2 in range(1, k): (j#2 - j) / k_1)'
"""

import re
import unicodedata
from collections import Counter
from enum import IntEnum

from derive.kernel.definitions import Definition
from derive.kernel.operations import BINDERS, OPERATIONS
from derive.kernel.terms import Term
from derive.stored.reading import BadProofs

_MOST_PARTS, _LONGEST_NAME, _LONGEST_NUMBER = 200_000, 30, 4000


class _Binding(IntEnum):
    LOGIC, RELATION, SUM, PRODUCT, POWER, ATOM = range(6)


_INFIX = {
    "implies": (" => ", _Binding.LOGIC),
    "and": (" and ", _Binding.LOGIC),
    "or": (" or ", _Binding.LOGIC),
    "eq": (" = ", _Binding.RELATION),
    "lt": (" < ", _Binding.RELATION),
    "le": (" <= ", _Binding.RELATION),
    "member": (" in ", _Binding.RELATION),
    "add": (" + ", _Binding.SUM),
    "madd": (" + ", _Binding.SUM),
    "mul": (" * ", _Binding.PRODUCT),
    "scale": (" * ", _Binding.PRODUCT),
    "mmul": (" @ ", _Binding.PRODUCT),
    "pow": ("^", _Binding.POWER),
}
_INVERSES = {" + ": " - ", " * ": " / "}


class Spelling:
    """The names of one claim."""

    def __init__(self) -> None:
        self._names: dict[object, str] = {}  # of variables, of definitions, and of indices by their place
        self._uses = Counter([*OPERATIONS, "in", "true", "false", "oo", "inf", "e"])
        self._definitions: list[Definition] = []
        self._inside: Definition | None = None  # the definition that is being spelt
        self._parts = 0

    def formula(self, t: Term) -> str:
        for variable in sorted(t.free, key=lambda variable: (variable.data.name, variable.arity)):
            self._name(variable, variable.data.name)
        return self._within(t, 0, _Binding.LOGIC)

    def definitions(self) -> list[str]:
        """An equation for each definition that the formulas so far use, directly or not."""
        lines = []
        for definition in self._definitions:
            self._inside = definition
            name, indices = self._names[definition], ", ".join(map(self.formula, definition.indices))
            line = f"{name}{f'({indices})' * bool(indices)} := {self.formula(definition.body)}"
            if definition.itself is not None and definition.requires is not None:
                line += f", where {self.formula(definition.itself)}[...] is {name}(...)"
                line += f", for {self.formula(definition.requires)}"
            lines.append(line)
        self._inside = None
        return lines

    def _name(self, named: object, wish: str) -> str:
        if named not in self._names:
            letters = (unicodedata.name(c, "").rpartition(" ")[2].lower() if c > "~" else c for c in wish[:100])
            stem = "_".join(re.findall(r"[A-Za-z0-9]+", "".join(letters)))[:_LONGEST_NAME]
            stem = stem if stem[:1].isalpha() else f"x{stem}"
            self._uses[stem] += 1
            self._names[named] = stem + f"#{self._uses[stem]}" * (self._uses[stem] > 1)
            if isinstance(named, Definition):
                self._definitions.append(named)
        return self._names[named]

    def _index(self, depth: int) -> str:
        return self._name((self._inside, depth), "jilrstuv"[depth % 8])

    def _within(self, t: Term, depth: int, least: int) -> str:
        self._parts += 1
        if self._parts > _MOST_PARTS:
            raise BadProofs(f"it is too large: a claim expands to over {_MOST_PARTS:,} parts")
        text, binding = self._spelt(t, depth)
        return text if binding >= least else f"({text})"

    def _listed(self, terms: tuple[Term, ...], depth: int) -> str:
        return ", ".join(self._within(t, depth, _Binding.LOGIC) for t in terms)

    def _spelt(self, t: Term, depth: int) -> tuple[str, int]:
        args = t.args
        if t.op in _INFIX and len(args) > 1:
            return self._infix(t, depth)
        match t.op:
            case "num":
                bits = max(abs(t.data.numerator), t.data.denominator).bit_length()
                self._parts += bits // 16
                if bits > 3 * _LONGEST_NUMBER:
                    raise BadProofs("it is too large: a claim holds a number that is too long to print")
                return str(t.data), _Binding.ATOM if t.data >= 0 and t.data.denominator == 1 else _Binding.PRODUCT
            case "var":
                text = self._name(t, t.data.name)
            case "bound":
                text = self._index(depth - 1 - t.data)
            case "lambda":
                return f"{self._index(depth)} -> {self._within(args[0], depth + 1, _Binding.LOGIC)}", _Binding.LOGIC
            case "apply" | "at":
                text = f"{self._within(args[0], depth, _Binding.ATOM)}[{self._listed(args[1:], depth)}]"
            case "call":
                text = self._call(t, depth)
            case "and" | "or" if not args:
                text = "true" if t.op == "and" else "false"
            case op if op in BINDERS and len(args) == 2:
                domain, body = self._listed(args[:1], depth), self._listed(args[1].args, depth + 1)
                text = f"{op}({self._index(depth)} in {domain}: {body})"
            case op:
                text = f"{op}({self._listed(args, depth)})" if args or OPERATIONS[op].variadic else op
        return text, _Binding.ATOM

    def _infix(self, t: Term, depth: int) -> tuple[str, int]:
        sign, binding = _INFIX[t.op]
        text = self._within(t.args[0], depth, binding + (binding not in (_Binding.SUM, _Binding.PRODUCT)))
        for part in t.args[1:]:
            inverted = _inverted(part, sign)
            text += sign if inverted is None else _INVERSES[sign]
            text += self._within(part if inverted is None else inverted, depth, binding + 1)
        return text, binding

    def _call(self, t: Term, depth: int) -> str:
        """`V{k := 2}` is V with 2 put for k. A variable that is not named in the braces stands for itself."""
        definition, count = t.data, len(t.data.indices)
        text = self._name(definition, definition.name) + f"({self._listed(t.args[:count], depth)})" * bool(count)
        changes = [
            f"{self._name(variable, variable.data.name)} := {self._within(value, depth, _Binding.LOGIC)}"
            for variable, value in zip(definition.variables[count:], t.args[count:], strict=True)
            if value is not variable or (self._inside is not None and variable in self._inside.indices)
        ]
        return text + f"{{{', '.join(changes)}}}" * bool(changes)


def _inverted(t: Term, sign: str) -> Term | None:
    """b, if `t` is −1·b in a sum, or b⁻¹ in a product."""
    if len(t.args) != 2 or (sign, t.op) not in ((" + ", "mul"), (" + ", "scale"), (" * ", "pow")):
        return None
    minus_one, rest = t.args[::-1] if t.op == "pow" else t.args
    return rest if minus_one.op == "num" and minus_one.data == -1 else None
