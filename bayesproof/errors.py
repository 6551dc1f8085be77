"""The exception for bad input. Every package raises it, so this module stands below them all, and imports nothing."""


class BadInput(ValueError):
    """What was given cannot be used. The message names the cause."""
