"""Reference values: the list of formulas, the cases at which they are evaluated, tables, and typed priors."""
