"""What Lee, Kang and Kim (2019) print, an appendix to a file, then what we add."""

from proofs_check.ledger.lee import appendix_1, appendix_2, appendix_3, appendix_4, formulas

CLAIMS = (*appendix_1.CLAIMS, *appendix_2.CLAIMS, *appendix_3.CLAIMS, *appendix_4.CLAIMS, *formulas.CLAIMS)
