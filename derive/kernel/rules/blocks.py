"""Block matrices, defined from the matrices that pick a block out."""

from derive.kernel.definitions import Definition
from derive.kernel.notation import *
from derive.kernel.terms import Term, make

_n, _p, _q, _r = variables("n p q r")
_A, _B, _C, _D = Matrix("A", _n, _p), Matrix("B", _n, _q), Matrix("C", _r, _p), Matrix("D", _r, _q)
_J, (_blocks, _sizes) = variable("J"), families("A p")


def _blockwise(name: str, latex: str, body: Term) -> Definition:
    """A definition whose indices are all its variables, in alphabetical order."""
    return Definition(name, latex, tuple(sorted(body.free, key=lambda v: v.data.name)), body)


def _side_by_side(left: Term, right: Term) -> Term:
    return left @ First(_p, _q) + right @ Second(_p, _q)


BESIDE = _blockwise("beside", r"\begin{pmatrix} #1 & #2 \end{pmatrix}", _side_by_side(_A, _B))
BLOCKS = _blockwise(
    "blocks",
    r"\begin{pmatrix} #1 & #2 \\ #3 & #4 \end{pmatrix}",
    First(_n, _r).T @ _side_by_side(_A, _B) + Second(_n, _r).T @ _side_by_side(_C, _D),
)
BLOCK_ROW = _blockwise(
    "block_row",
    r"\operatorname{row}_{#2}\left(#1\right)",
    Sum(_J, lambda j: Matrix(_blocks[j], _n, _sizes[j]) @ Part(_J, _sizes, j)),
)
BLOCK_DIAGONAL = _blockwise(
    "block_diagonal",
    r"\operatorname{diag}_{#2}\left(#1\right)",
    Sum(_J, lambda j: Part(_J, _sizes, j).T @ Matrix(_blocks[j], _sizes[j], _sizes[j]) @ Part(_J, _sizes, j)),
)


def Beside(left: Term, right: Term) -> Term:
    return BESIDE(left, right, *left.shape, right.shape[1])


def Blocks(top_left: Term, top_right: Term, bottom_left: Term, bottom_right: Term) -> Term:
    return BLOCKS(top_left, top_right, bottom_left, bottom_right, *top_left.shape, *bottom_right.shape[::-1])


def BlockRow(indices: Term, block: Indexed) -> Term:
    """The blocks side by side."""
    rule = Lambda(block)
    rows, columns = rule.args[0].shape
    return BLOCK_ROW(rule, indices, rows, make("lambda", columns))


def BlockDiagonal(indices: Term, block: Indexed) -> Term:
    rule = Lambda(block)
    return BLOCK_DIAGONAL(rule, indices, make("lambda", rule.args[0].shape[0]))
