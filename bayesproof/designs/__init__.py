"""The strata and the closed-form marginal likelihood of a design."""

from bayesproof.designs.reading import derive_design, read_matrices
from bayesproof.designs.result import Design
from derive.designs.strata import NotCommuting

__all__ = ["Design", "NotCommuting", "derive_design", "read_matrices"]
