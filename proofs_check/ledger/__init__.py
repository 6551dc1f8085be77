"""What the two papers print, claim by claim and in their order, with the verdict that is expected of each."""

CLAIMS = ()
