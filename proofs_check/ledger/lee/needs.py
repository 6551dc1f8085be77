"""What the paper assumes without saying so. Each is listed at the claims where it first matters."""

from derive.lee.intrinsic import distinct_pair, i
from derive.lee.marginals import some_variation
from derive.lee.model import first_weight_nonzero
from proofs_check.claim import Need

FIRST_WEIGHT = Need(
    first_weight_nonzero, "The parametrisation divides by γ₁, so the first group's weight must not be 0."
)
VARIATION = Need(some_variation, "The data must vary within some group, which needs n > k; else m₂ is infinite.")
DISTINCT_PAIR = Need(distinct_pair, "The two observations from group i must differ; else their marginal is infinite.")
LATER_GROUP = Need(i >= 2, "The doubled group must not be the first, whose mean has another form.")
