"""How a claims file cites a result: at given values, or from right to left."""

from derive.proof.citing import at, backwards

__all__ = ["at", "backwards"]
