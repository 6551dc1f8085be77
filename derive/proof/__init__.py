"""Proof scripts: their steps, and how each is justified. Nothing here is trusted: the kernel checks every step."""

from derive.proof.script import Chain, Proof, Reason, Step

__all__ = ["Chain", "Proof", "Reason", "Step"]
