"""Bayes factors of linear models with grouped covariates.

Block j adds hⱼKⱼ to the covariance of y/σ. The matrix Kⱼ holds the prior's scale, so every hⱼ has one standard law.

    design      what a block is, and the data sorted into cells
    layouts     exact strata of orthogonal factors, from counts or from an ANOVA table
    reduction   any other design, as small matrices
    strata      the likelihood where the Kⱼ commute (Theorem 2)
    matrices    the likelihood where they do not (Theorem 1), and the search for strata
    polynomials the same from exact coefficients, for fits too close for float64
    laws        the steps and ranges that integrals over h need
    factorised  integrals that factorise given 1/σ², for many models and data sets at once
    grid        integrals over a few g's
    sampling    integrals over many
    proposal    the density that they draw from
    integrator  the choice among these rules
    compare     the choice of a likelihood, model by model
    exact       likelihoods in exact arithmetic
    digits      the integrals of orthogonal blocks in Arb
    space       sets of models, their probabilities, and inclusion probabilities
"""
