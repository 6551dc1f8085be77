"""The variables that rules share."""

from derive.kernel.notation import families, variable, variables

a, b, c, e, i, n, p, q, r, s, v, x, y, z, J, K = variables("a b c e i n p q r s v x y z J K")
f, h, w, size = families("f h w size")
f2, h2 = variable("f", 2), variable("h", 2)
phi, psi, holds = variable("phi", 0, "truth"), variable("psi", 0, "truth"), variable("phi", 1, "truth")
U, V, regions = variable("U", 0, "region"), variable("V", 0, "region"), variable("U", 1, "region")
F = variable("F", 0, "approach")

# These may stand for something that diverges.
s_, t_ = variable("s", partial=True), variable("t", partial=True)
f_, h_ = variable("f", 1, partial=True), variable("h", 1, partial=True)
