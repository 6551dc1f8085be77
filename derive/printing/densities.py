"""A named density, written out so that its parametrisation is never in doubt."""

from derive.distributions import Distribution
from derive.kernel.definitions import unfolded
from derive.kernel.notation import And, In, variable
from derive.printing.page import Page
from derive.printing.styles import Style


def density_line(distribution: Distribution, style: Style) -> str:
    """
    >>> from derive.distributions import DISTRIBUTIONS
    >>> from derive.printing import TEXT
    >>> density_line(DISTRIBUTIONS["Exponential"], TEXT)
    'Exp(x | b) = b exp(−b x) for x ∈ (0, ∞), where b > 0'
    """
    x, *parameters = (variable(index.data.name) for index in distribution.density.indices)
    law = distribution.at(*parameters)
    density, support, constraints = law.density(x), In(x, law.support), And(*law.constraints)
    page = Page([density, unfolded(density), support, constraints], style, unfold=False)
    line = f"{page.write(density)} = {page.write(unfolded(density))}{style.words(' for ')}{page.write(support)}"
    return line + (style.words(", where ") + page.write(constraints) if law.constraints else "")
