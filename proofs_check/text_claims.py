"""The claims of a `.claims` file, each with a proof for the kernel to check."""

import difflib
from collections.abc import Sequence
from os import PathLike

from bayesproof.errors import BadInput
from derive.claims_text import ClaimsText, TextClaim, UseLine, read_claims
from derive.kernel.rules import Rule
from derive.lemma import Lemma, Script
from derive.parsing import TypedIdentity
from derive.proof import Proof
from proofs_check.citable import LIBRARY, PAPERS, citables
from proofs_check.claim import Claim
from proofs_check.hints import Hinted, UseHint


def claims_in(path: str | PathLike[str]) -> list[Claim]:
    """The claims of a `.claims` file, in order. The file is read, and never run."""
    text, claims = read_claims(path), dict[str, Claim]()
    for written in text.claims:
        claims[written.name] = _claim(text, written, claims)
    if not claims:
        raise BadInput(f"{path} states nothing: it needs a line such as `claim square: (a+b)^2 = a^2 + 2*a*b + b^2`")
    return list(claims.values())


def _claim(text: ClaimsText, written: TextClaim, earlier: dict[str, Claim]) -> Claim:
    hints = [_looked_up(hint, earlier) if isinstance(hint, UseLine) else hint for hint in written.hints]
    lemmas = [link.lemma for claim in earlier.values() for link in claim.links or [claim]]

    def hinted() -> Script:
        return Hinted(hints, lemmas, written.identity.names).prove

    def stating(name: str, title: str, identity: TypedIdentity, script: Script, links: Sequence[Claim] = ()) -> Claim:
        lemma = Lemma(name, title, identity.hypotheses, identity.statement, script)
        labels = {"note": " ".join(identity.notes), "paper": text.title, "equation": written.equation}
        return Claim(name, lemma, typed=identity, links=tuple(links), **labels)  # type: ignore[arg-type]

    title = written.title or written.name
    if len(written.links) == 1:
        return stating(written.name, title, written.identity, hinted())
    links = [
        stating(f"{written.name}.{place}", f"Link {place} of {written.name}", link, hinted())
        for place, link in enumerate(written.links, 1)
    ]

    def link_by_link(p: Proof) -> None:
        for link in links:
            for defined in link.lemma.prove().evidence[:-1]:
                p.add(defined)
            p.use(link.lemma)

    return stating(written.name, title, written.identity, link_by_link, links)


def _looked_up(hint: UseLine, earlier: dict[str, Claim]) -> UseHint:
    source = earlier[hint.name].lemma if hint.claim else _ours(hint)
    variables = {x.data.name for t in (source.statement, *source.hypotheses) for x in t.free}
    if unknown := [name for name, _ in hint.values if name not in variables]:
        raise hint.place.error(f"{hint.name} has no variable {unknown[0]}; it has {', '.join(sorted(variables))}")
    return UseHint(source, dict(hint.values), hint.place)


def _ours(hint: UseLine) -> Lemma | Rule:
    """A rule, a lemma, or a claim of the two papers. A lemma's name may start with its module's."""
    names = []
    for one in citables(LIBRARY + PAPERS):
        if f".{one.module}.{one.name}".endswith(f".{hint.name}"):
            return one.source
        names.append(one.name)
    from proofs_check.ledger import CLAIMS

    for claim in CLAIMS:
        if claim.id == hint.name:
            return claim.lemma
    near = difflib.get_close_matches(hint.name, names, 3)
    advice = f"the nearest are {', '.join(near)}" if near else "`bayesproof lemmas` lists them"
    raise hint.place.error(f"no earlier claim, lemma or rule is named {hint.name}; {advice}")
