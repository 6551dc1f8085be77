"""Simulation studies: each draws sufficient statistics, and evaluates every method on them in batches.

monte_carlo   seeded batches, and means with their errors
two_way       choosing among the five models of a balanced two-way layout
contrasts     testing a linear combination of means
"""
