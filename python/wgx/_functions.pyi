# Written by ./dev generate.
from typing import Any, SupportsFloat, SupportsIndex

from numpy.typing import DTypeLike

from ._convert import Axes, ShapeLike, TensorLike
from ._devices import DeviceLike
from ._tensor import Tensor

__all__ = ['zeros', 'ones', 'full', 'zeros_like', 'ones_like', 'full_like', 'arange', 'linspace', 'eye', 'uniform', 'normal', 'permute_dims', 'broadcast_to', 'expand_dims', 'squeeze', 'flip', 'roll', 'pad', 'contiguous', 'add', 'subtract', 'multiply', 'divide', 'floor_divide', 'remainder', 'pow', 'equal', 'not_equal', 'less', 'less_equal', 'greater', 'greater_equal', 'bitwise_and', 'bitwise_or', 'bitwise_xor', 'bitwise_invert', 'bitwise_left_shift', 'bitwise_right_shift', 'negative', 'abs', 'sign', 'copysign', 'floor', 'ceil', 'trunc', 'fract', 'reciprocal', 'square', 'sqrt', 'rsqrt', 'cbrt', 'hypot', 'exp', 'exp2', 'expm1', 'log', 'log2', 'log10', 'log1p', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'atan2', 'sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh', 'erf', 'minimum', 'maximum', 'isnan', 'isinf', 'isfinite', 'logical_and', 'logical_or', 'logical_xor', 'logical_not', 'lerp', 'step', 'smoothstep', 'relu', 'sigmoid', 'silu', 'clip', 'gelu', 'min', 'max', 'any', 'all', 'count_nonzero', 'argmin', 'argmax', 'allclose', 'cummin', 'cummax', 'histogram', 'bincount', 'topk', 'masked_fill', 'masked_select', 'nonzero', 'embedding', 'take', 'take_along_axis', 'scatter_add', 'matmul', 'conv1d', 'conv2d', 'depthwise_conv2d', 'max_pool2d', 'avg_pool2d', 'softmax', 'log_softmax', 'layer_norm']

