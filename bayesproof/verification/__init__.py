"""What a reader sees of the proofs: verdicts, single claims, and the report."""

from bayesproof.verification.showing import Shown, show
from bayesproof.verification.verifying import Verification, verify

__all__ = ["Shown", "Verification", "show", "verify"]
