"""All that a Python claims file needs: the language of statements, lemmas, and the steps of a proof.

>>> from bayesproof.claims import Eq, lemma, variables
>>> a, b = variables("a b")
>>> @lemma(Eq((a - b) * (a + b), a**2 - b**2))
... def squares(p):
...     "A difference of squares."
>>> squares.prove().theorem.conclusion
(a − b) (a + b) = a² − b²
"""
# ruff: noqa: E402, F403

from bayesproof.installation import refuse_hidden_packages as _refuse_hidden_packages

_refuse_hidden_packages()

from derive.kernel import rules as rules
from derive.language import *
from derive.language import Phi as Phi
from derive.lemma import Lemma as Lemma
from derive.lemma import derivation as derivation
from derive.lemma import lemma as lemma
from derive.parsing import parse_expression as parse_expression
from derive.proof import Proof as Proof
from derive.tactics.auto import auto as auto
from derive.tactics.citing import at as at
from derive.tactics.citing import backwards as backwards
from derive.tactics.induction import induction as induction
from derive.tactics.induction import set_induction as set_induction
from derive.tactics.integrals import gamma_reduce as gamma_reduce
from derive.tactics.integrals import integrated as integrated
from derive.tactics.integrals import simplified as simplified
from proofs_check.claim import Claim as Claim
from proofs_check.claim import Erratum as Erratum
from proofs_check.claim import Need as Need
