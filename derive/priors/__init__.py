"""Priors for any model: the definitions that the papers use, and their derivation from a typed density."""
