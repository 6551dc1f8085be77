"""Min and Sun (2016): g-priors for grouped covariates, and for ANOVA.

The blocks have any finite set of indices J, beside the base block o. The paper has J = {1, …, m} and o = 0, except in
Appendix C, where the blocks are the nonempty subsets of the factors and o = ∅.
"""
