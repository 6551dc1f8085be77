"""Warnings about a contrast's assumptions."""

import re
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction

import pandas as pd

from bayesproof.arguments import option
from bayesproof.contrasts.samples import GroupSummary
from bayesproof.figures import fraction_text
from bayesproof.files.cells import fold, tidy

_SUBJECT = re.compile(r"((subj(ect)?|participant|patient|person|animal|pair)[ _.]?)?(id)?|subj(ect)?[ _.]?n[or]")


def on_independence(frame: pd.DataFrame, used: Collection[str]) -> str:
    names = ((tidy(label), column) for label, column in frame.items())
    repeated = (name for name, column in names if name and _SUBJECT.fullmatch(fold(name)) and not column.is_unique)
    if subject := next((name for name in repeated if name not in used), None):
        advice = f"If they name subjects, add {option(f'--random {subject}', f'random={subject!r}')}."
        return f"Rows are taken as independent, but the values of {subject!r} repeat. {advice}"
    return f"Rows are taken as independent. For repeated measures, name the subject in {option('--random', 'random=')}."


def on_weights(weights: Sequence[Fraction], null: Fraction) -> Iterator[str]:
    used = [weight for weight in weights if weight]
    if len(used) > 1 and (total := sum(used, Fraction())) and not null:
        question = "Should a rounded weight be a fraction, such as 1/3?"
        if abs(total) > max(map(abs, used)) / 10:
            question = "Is a minus sign missing?"
        yield f"The weights add up to {fraction_text(total)}, not 0, so θ depends on the overall mean. {question}"


def on_variances(summary: GroupSummary) -> Iterator[str]:
    """The pooled variance beside that of the weighted groups alone, as in Welch's test."""
    groups = summary.groups
    used = [row for row in zip(summary.weights, groups.sizes, groups.squares, strict=True) if row[0]]
    if len(groups.sizes) > 1 and not summary.adjusted_means and min(size for _, size, _ in used) >= 5:
        separate = sum(weight**2 / size * squares / (size - 1) for weight, size, squares in used)
        ratio = separate / (groups.pooled_variance * sum(weight**2 / size for weight, size, _ in used))
        if not 0.5 < ratio < 2:
            yield (
                "The groups' SDs differ, and all tests here assume one variance. With each group's own, "
                f"the standard error would be {float(ratio) ** 0.5:.2g} times as large."
            )
