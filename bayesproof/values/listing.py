"""Showing the catalogue of formulas, and reading `key=value` words."""

from collections.abc import Iterable
from typing import Any

from bayesproof.errors import BadInput
from bayesproof.figures import exp_text
from bayesproof.values.typed import TypedEntry
from numeric.catalogue import CatalogueEntry, find


def read_assignments(words: Iterable[str]) -> dict[str, str]:
    """The inputs that a command line gives.

    >>> read_assignments(["t=2.5", "sizes=5,5,5"])
    {'t': '2.5', 'sizes': '5,5,5'}
    """
    texts: dict[str, str] = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not (key and equals):
            raise BadInput(f"{word!r} is not key=value; type inputs with no spaces, as in t=2.5 or sizes=5,5,5")
        if key in texts:
            raise BadInput(f"{key} is given twice")
        texts[key] = text
    return texts


def scale_lines(name: str, value: str) -> list[str]:
    """The line that says of a formula's value that it is a log, if it is one.

    >>> scale_lines("log_bf_t", "2.844"), scale_lines("u_gamma", "0.5")
    (['a natural log: BF₁₀ = 17.18'], [])
    """
    if name.startswith("log_bf"):
        return [f"a natural log: BF₁₀ = {exp_text(float(value))}"]
    return ["a natural log"] if find(name).is_log else []


def overview(entries: Iterable[CatalogueEntry]) -> str:
    """Each formula with its inputs, in brackets if they may be left out, and what it is."""
    lines = []
    for entry in entries:
        inputs = (f"[{spec.name}]" if spec.name in entry.defaults else spec.name for spec in entry.inputs)
        lines += [f"{entry.name} {' '.join(inputs)}", f"    {entry.summary}"]
    return "\n".join(lines)


def explanation(entry: CatalogueEntry) -> str:
    """What to type for a formula."""
    lines = [f"{entry.name} needs its inputs, as key=value"]
    if isinstance(entry, TypedEntry):
        return "\n".join([*lines, *(f"  {spec.name}: {spec.meaning}" for spec in entry.inputs)])
    for spec in describe(entry)["inputs"]:
        domain = f"a list, each {spec['domain']}" if spec["list"] else spec["domain"]
        default = f"; {spec['default']} by default" if spec["default"] else "" if spec["required"] else "; optional"
        lines.append(f"  {spec['name']}: {spec['meaning']} ({domain}{default})")
    example = " ".join(f"{key}={text}" for key, text in entry.hard_cases[0].items())
    return "\n".join([*lines, f"Example: bayesproof value {entry.name} {example}"])


def describe(entry: CatalogueEntry) -> dict[str, Any]:
    """A formula and its inputs, as JSON data."""
    defaults = entry.defaults
    inputs = [
        {
            "name": spec.name,
            "meaning": spec.meaning,
            "domain": spec.domain,
            "list": spec.is_list,
            "required": spec.name not in defaults,
            "default": None if defaults.get(spec.name) is None else str(defaults[spec.name]),
        }
        for spec in entry.inputs
    ]
    return {
        "name": entry.name,
        "summary": entry.summary,
        "formula": entry.formula,
        "prior": entry.prior,
        "inputs": inputs,
    }
