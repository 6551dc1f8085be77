"""`select`: Bayes factors and probabilities of the models of a formula."""

from bayesproof.selection.records import Inclusion, Model
from bayesproof.selection.result import Selection
from bayesproof.selection.selecting import select

__all__ = ["Inclusion", "Model", "Selection", "select"]
