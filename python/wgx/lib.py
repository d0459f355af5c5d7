"""NumPy has sliding_window_view in lib.stride_tricks."""

import sys

from ._functions import sliding_window_view

__all__ = ["sliding_window_view", "stride_tricks"]

stride_tricks = sys.modules[f"{__name__}.stride_tricks"] = sys.modules[__name__]
