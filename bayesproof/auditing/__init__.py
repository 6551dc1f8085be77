"""Counting the correct digits in another program's results."""

from bayesproof.auditing.comparing import audit
from bayesproof.auditing.result import Audit, AuditedRow

__all__ = ["Audit", "AuditedRow", "audit"]
