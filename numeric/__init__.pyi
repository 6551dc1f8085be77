from .certified import Certified as Certified
