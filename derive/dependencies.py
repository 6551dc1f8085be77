"""What a theorem rests on."""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from derive.kernel import rules
from derive.kernel.theorem import Theorem

# The small rules and the certificates behind the steps "logic" and "algebra" are reported under those two names.
_TOPICS = {rules.logic: "logic", rules.signs: "logic", rules.algebra: "algebra"}
_LABELS = {rule: _TOPICS.get(topic, rule.name) for topic, listed in rules.TOPICS.items() for rule in listed}
_CERTIFICATES = {"propagate": "logic", "linear": "logic", "sign": "logic", "polynomial": "algebra"}
_KEPT: WeakKeyDictionary[Theorem, frozenset[str]] = WeakKeyDictionary()


def premises(arguments: tuple[object, ...]) -> Iterator[Theorem]:
    """The theorems among the arguments of a step."""
    for argument in arguments:
        if type(argument) is Theorem:
            yield argument
        elif type(argument) is tuple:
            yield from premises(argument)


def rules_behind(theorems: Iterable[Theorem]) -> frozenset[str]:
    pending, kept, found = list(theorems), dict(_KEPT), set[str]()
    seen = set(pending)
    for theorem in pending:
        if theorem in kept:
            found |= kept[theorem]
            continue
        if theorem.step == "axiom":
            found.add(_LABELS[theorem.arguments[0]])
        elif theorem.step in _CERTIFICATES:
            found.add(_CERTIFICATES[theorem.step])
        for premise in premises(theorem.arguments):
            if premise not in seen:
                seen.add(premise)
                pending.append(premise)
    return frozenset(found)


def keep_rules(theorem: Theorem) -> None:
    """Remember the rules behind a lemma, so that those who cite it need not go through its proof again."""
    _KEPT[theorem] = rules_behind([theorem])
