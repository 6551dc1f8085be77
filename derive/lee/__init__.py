"""Lee, Kang and Kim (2019): testing θ₁ = Σγⱼμⱼ = θ₁₀ for k normal groups with one variance.

In the paper's order: `model`, `parameters`, `divergence` (Appendix 1), `marginals` and `recursion` (Appendix 2),
`intrinsic` (Appendix 3) and `bayes_factors` (Theorems 2 and 4, and both as mixtures). `one_sided` is our own.
"""
