"""The learners of BHMZ and KZ, stable compression schemes, simulation, and exact sample complexity lower bounds."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
