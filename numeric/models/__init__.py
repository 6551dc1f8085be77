"""Bayes factors of linear models with grouped covariates.

Block j adds hⱼKⱼ to the covariance of y/σ. The matrix Kⱼ holds the prior's scale, so every hⱼ has one standard law.

    design      what a block is, and the data sorted into cells
    layouts     exact strata of orthogonal factors, from counts or from an ANOVA table
    columns     the blocks' columns, on few rows
    reduction   any other design, as small matrices
    likelihood  what the rules need from a model
    strata      the likelihood where the Kⱼ commute (Theorem 2)
    matrices    the likelihood where they do not (Theorem 1), and the search for strata
    patterns    the covariance of random terms, subject by subject
    subjects    the likelihood from that, for several random terms
    polynomials the likelihood from exact coefficients, for fits too close for float64
    axes        the steps and ranges that integrals over h need
    factorised  integrals that factorise given 1/σ², for many models and data sets at once
    grid        integrals over a few g's
    sampling    integrals over many
    slices      the same, slice by slice, where random terms leave no residual
    tree        a density to draw from, where the design is near to balance
    proposal    and one that is fitted to weighted points, where it is not
    integrator  the choice among these rules
    compare     the choice of a likelihood, model by model
    exact       likelihoods in exact arithmetic
    digits      the integrals of orthogonal blocks in Arb
    space       sets of models, their probabilities, and inclusion probabilities
"""
