"""The strata of a design whose projections commute, and Theorem 2's marginal likelihood for it."""
