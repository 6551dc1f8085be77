"""Testing a linear combination of normal means, from raw data or from each group's summary."""

from bayesproof.contrasts.result import Contrast
from bayesproof.contrasts.testing import contrast, contrast_from_summary

__all__ = ["Contrast", "contrast", "contrast_from_summary"]
