"""Priors for a typed model: `derive.priors` states each formula, and here it gets its verdict."""
