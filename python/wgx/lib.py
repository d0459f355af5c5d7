"""NumPy has sliding_window_view in lib.stride_tricks."""

import sys

from ._functions import sliding_window_view
from ._host import advice_for

__all__ = ["sliding_window_view", "stride_tricks"]

__getattr__ = advice_for("wgx.lib.stride_tricks", "numpy.lib.stride_tricks")
stride_tricks = sys.modules[f"{__name__}.stride_tricks"] = sys.modules[__name__]
