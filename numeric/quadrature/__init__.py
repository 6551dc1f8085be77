"""Integrals over z > 0 by the trapezoid rule in u = log z. docs/trust/certificates.md has the method and its proofs.

`floats`, `balls` and `adaptive` each have a `rule`, which gives nodes and weights that include the density.
"""
