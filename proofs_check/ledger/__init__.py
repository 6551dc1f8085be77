"""What the two papers print, claim by claim and in their order, with the verdict that is expected of each."""

from proofs_check.ledger import lee, minsun, regression

CLAIMS = (*minsun.CLAIMS, *lee.CLAIMS, *regression.CLAIMS)
