"""Finding claims: in the ledger or in a user's file, and by id, display or name."""

import difflib
import re
import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from typing import TypeAlias

from bayesproof.errors import BadInput
from derive.kernel.rules import RULES, Rule
from derive.lemma import Lemma, ProofError, Proved
from proofs_check.citable import citables
from proofs_check.claim import Claim
from proofs_check.time_limit import OutOfTime, run_within

Claims: TypeAlias = str | Path | Iterable[Claim | Lemma] | None
_LEAST_TO_LOAD = 10.0  # seconds


def load(claims: Claims, seconds: float) -> list[Claim]:
    """The ledger's claims, a file's, or those given."""
    if claims is None:
        from proofs_check.ledger import CLAIMS

        return list(CLAIMS)
    found = list(dict.fromkeys(_in_file(Path(claims), seconds) if isinstance(claims, str | Path) else claims))
    if not all(isinstance(one, Claim | Lemma) for one in found):
        raise BadInput("claims is the path of a claims file, or a list of Claims and Lemmas")
    wrapped = {claim.lemma for claim in found if isinstance(claim, Claim)}
    loaded = [one if isinstance(one, Claim) else as_claim(one) for one in found if one not in wrapped]
    if twice := [name for name, count in Counter(claim.id for claim in loaded).items() if count > 1]:
        raise BadInput(f"two claims are named {twice[0]}")
    return loaded


def as_claim(source: Lemma | Rule) -> Claim:
    """A rule becomes a claim with no proof."""
    lemma = (
        Lemma(source.name, source.words, source.hypotheses, source.statement) if isinstance(source, Rule) else source
    )
    return Claim(source.name, lemma)


def _in_file(path: Path, seconds: float) -> list[Claim | Lemma]:
    if not path.is_file():
        raise BadInput(f"cannot read {path}: {'it is not a file' if path.exists() else 'there is no such file'}")
    if path.suffix.lower() not in (".py", ".claims", ".txt"):
        raise BadInput(f"{path} is not a claims file: its name must end in .claims, or in .py for Python")
    try:
        read = _in_python if path.suffix.lower() == ".py" else _in_text
        return run_within(max(seconds, _LEAST_TO_LOAD), lambda: read(path))
    except OutOfTime:
        raise BadInput(f"{path} did not finish loading within the time limit") from None


def _in_text(path: Path) -> list[Claim | Lemma]:
    from proofs_check.text_claims import claims_in  # the prover is slow to load

    return list(claims_in(path))


def _in_python(path: Path) -> list[Claim | Lemma]:
    sys.path.append(folder := str(path.resolve().parent))  # so that it can import its neighbours
    try:
        with running_users_code(path):
            namespace = runpy.run_path(str(path))
    finally:
        sys.path.remove(folder)
    ours = set(_our_statements())
    found = [one for one in _statements(namespace.values()) if one not in ours]
    if not found:
        raise BadInput(f"{path} states nothing: it needs a Lemma or a Claim at module level")
    return found


@contextmanager
def running_users_code(claims: Claims) -> Iterator[None]:
    """A fault in a user's file becomes one message with its line, and what the file prints goes to standard error."""
    if not isinstance(claims, str | Path):
        yield
        return
    try:
        with redirect_stdout(sys.stderr):
            yield
    except SyntaxError as error:
        raise BadInput(f"{error.filename or claims}, line {error.lineno or 1}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(Path(claims))]
        if not frames:
            raise
        raise BadInput(f"{claims}, line {frames[-1].lineno}: {type(error).__name__}: {error}") from error


def _statements(values: Iterable[object]) -> Iterator[Claim | Lemma]:
    for value in values:
        for one in value if isinstance(value, list | tuple) else [value]:
            if isinstance(one, Claim | Lemma):
                yield one


def _our_statements() -> Iterator[Claim | Lemma]:
    """Those of the modules loaded so far."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("derive.", "proofs_check.")):
            for one in _statements(vars(module).values()):
                yield from (one, one.lemma) if isinstance(one, Claim) else (one,)


def select(claims: Sequence[Claim], names: Sequence[str]) -> list[Claim]:
    """The claims that have one of `names` as their id, their display or the start of their id, in their own order."""
    chosen = set[str]()
    for name in names:
        found = _called(claims, name) or [claim for claim in claims if claim.id.lower().startswith(name.lower())]
        if not (found and name):
            raise unknown(name, _names(claims))
        chosen.update(claim.id for claim in found)
    return [claim for claim in claims if claim.id in chosen or not names]


def _called(claims: Sequence[Claim], name: str) -> list[Claim]:
    """Those with exactly this id or display, or an id that goes on after a dot: `lee.eq30` and `lee.eq30.printed`."""
    wanted = re.escape(name.strip())
    return [
        claim
        for claim in claims
        if any(re.fullmatch(wanted, known, re.IGNORECASE) for known in (*claim.displays, f"({claim.equation})"))
        or re.fullmatch(rf"{wanted}(\..*)?", claim.id, re.IGNORECASE)
    ]


def find(claims: Sequence[Claim], name: str, seconds: float) -> list[Claim] | Rule:
    """The claim with this id, the claims about this display, or else the rule or the lemmas of this name."""
    exact = [one for claim in claims for one in (claim, *claim.links) if one.id == name][:1]
    if found := exact or [c for c in claims if name.lower() in map(str.lower, (c.id, *c.displays))]:
        return found
    if name in RULES:
        return RULES[name]
    library = [one.source for one in citables() if isinstance(one.source, Lemma)]
    ours = dict.fromkeys([*library, *(one for one in _our_statements() if isinstance(one, Lemma))])
    lemmas = list(ours)
    with suppress(OutOfTime):
        lemmas[:0] = run_within(seconds, lambda: cited_by(claim.lemma for claim in claims if claim.lemma not in ours))
    named = [claim for claim in claims if claim.lemma.name == name]
    if found := named or [as_claim(lemma) for lemma in dict.fromkeys(lemmas) if lemma.name == name]:
        return found
    raise unknown(name, [*_names(claims), *RULES, *(lemma.name for lemma in lemmas)])


@cache
def proof_of(lemma: Lemma) -> Proved | None:
    """For layout only: a verdict never comes from here."""
    try:
        return lemma.prove()
    except ProofError:
        return None


def cited_by(lemmas: Iterable[Lemma]) -> list[Lemma]:
    """Every lemma that these rest on, each after those that it cites."""
    found: dict[Lemma, None] = {}
    seen = set[Lemma]()

    def visit(lemma: Lemma) -> None:
        if lemma not in seen:
            seen.add(lemma)
            proved = proof_of(lemma)
            for cited in proved.lemmas if proved else ():
                visit(cited)
                found[cited] = None

    for lemma in lemmas:
        visit(lemma)
    return list(found)


def _names(claims: Sequence[Claim]) -> list[str]:
    return [name for claim in claims for name in (claim.id, *claim.displays)]


def unknown(name: str, names: Iterable[str]) -> BadInput:
    names = list(dict.fromkeys(names))
    within = [known for known in names if name and name.lower() in known.lower()]
    nearest = list(dict.fromkeys(within + difflib.get_close_matches(name, names, 4, cutoff=0.4)))[:4]
    hint = f"the nearest are {', '.join(nearest)}" if nearest else "`bayesproof verify --full` lists the ids"
    if name.endswith((".claims", ".py")):
        hint = "give a file as `--claims`"
    return BadInput(f"nothing is named {name!r}; {hint}")
