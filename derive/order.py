"""One fixed order of terms, so that normal forms and printed results do not depend on what the process did before."""

from zlib import crc32

from derive.kernel.terms import Mark, Term, memoised


class Reserved(Mark):
    """Marks an arbitrary element or a witness. Equations replace these before any other variable."""

    def __init__(self, rank: int) -> None:
        self.serial = 10**15 + rank


@memoised
def order(t: Term) -> tuple[int, int, str, int]:
    """A sort key: named variables by name, then fresh ones by age, then other terms by size and by their structure."""
    if t.op == "var":
        mark = t.data.mark
        return (0, 0, t.data.name, t.arity) if mark is None else (1, mark.serial, "", 0)
    return 2, _size(t), t.op, _digest(t)


@memoised
def _size(t: Term) -> int:
    return 1 + sum(map(_size, t.args))


@memoised
def _digest(t: Term) -> int:
    label = t.data.name if t.op in ("var", "call") else t.data
    return hash((crc32(f"{t.op} {label}".encode()), *map(_digest, t.args)))
