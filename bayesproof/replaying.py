"""Checking stored proofs with the kernel alone."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bayesproof.display import Displayed
from bayesproof.errors import BadInput
from bayesproof.workers import checked_seconds
from bayesproof.workers.forking import map_in_stages
from derive.stored.format import MOST_BYTES, StoredClaim
from derive.stored.reading import BadProofs, checked, unpacked
from derive.stored.spelling import Spelling

DEFAULT_SECONDS = 300.0
_STEP_SECONDS = 10.0  # a step of a real proof takes milliseconds
_LONGEST_TEXT = 200
_SCOPE = "Each statement is defined and true wherever its hypotheses hold. Whether they ever do was not checked."


@dataclass(frozen=True)
class ReplayedClaim:
    """What the kernel has certified. The id and title are only what the author called it."""

    id: str
    title: str
    verdict: str
    hypotheses: Sequence[str]
    statement: str
    definitions: Sequence[str]


@dataclass(frozen=True, repr=False)
class Replayed(Displayed):
    """The claims of a file of proofs, all of which the kernel has checked."""

    claims: Sequence[ReplayedClaim]
    steps: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> Iterator[str]:
        for claim in self.claims:
            lines = [f"{claim.verdict}: {_quoted(claim.id)}, titled {_quoted(claim.title)}"]
            sections = {"if": claim.hypotheses, "then": [claim.statement], "where": claim.definitions}
            yield "\n".join(lines + [f"  {word:5}  {line}" for word, section in sections.items() for line in section])
        count = f"{len(self.claims):,} claim{'s' * (len(self.claims) > 1)}"
        yield f"{_SCOPE}\n{count}, in {self.steps:,} steps: all checked by the kernel."


def replay(path: str | Path, *, timeout: float = DEFAULT_SECONDS) -> Replayed:
    """Check the proofs that `verify(proofs=path)` stored, and say what they prove. Nothing in the file is run.

    A file that is damaged, is too large, or has one wrong step raises `BadInput`.
    """
    if not isinstance(path, str | Path):
        raise BadInput(f"path is the name of a file, not {type(path).__name__}")
    seconds = checked_seconds(timeout)
    if not Path(path).is_file():
        raise BadInput(f"cannot read {path}: {'it is not a file' if Path(path).exists() else 'there is no such file'}")
    if Path(path).stat().st_size > MOST_BYTES:
        raise BadInput(f"{path} is refused: it is too large, at over {MOST_BYTES:,} bytes")
    contents = Path(path).read_bytes()
    ((result, stopped),) = map_in_stages(lambda _: _stages(contents, seconds), [path], "Checking", 1, _STEP_SECONDS)
    if stopped or not isinstance(result, Replayed):
        raise BadInput(f"{path} is refused: {'one of its steps takes too much time or memory' if stopped else result}")
    return result


def _stages(contents: bytes, seconds: float) -> Iterator[Replayed | str]:
    """A sign of life every so often; then the result, or why the file is refused."""
    start = heard = time.monotonic()
    try:
        document, claims, printed = unpacked(contents), [], 0
        for claim in checked(document):
            if claim is not None:
                claims.append(_spelt(claim))
                if (printed := printed + len(repr(claims[-1]))) > MOST_BYTES:
                    raise BadProofs(f"it is too large: its claims expand to over {MOST_BYTES:,} characters")
            if (now := time.monotonic()) > heard + 0.1:
                if (heard := now) > start + seconds:
                    raise BadProofs(f"checking it takes longer than the time limit of {seconds:g} s")
                yield ""
        yield Replayed(claims, len(document["steps"])) if claims else "it holds no claim"
    except BadProofs as cause:
        yield str(cause)
    except RecursionError:
        yield "a claim is nested too deeply"


def _spelt(claim: StoredClaim) -> ReplayedClaim:
    spelling, verdict = Spelling(), "definition" if claim.defines else "proved"
    statement, *hypotheses = map(spelling.formula, (claim.statement, *claim.hypotheses))
    names = (text.encode(errors="replace").decode() for text in (claim.id, claim.title))
    return ReplayedClaim(next(names), next(names), verdict, hypotheses, statement, spelling.definitions())


def _quoted(text: str) -> str:
    """On one line, and so that it cannot pass for anything that we print."""
    return repr(text[:_LONGEST_TEXT] + "…" * (len(text) > _LONGEST_TEXT))
