"""`select`: Bayes factors and probabilities of the models of a formula."""

from bayesproof.selection.effect_rows import Effect
from bayesproof.selection.effects import Effects
from bayesproof.selection.records import Inclusion, Model
from bayesproof.selection.result import Selection
from bayesproof.selection.selecting import select

__all__ = ["Effect", "Effects", "Inclusion", "Model", "Selection", "select"]
