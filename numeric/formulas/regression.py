"""Priors on the g of a regression, each as an affine function of a variable z that has the hyper-g density."""

from numeric.operations import Number, Operations


def g_of_hyper_g_n(ops: Operations[Number], z: Number | int, n: Number) -> Number:
    """g under the hyper-g/n prior, whose density is (a−2)/(2n) · (1+g/n)^(−a/2)."""
    return n * z


def g_of_robust(ops: Operations[Number], z: Number | int, n: Number, p: Number | int, p0: Number | int) -> Number:
    """g under the robust prior, if a = 3. With ρ = (n+1)/(p+p₀), its density is √ρ/2 · (1+g)^(−3/2) above ρ − 1."""
    return (1 + z) * (n + 1) / (p + p0) - 1
