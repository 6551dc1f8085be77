"""Three of our packages have common names, which a user's own file can hide."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from bayesproof.errors import BadInput

ROOT = Path(__file__).resolve().parents[1]


class HiddenPackage(ImportError, BadInput):
    """It is bad input too, and the program reports it as such."""


def refuse_hidden_packages() -> None:
    for name in ("derive", "numeric", "proofs_check"):
        spec = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)
        if spec and spec.origin and Path(os.path.dirname(spec.origin)).resolve() != (ROOT / name).resolve():
            raise HiddenPackage(f"{spec.origin} hides bayesproof's own package `{name}`; rename it")
