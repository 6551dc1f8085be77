"""Simulation studies of the methods of both papers. The settings are our own."""

from bayesproof.simulation.contrasts import ContrastStudy, simulate_contrast
from bayesproof.simulation.sample_sizes import SampleSizes
from bayesproof.simulation.two_way import TwoWayStudy, simulate_two_way

__all__ = ["ContrastStudy", "SampleSizes", "TwoWayStudy", "simulate_contrast", "simulate_two_way"]
