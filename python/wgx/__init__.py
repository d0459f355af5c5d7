"""Array math on any GPU: NumPy's functions, fused and run on WebGPU, or on a fast CPU back end.

import wgx
y = wgx.sum(wgx.tanh(wgx.asarray(a) * 0.5 + 1), axis=0)
numpy.asarray(y)
"""

import atexit as _atexit
import logging as _logging
import os as _os
import sys as _sys
from math import e, inf, nan, pi

import numpy as _np

if _sys.platform == "win32":
    _os.add_dll_directory(_os.path.join(_os.path.dirname(__file__), "bin"))  # type: ignore[attr-defined]

from . import (
    _arranging,
    _array_api,
    _compile,
    _devices,
    _dtypes,
    _errors,
    _files,
    _formulas,
    _functions,
    _grids,
    _host,
    _kernels,
    _makers,
    _native,
    _numerics,
    _numpy,
    _operations,
    _polynomials,
    _sharing,
    _statistics,
    _tuning,
    _video,
    fft,
    lib,
    linalg,
    random,
)
from . import _ufuncs as _ufuncs
from ._arranging import *
from ._array_api import *
from ._array_api import __array_api_version__ as __array_api_version__
from ._array_api import __array_namespace_info__ as __array_namespace_info__
from ._compile import *
from ._devices import *
from ._dtypes import *
from ._errors import *
from ._files import *
from ._formulas import *
from ._functions import *
from ._grids import *
from ._host import *
from ._kernels import *
from ._makers import *
from ._numerics import *
from ._numpy import *
from ._operations import *
from ._polynomials import *
from ._sharing import *
from ._statistics import *
from ._tensor import Tensor
from ._tensor import _unpickle as _unpickle
from ._tuning import *
from ._video import *

__version__: str = _native.version
bool = _np.bool_
newaxis = None

__all__ = ["Tensor", "bool", "e", "fft", "inf", "lib", "linalg", "nan", "newaxis", "pi", "random"]
__all__ += _arranging.__all__
__all__ += _array_api.__all__
__all__ += _compile.__all__
__all__ += _devices.__all__
__all__ += _dtypes.__all__
__all__ += _errors.__all__
__all__ += _files.__all__
__all__ += _formulas.__all__
__all__ += _functions.__all__
__all__ += _grids.__all__
__all__ += _host.__all__
__all__ += _kernels.__all__
__all__ += _makers.__all__
__all__ += _numerics.__all__
__all__ += _numpy.__all__
__all__ += _operations.__all__
__all__ += _polynomials.__all__
__all__ += _sharing.__all__
__all__ += _statistics.__all__
__all__ += _tuning.__all__
__all__ += _video.__all__

# Pickles name things by their module, and only this one is promised.
for _name in __all__:
    if getattr(globals()[_name], "__module__", "").startswith("wgx.") and callable(globals()[_name]):
        globals()[_name].__module__ = "wgx"
_unpickle.__module__ = "wgx"

for _ours, _theirs in (
    (_sys.modules[__name__], "numpy"),
    (fft, "numpy.fft"),
    (linalg, "numpy.linalg"),
    (random, "numpy.random"),
):
    vars(_ours)["__getattr__"] = _host.advice_for(_ours.__name__, _theirs)

_log = _logging.getLogger("wgx")
_native.forward_log(lambda is_warning, text: (_log.warning if is_warning else _log.info)("%s", text))
_atexit.register(_native.shut_down)
