"""What a person touches: commands, data files, model formulas, reports and plots.

The public names are listed in `__init__.pyi` and load on first use, so that a command pays only for what it needs.
"""

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__:
        from bayesproof.installation import refuse_hidden_packages

        refuse_hidden_packages()
    globals()[name] = found = _load(name)
    return found
