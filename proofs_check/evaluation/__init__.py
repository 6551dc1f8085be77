"""The value of a term at a point, computed from its definition by code that knows nothing of proofs."""
