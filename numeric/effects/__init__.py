"""Posterior estimates and predictions, for one model or averaged over many.

Given the g's, the coefficients have a t law and σ² an inverse gamma one. So the posterior is a mixture over the nodes
that give the Bayes factor, and no chain is needed.

    coding      the terms' columns, and the linear combinations of their coefficients that are reported
    components  the laws of the coefficients at a batch of nodes
    ridge       those laws for any model
    shrinkage   and for many models with one g each
    mixtures    moments and quantiles of a mixture
    posterior   all of it together
"""
