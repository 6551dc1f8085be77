"""Counting the correct digits in another program's results."""

from bayesproof.auditing.comparing import audit
from bayesproof.auditing.result import Audit, Row

__all__ = ["Audit", "Row", "audit"]
