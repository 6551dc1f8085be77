"""Closed forms and their integrals over g, in float64, mpmath and Arb."""
