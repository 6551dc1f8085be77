"""Min and Sun (2016)."""

from proofs_check.ledger.minsun import appendix_a, appendix_b, appendix_c, formulas

CLAIMS = (*appendix_a.CLAIMS, *appendix_b.CLAIMS, *appendix_c.CLAIMS, *formulas.CLAIMS)