def zeros(shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'All 0'
def ones(shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'All 1'
def full(shape: ShapeLike, fill_value: SupportsFloat, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'All one number'
def zeros_like(x: TensorLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'All 0, with the shape of x'
def ones_like(x: TensorLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'All 1, with the shape of x'
def full_like(x: TensorLike, fill_value: SupportsFloat, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'All one number, with the shape of x'
def arange(start: SupportsFloat, stop: SupportsFloat | None = None, step: SupportsFloat = 1, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'From start up to but without stop; arange(n) is 0 to n - 1'
def linspace(start: SupportsFloat, stop: SupportsFloat, num: SupportsIndex = 50, endpoint: bool = True, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'Evenly spaced values'
def eye(n_rows: SupportsIndex, n_cols: SupportsIndex | None = None, k: SupportsIndex = 0, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'Ones on a diagonal'
def uniform(shape: ShapeLike, seed: SupportsIndex = 0, offset: SupportsIndex = 0, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'Random floats in [0, 1), the same on every device'
def normal(shape: ShapeLike, seed: SupportsIndex = 0, offset: SupportsIndex = 0, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Tensor:
    'Random floats from the standard normal distribution'
def permute_dims(x: TensorLike, axes: Axes = None) -> Tensor:
    'The axes in another order'
def broadcast_to(x: TensorLike, shape: ShapeLike) -> Tensor:
    'Repeated to a shape'
def expand_dims(x: TensorLike, axis: Axes = 0) -> Tensor:
    'With new axes of size 1'
def squeeze(x: TensorLike, axis: Axes = None) -> Tensor:
    'Without axes of size 1'
def flip(x: TensorLike, axis: Axes = None) -> Tensor:
    'Reversed along axes'
def roll(x: TensorLike, shift: ShapeLike, axis: Axes = None) -> Tensor:
    'Moved along axes, wrapping round'
def pad(x: TensorLike, pad_width: Any, mode: str = 'constant', constant_values: SupportsFloat = 0) -> Tensor:
    "With margins: 'constant', 'edge', 'reflect' or 'wrap'"
def contiguous(x: TensorLike) -> Tensor:
    'As dense row-major data'
def add(a: TensorLike, b: TensorLike) -> Tensor:
    'a + b'
def subtract(a: TensorLike, b: TensorLike) -> Tensor:
    'a - b'
def multiply(a: TensorLike, b: TensorLike) -> Tensor:
    'a * b'
def divide(a: TensorLike, b: TensorLike) -> Tensor:
    'a / b'
def floor_divide(a: TensorLike, b: TensorLike) -> Tensor:
    'a // b, rounded down; 0 for an integer divisor of 0'
def remainder(a: TensorLike, b: TensorLike) -> Tensor:
    'a % b, with the sign of b; 0 for an integer divisor of 0'
def pow(a: TensorLike, b: TensorLike) -> Tensor:
    'a ** b'
def equal(a: TensorLike, b: TensorLike) -> Tensor:
    'a == b'
def not_equal(a: TensorLike, b: TensorLike) -> Tensor:
    'a != b'
def less(a: TensorLike, b: TensorLike) -> Tensor:
    'a < b'
def less_equal(a: TensorLike, b: TensorLike) -> Tensor:
    'a <= b'
def greater(a: TensorLike, b: TensorLike) -> Tensor:
    'a > b'
def greater_equal(a: TensorLike, b: TensorLike) -> Tensor:
    'a >= b'
def bitwise_and(a: TensorLike, b: TensorLike) -> Tensor:
    'a & b'
def bitwise_or(a: TensorLike, b: TensorLike) -> Tensor:
    'a | b'
def bitwise_xor(a: TensorLike, b: TensorLike) -> Tensor:
    'a ^ b'
def bitwise_invert(x: TensorLike) -> Tensor:
    '~x'
def bitwise_left_shift(a: TensorLike, b: TensorLike) -> Tensor:
    'a << b; 0 for b outside 0 to 31'
def bitwise_right_shift(a: TensorLike, b: TensorLike) -> Tensor:
    'a >> b; for b outside 0 to 31, every bit is shifted out'
def negative(x: TensorLike) -> Tensor:
    '-x'
def abs(x: TensorLike) -> Tensor:
    'The absolute value'
def sign(x: TensorLike) -> Tensor:
    '-1, 0 or 1; NaN stays'
def copysign(a: TensorLike, b: TensorLike) -> Tensor:
    'The size of a with the sign of b'
def floor(x: TensorLike) -> Tensor:
    'Rounded down'
def ceil(x: TensorLike) -> Tensor:
    'Rounded up'
def trunc(x: TensorLike) -> Tensor:
    'Rounded toward zero'
def fract(x: TensorLike) -> Tensor:
    'x - floor(x)'
def reciprocal(x: TensorLike) -> Tensor:
    '1 / x'
def square(x: TensorLike) -> Tensor:
    'x * x'
def sqrt(x: TensorLike) -> Tensor:
    'The square root'
def rsqrt(x: TensorLike) -> Tensor:
    '1 / sqrt(x)'
def cbrt(x: TensorLike) -> Tensor:
    'The cube root'
def hypot(a: TensorLike, b: TensorLike) -> Tensor:
    'sqrt(a * a + b * b), without overflow on the way'
def exp(x: TensorLike) -> Tensor:
    'e ** x'
def exp2(x: TensorLike) -> Tensor:
    '2 ** x'
def expm1(x: TensorLike) -> Tensor:
    'exp(x) - 1, accurate near 0'
def log(x: TensorLike) -> Tensor:
    'The natural logarithm'
def log2(x: TensorLike) -> Tensor:
    'The logarithm to base 2'
def log10(x: TensorLike) -> Tensor:
    'The logarithm to base 10'
def log1p(x: TensorLike) -> Tensor:
    'log(1 + x), accurate near 0'
def sin(x: TensorLike) -> Tensor:
    'The sine'
def cos(x: TensorLike) -> Tensor:
    'The cosine'
def tan(x: TensorLike) -> Tensor:
    'The tangent'
def asin(x: TensorLike) -> Tensor:
    'The inverse sine'
def acos(x: TensorLike) -> Tensor:
    'The inverse cosine'
def atan(x: TensorLike) -> Tensor:
    'The inverse tangent'
def atan2(y: TensorLike, x: TensorLike) -> Tensor:
    'The angle of the point (x, y), from -pi to pi'
def sinh(x: TensorLike) -> Tensor:
    'The hyperbolic sine'
def cosh(x: TensorLike) -> Tensor:
    'The hyperbolic cosine'
def tanh(x: TensorLike) -> Tensor:
    'The hyperbolic tangent'
def asinh(x: TensorLike) -> Tensor:
    'The inverse hyperbolic sine'
def acosh(x: TensorLike) -> Tensor:
    'The inverse hyperbolic cosine'
def atanh(x: TensorLike) -> Tensor:
    'The inverse hyperbolic tangent'
def erf(x: TensorLike) -> Tensor:
    'The error function'
def minimum(a: TensorLike, b: TensorLike) -> Tensor:
    'The smaller; NaN wins'
def maximum(a: TensorLike, b: TensorLike) -> Tensor:
    'The larger; NaN wins'
def isnan(x: TensorLike) -> Tensor:
    'Whether x is NaN'
def isinf(x: TensorLike) -> Tensor:
    'Whether x is an infinity'
def isfinite(x: TensorLike) -> Tensor:
    'Whether x is neither NaN nor an infinity'
def logical_and(a: TensorLike, b: TensorLike) -> Tensor:
    'Whether both are not zero'
def logical_or(a: TensorLike, b: TensorLike) -> Tensor:
    'Whether either is not zero'
def logical_xor(a: TensorLike, b: TensorLike) -> Tensor:
    'Whether just one is not zero'
def logical_not(x: TensorLike) -> Tensor:
    'Whether x is zero'
def lerp(a: TensorLike, b: TensorLike, t: TensorLike) -> Tensor:
    'a + (b - a) * t'
def step(edge: TensorLike, x: TensorLike) -> Tensor:
    '1 where x >= edge, else 0'
def smoothstep(edge0: TensorLike, edge1: TensorLike, x: TensorLike) -> Tensor:
    '0 up to edge0, 1 from edge1, and a smooth cubic between'
def relu(x: TensorLike) -> Tensor:
    'maximum(x, 0)'
def sigmoid(x: TensorLike) -> Tensor:
    '1 / (1 + exp(-x))'
def silu(x: TensorLike) -> Tensor:
    'x * sigmoid(x)'
def clip(x: TensorLike, min: TensorLike | None = None, max: TensorLike | None = None) -> Tensor:
    'Kept between bounds; NaN wins'
def gelu(x: TensorLike, approximate: str = 'none') -> Tensor:
    "x times the normal distribution function of x, or its 'tanh' form"
def min(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    'The smallest; NaN wins'
def max(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    'The largest; NaN wins'
def any(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    'Whether any is not zero'
def all(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    'Whether all are not zero'
def count_nonzero(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    'How many are not zero'
def argmin(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    'The position of the first NaN, else of the first smallest'
def argmax(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    'The position of the first NaN, else of the first largest'
def allclose(a: TensorLike, b: TensorLike, rtol: SupportsFloat = 1e-5, atol: SupportsFloat = 1e-8, equal_nan: bool = False) -> Tensor:
    'Whether abs(a - b) <= atol + rtol * abs(b) everywhere'
def cummin(x: TensorLike, axis: SupportsIndex | None = None, exclusive: bool = False, reverse: bool = False) -> Tensor:
    'The smallest so far; NaN wins'
def cummax(x: TensorLike, axis: SupportsIndex | None = None, exclusive: bool = False, reverse: bool = False) -> Tensor:
    'The largest so far; NaN wins'
def histogram(x: TensorLike, bins: SupportsIndex = 256, range: Any = None) -> tuple[Tensor, Tensor]:
    '(counts, edges) of equal bins; NaN and values outside are left out'
def bincount(x: TensorLike, weights: TensorLike | None = None, minlength: SupportsIndex = 0) -> Tensor:
    'How often each of 0, 1, 2, ... occurs, or the sum of its weights'
def topk(x: TensorLike, k: SupportsIndex, axis: SupportsIndex = -1, largest: bool = True) -> tuple[Tensor, Tensor]:
    '(values, indices) of the k largest or smallest; NaN is the largest'
def masked_fill(x: TensorLike, mask: TensorLike, value: TensorLike) -> Tensor:
    'x, with a value where the mask is not zero'
def masked_select(x: TensorLike, mask: TensorLike) -> Tensor:
    'The elements where the mask is not zero, in row-major order'
def nonzero(x: TensorLike) -> tuple[Tensor, ...]:
    'For each axis, the indices of the elements that are not zero'
def embedding(table: TensorLike, indices: TensorLike) -> Tensor:
    'Rows of a table; a negative index is an error'
def take(x: TensorLike, indices: TensorLike, axis: SupportsIndex | None = None) -> Tensor:
    'The slices of an axis at the indices'
def take_along_axis(x: TensorLike, indices: TensorLike, axis: SupportsIndex = -1) -> Tensor:
    'For each index, the element at it along an axis'
def scatter_add(x: TensorLike, indices: TensorLike, values: TensorLike, axis: SupportsIndex = 0) -> Tensor:
    'A copy of x with values added to the slices at the indices, which may repeat'
def matmul(a: TensorLike, b: TensorLike) -> Tensor:
    'a @ b, with vectors, batches and broadcasting'
def conv1d(x: TensorLike, weight: TensorLike, bias: TensorLike | None = None, stride: ShapeLike = 1, padding: Any = 0, dilation: ShapeLike = 1, groups: SupportsIndex = 1) -> Tensor:
    'Of (batch, channels, length) with (filters, channels / groups, taps)'
def conv2d(x: TensorLike, weight: TensorLike, bias: TensorLike | None = None, stride: ShapeLike = 1, padding: Any = 0, dilation: ShapeLike = 1, groups: SupportsIndex = 1) -> Tensor:
    'Of (batch, channels, height, width) with (filters, channels / groups, height, width)'
def depthwise_conv2d(x: TensorLike, weight: TensorLike, bias: TensorLike | None = None, stride: ShapeLike = 1, padding: Any = 0, dilation: ShapeLike = 1) -> Tensor:
    'conv2d with a group for each channel'
def max_pool2d(x: TensorLike, kernel_size: ShapeLike, stride: ShapeLike | None = None, padding: Any = 0) -> Tensor:
    'The largest in each window; NaN wins'
def avg_pool2d(x: TensorLike, kernel_size: ShapeLike, stride: ShapeLike | None = None, padding: Any = 0) -> Tensor:
    'The mean of each window; padding counts as zeros'
def softmax(x: TensorLike, axis: SupportsIndex = -1) -> Tensor:
    'exp(x) over its sum along an axis; -inf gives 0'
def log_softmax(x: TensorLike, axis: SupportsIndex = -1) -> Tensor:
    'Its logarithm'
def layer_norm(x: TensorLike, weight: TensorLike | None = None, bias: TensorLike | None = None, eps: SupportsFloat = 1e-5) -> Tensor:
    'Mean 0 and variance 1 along the last axis, times weight, plus bias'
