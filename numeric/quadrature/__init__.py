"""Integrals over z > 0 by the trapezoid rule in u = log z. docs/certificates.md has the method and its proofs."""
