"""Assumptions without which a claim fails. Each is listed at the claims where it first matters."""

from derive.lee.intrinsic import distinct_pair, i
from derive.lee.marginals import some_variation
from derive.lee.model import first_weight_nonzero
from proofs_check.claim import Need

FIRST_WEIGHT = Need(first_weight_nonzero, "The first group's weight is not 0, since the parametrisation divides by γ₁.")
VARIATION = Need(some_variation, "The data vary within some group, which needs n > k; else m₂ is infinite.")
DISTINCT_PAIR = Need(distinct_pair, "The two observations from group i differ; else their marginal is infinite.")
LATER_GROUP = Need(i >= 2, 'The doubled group is not the first, which the paper leaves to "similarly".')
