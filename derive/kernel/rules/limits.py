"""Limits, and what holds eventually."""
