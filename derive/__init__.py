"""Expressions, the proof kernel, and the derivations of both papers."""

from derive.kernel.terms import Term


def _text(t: Term) -> str:
    from derive.printing import text  # loaded only when a term is shown

    return text(t)


Term.printer = _text
