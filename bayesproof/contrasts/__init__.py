"""Testing linear combinations of normal means: from raw data, from each group's summary, or from a published t or F."""

from bayesproof.contrasts.family import ContrastFamily
from bayesproof.contrasts.published import OneWayTest, contrast_from_statistic
from bayesproof.contrasts.result import Contrast
from bayesproof.contrasts.testing import contrast, contrast_from_summary

__all__ = ["Contrast", "ContrastFamily", "OneWayTest", "contrast", "contrast_from_statistic", "contrast_from_summary"]
