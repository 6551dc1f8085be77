"""Certified Bayes factors with one g, from each model's exact R²."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from numeric import one_block
from numeric.arrays import Flags
from numeric.certified import Certified, certify
from numeric.models.design import Block, CodedDesign
from numeric.models.digits import check_limits
from numeric.models.exact import ExactColumns
from numeric.models.strata import StrataSums
from numeric.priors import Prior


def certified_with_one_g(
    data: CodedDesign | StrataSums,
    blocks: Sequence[Block],
    kept: Sequence[Block],
    models: Flags,
    prior: Callable[[int, int], Prior[Fraction]],
    digits: int,
) -> list[Certified | None]:
    """The models of pooled blocks against the null, which comes first. `prior` takes a model's rank, and ν."""
    check_limits(models, digits)
    if isinstance(data, StrataSums):
        inside, dof = models[1:] @ (data.weights > 0), data.dof
        ranks, shares = list(inside @ data.ranks), inside @ data.squares / (data.sse + data.squares.sum())
    else:
        columns = ExactColumns(data, blocks, kept)
        pooled = [block for model in models[1:] for block in columns.orthogonal(model) or ()]  # one for each model
        dof, ranks, shares = columns.dof, [block.rank for block in pooled], [block.explained for block in pooled]
    values: list[Certified | None] = [certify(Fraction, digits)]
    for rank, explained in zip(map(int, ranks), shares, strict=True):
        block = one_block.OneBlock(explained / (1 - explained), dof, rank, prior(rank, dof))
        values.append(certify(partial(one_block.enclose, block), digits))
    return values
