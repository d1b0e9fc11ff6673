"""Which fault a hydraulic pump has, and how far it has gone, from vibration recordings."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
