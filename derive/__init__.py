"""Expressions, the proof kernel, and the derivations of both papers."""
