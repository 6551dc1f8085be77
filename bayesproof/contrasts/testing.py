"""From a user's data, weights and options to the exact problem that `numeric` solves."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bayesproof.contrasts.result import Contrast
from bayesproof.files import Columns, Factor, Kind, Similar, read_columns
from bayesproof.files.cells import listed, tidy
from bayesproof.files.factors import crossed
from bayesproof.formula import parse_formula
from numeric.bayes_factors import ALTERNATIVE, SIZES, T
from numeric.contrast import ContrastTest, Groups
from numeric.exact import exact

MAX_GROUPS = 2_000

PerGroup = Mapping[Any, Any] | pd.Series | Iterable[Any]


def contrast(
    frame: pd.DataFrame,
    formula: str,
    weights: Mapping[Any, Any],
    *,
    null: Any = 0,
    alternative: str = "two-sided",
    level: float = 0.95,
    digits: int | None = None,
    sizes: str | None = None,
    sds: str | None = None,
    similar: Similar | None = None,
) -> Contrast:
    """Test Σγⱼμⱼ = `null` for normal groups with one variance, by the t test and by two objective Bayes factors.

    `formula` is "y ~ group", or "y ~ a:b" for the cells of several factors. `weights` gives γⱼ by level, as numbers
    or as text such as "1/3". A level that is left out has the weight 0, and still informs the variance. `alternative`
    is "two-sided", "greater" or "less", and `level` is that of the interval. With `digits`, the log Bayes factors are
    certified to that many digits. If each row is a group's mean, `sizes` and `sds` name the columns that go with it.

    >>> plants = pd.read_csv("examples/data/PlantGrowth.csv")
    >>> result = contrast(plants, "weight ~ group", weights={"trt2": 1, "trt1": -1}, digits=20)
    >>> print(result.log_bf["divergence"])
    2.0575506655365557029
    """
    if not isinstance(weights, Mapping | pd.Series):
        raise ValueError("weights go by the names of levels, as in {'a': 1, 'b': -1}")
    if (sizes is None) != (sds is None):
        raise ValueError("a table of summaries needs both its column of sizes and its column of SDs")
    parsed = parse_formula(formula, map(tidy, getattr(frame, "columns", ())))
    if parsed.response is None or len(parsed.terms) != 1 or len(parsed.terms[0].variables) != len(parsed.columns):
        raise ValueError(f"a contrast needs a formula like 'y ~ group', or 'y ~ a:b' for cells, not {formula!r}")
    kinds: dict[str, Kind] = {name: "numbers" for name in (parsed.response, sizes, sds) if name is not None}
    columns = read_columns(frame, kinds | dict.fromkeys(parsed.columns, "factor"), similar=similar)
    response, factor = columns.numbers[parsed.response], crossed([columns.factors[name] for name in parsed.columns])
    if len(factor.levels) == 1:
        raise ValueError(f"{factor.name!r} has only one level, {factor.levels[0]!r}, so there is nothing to compare")
    _limit_groups(factor)

    given = _by_code(factor, weights, "weights")
    if sizes is None or sds is None:
        groups = Groups.from_rows(*response.exact, factor.codes)
        _refuse_stray_labels(factor, groups, given, columns)
    else:
        groups = _summary_rows(factor, columns, (sizes, parsed.response, sds))
    return _test(factor, groups, given, null, alternative, level, digits, response.name, columns)


def contrast_from_summary(
    sizes: PerGroup,
    means: PerGroup,
    sds: PerGroup,
    weights: PerGroup,
    *,
    null: Any = 0,
    alternative: str = "two-sided",
    level: float = 0.95,
    digits: int | None = None,
) -> Contrast:
    """`contrast`, from each group's size, mean and standard deviation (with the divisor n − 1).

    Each argument maps the groups' names to numbers, in any order. A plain list follows the order of the first argument
    that has names.

    >>> result = contrast_from_summary([10, 12], [5.1, 6.4], [1.2, 1.1], weights={"before": -1, "after": 1})
    >>> round(result.t, 3)
    2.649
    """
    given = {"sizes": sizes, "means": means, "sds": sds, "weights": weights}
    for what, values in given.items():
        if isinstance(values, str) or not np.iterable(values):
            raise ValueError(f"{what} needs a number for each group, in a list or by name")
    named = {what: values for what, values in given.items() if isinstance(values, Mapping | pd.Series)}
    lists = {what: list(values) for what, values in given.items() if what not in named}
    names = next(iter(named.values())).keys() if named else range(1, len(lists["sizes"]) + 1)
    factor = Factor("group", np.arange(len(names)), tuple(map(tidy, names)))
    _limit_groups(factor)
    for what, values in lists.items():
        if len(values) != len(names):
            raise ValueError(f"there are {len(names)} groups, but {what} has {len(values)} numbers")
    by_code = {what: dict(enumerate(values)) for what, values in lists.items()}
    by_code |= {what: _by_code(factor, values, what) for what, values in named.items()}
    summaries = []
    for what in ("sizes", "means", "sds"):
        if absent := [name for code, name in enumerate(factor.levels) if code not in by_code[what]]:
            raise ValueError(f"{what} has no number for {listed(absent)}")
        summaries.append([by_code[what][code] for code in range(len(names))])
    groups = _summarised(factor, *summaries)
    return _test(factor, groups, by_code["weights"], null, alternative, level, digits, "the response", None)


def _test(
    factor: Factor,
    groups: Groups,
    weights: Mapping[int, Any],
    null: Any,
    alternative: str,
    level: float,
    digits: int | None,
    response: str,
    columns: Columns | None,
) -> Contrast:
    gammas = tuple(_weight(weights.get(code, 0), name) for code, name in enumerate(factor.levels))
    if not any(gammas):
        raise ValueError("every weight is 0, so there is nothing to test")
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise ValueError(f"the interval's level must lie between 0 and 1, as 0.95 does, not {level!r}")
    if groups.dof == 0:
        raise ValueError("every group has one observation, which leaves nothing to estimate the variance from")
    if not any(groups.squares):
        cause = "is constant" if len(set(groups.means)) == 1 else "is fitted perfectly by the groups' means"
        raise ValueError(f"{response} {cause}: it has no variation within groups to compare the contrast with")
    test = ContrastTest(groups, gammas, _decimal(null, "null"), ALTERNATIVE.read(alternative))
    if abs(test.estimate - test.null) > exact(T.high) * test.standard_error:
        raise ValueError(
            f"|t| is over {T.high}: {response} varies within groups by no more than rounding would, "
            "beside the estimate's distance from the null"
        )
    log_bf = {"divergence": test.log_bf_divergence(digits), "intrinsic": test.log_bf_intrinsic(digits)}
    doubled = dict(zip(factor.levels, test.log_bf_each_doubled(digits), strict=True))
    return Contrast(test, factor.levels, log_bf, doubled, level, digits, columns)


def _limit_groups(factor: Factor) -> None:
    if len(factor.levels) > MAX_GROUPS:
        raise ValueError(
            f"{factor.name!r} has {len(factor.levels):,} levels, and the limit is {MAX_GROUPS:,}. "
            "Keep only the groups of interest; if it is a covariate, use select"
        )


def _by_code(factor: Factor, values: Mapping[Any, Any] | pd.Series, what: str) -> dict[int, Any]:
    by_code: dict[int, Any] = {}
    for label, value in values.items():
        code = factor.find(":".join(map(tidy, label)) if isinstance(label, tuple) else label)
        if code in by_code:
            raise ValueError(f"{what} names the level {factor.levels[code]!r} twice")
        by_code[code] = value
    return by_code


def _refuse_stray_labels(factor: Factor, groups: Groups, weights: Mapping[int, Any], columns: Columns) -> None:
    """A misspelt label would otherwise take its row out of a group in silence."""
    for code, size in enumerate(groups.sizes):
        if size == 1 and code not in weights:
            label, row = factor.levels[code], columns.rows[int(np.argmax(factor.codes == code))]
            raise ValueError(
                f"the level {label!r} of {factor.name!r} occurs only in row {row} and has no weight. "
                "Mend it if it is misspelt, or give it the weight 0"
            )


def _summary_rows(factor: Factor, columns: Columns, names: tuple[str, str, str]) -> Groups:
    if len(columns.dropped):
        raise ValueError(f"the summary in row {columns.dropped[0]} is incomplete; for a group of one, the SD is 0")
    if len(factor.codes) > len(factor.levels):
        repeated = factor.levels[int(np.bincount(factor.codes).argmax())]
        raise ValueError(f"a table of summaries has one row for each group, but {repeated!r} has several")
    order = np.argsort(factor.codes)
    return _summarised(factor, *(list(np.array(columns.numbers[name].fractions())[order]) for name in names))


def _summarised(factor: Factor, sizes: list[Any], means: list[Any], sds: list[Any]) -> Groups:
    counts, centres, spreads = [], [], []
    for name, size, mean, sd in zip(factor.levels, sizes, means, sds, strict=True):
        count = _decimal(size, f"the size of {name!r}")
        if count % 1 or not 1 <= count <= exact(SIZES.high):
            raise ValueError(f"the size of {name!r} must be {SIZES.domain}, not {size}")
        spread = Fraction() if count == 1 and pd.isna(sd) else _decimal(sd, f"the SD of {name!r}")
        if spread < 0:
            raise ValueError(f"the SD of {name!r} is negative")
        counts.append(int(count))
        centres.append(_decimal(mean, f"the mean of {name!r}"))
        spreads.append(spread)
    return Groups.from_summaries(counts, centres, spreads)


def _decimal(value: Any, name: str) -> Fraction:
    """A float means the decimal that it prints as, as it does in a column of data."""
    number = exact(str(value) if isinstance(value, float | np.floating) else value, name)
    if abs(number) > 10**150:
        raise ValueError(f"{name} is over 1e150; change its units")
    return number


def _weight(value: Any, level: str) -> Fraction:
    """The float 1/3 means a third, so that weights which should cancel an offset do."""
    weight = _decimal(value, f"the weight of {level!r}")
    simple = weight.limit_denominator(100_000)
    return simple if isinstance(value, float) and float(simple) == value else weight
