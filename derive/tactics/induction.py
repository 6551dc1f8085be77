"""How a claims file argues by induction: over a range of integers, or over a finite set."""

from derive.proof.induction import induction, set_induction

__all__ = ["induction", "set_induction"]
