"""Variable selection: the posterior over the subsets of many terms.

    variables   from a design to a regression, and to the Bayes factors of many of its models
    regression  the terms' columns and y, and the residual of any subset
    hierarchy   which subsets are models, and their prior probabilities
    shared_g    Bayes factors with one g for a model, and a table of them
    digits      the same, certified
    own_g       Bayes factors with a g for each term
    batches     their integrals, for many models at once
    listing     sums over up to 2³⁰ models
    sweeps      the residuals of all the neighbours of a model, as it changes
    chains      tempered Gibbs sampling
    search      rounds of those chains, until the Monte Carlo error is small
    summary     what listing and search give

docs/reference/variables.md has the methods.
"""
