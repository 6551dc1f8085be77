"""Variable selection: the posterior over the subsets of many terms. docs/variables.md has the methods.

regression  the terms' columns and y, and the residual of any subset
hierarchy   which subsets are models, and their prior probabilities
shared_g    Bayes factors with one g for a model, and a table of them
own_g       Bayes factors with a g for each term
batches     their integrals, for many models at once
listing     sums over up to 2³⁰ models
sweeps      the residuals of all the neighbours of a model, as it changes
chains      tempered Gibbs sampling
search      rounds of those chains, until the Monte Carlo error is small
summary     what listing and search give
"""
