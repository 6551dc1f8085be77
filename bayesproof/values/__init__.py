"""Reference values: named formulas and typed expressions, the cases to evaluate, tables, and typed priors."""

DEFAULT_SECONDS = 30.0  # for one value of a typed expression
