"""A proof that never ends."""

from derive.language import *
from derive.lemma import lemma
x,=variables("x")
@lemma(Eq(x,x))
def spin(p):
    """Loops."""
    while True: pass
