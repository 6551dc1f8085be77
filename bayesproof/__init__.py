"""Proofs of formulas, certified reference values, and Bayesian analyses of linear models.

The public names are listed in `__init__.pyi` and load on first use, so that a command pays only for what it needs.
"""

import ast
from importlib import import_module
from pathlib import Path

# lazy_loader reads a stub too, but not its imports from other packages.
_MODULES = {
    alias.name: "." * line.level + (line.module or "")
    for line in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(line, ast.ImportFrom)
    for alias in line.names
}
__all__ = sorted(_MODULES)


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from bayesproof.installation import refuse_hidden_packages

    refuse_hidden_packages()
    module = _MODULES[name]
    found = import_module(f".{name}", __name__) if module == "." else getattr(import_module(module, __name__), name)
    globals()[name] = found
    return found
