"""NumPy's random numbers, drawn on the device. The distributions are NumPy's, and the streams are not."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, MutableSequence
from typing import Any

import numpy
from numpy.typing import DTypeLike

from . import _functions as f
from . import _linalg, _sampling
from ._convert import NUMBERS, ShapeLike, TensorLike, as_tensor, to_sizes, to_tensors
from ._devices import Device, default_device
from ._dtypes import as_dtype
from ._errors import ArgumentError, DTypeError, ShapeError
from ._floats import is_weak, pinned
from ._makers import asarray
from ._outside import RANDOM, note
from ._tensor import Tensor
from ._trace import thread

__all__ = [
    "Generator", "RandomState", "beta", "binomial", "chisquare", "choice", "default_rng", "dirichlet", "exponential",
    "gamma", "integers", "lognormal", "multivariate_normal", "normal", "permutation", "poisson", "rand", "randint",
    "randn", "random", "random_sample", "seed", "shuffle", "standard_normal", "uniform",
]  # fmt: skip

Size = ShapeLike | None


class _Request:
    """One call: where it draws, and how many."""

    def __init__(self, name: str, next_key: Callable[[], int | None], size: Size, *parameters: Any) -> None:
        self.name = name
        self._next_key = next_key
        shapes = [x.shape if isinstance(x, Tensor) else () if is_weak(x) else numpy.shape(x) for x in parameters]
        wanted = [] if size is None else [tuple(to_sizes(size))]
        try:
            self.shape = numpy.broadcast_shapes(*shapes, *wanted)
        except ValueError as error:
            raise ShapeError(f"[random.{name}] {error}") from None
        if wanted not in ([], [self.shape]):
            raise ShapeError(f"[random.{name}] parameters of shape {self.shape} do not broadcast to the size {size}")
        self._is_one_number = size is None and self.shape == ()
        devices = [x.device for x in parameters if isinstance(x, Tensor)]
        # One number goes straight back to Python.
        self.device = devices[0] if devices else Device("cpu") if self._is_one_number else default_device()

    def uniform(self, dtype: DTypeLike = "float64") -> Tensor:
        return f.uniform(self.shape, self._next_key(), 0, dtype, device=self.device)

    def normal(self, dtype: DTypeLike = "float64") -> Tensor:
        return f.normal(self.shape, self._next_key(), 0, dtype, device=self.device)

    def bits(self) -> Tensor:
        high, low = ((self.uniform() * 2.0**32).astype("uint64") for _ in range(2))
        return high << 32 | low

    def parameter(self, value: TensorLike, dtype: DTypeLike = float) -> Any:
        is_number = type(value) in NUMBERS or is_weak(value)
        return value if is_number and dtype is float else asarray(value, dtype, device=self.device)

    def require(self, holds: Any, what: str) -> None:
        if not (holds if isinstance(holds, bool) else holds.all()):
            raise ArgumentError(f"[random.{self.name}] {what}")

    def give(self, values: Tensor, dtype: DTypeLike = float) -> Any:
        result = values.astype(dtype, copy=False)
        return result.item() if self._is_one_number else result


class Generator:
    """A source of random numbers. With a seed it gives the same ones on each run, and without one always fresh ones."""

    def __init__(self, seed: Any = None) -> None:
        if thread.trace:
            thread.trace.own_generators.append(self)
        self._reseed(seed)

    def _reseed(self, seed: Any) -> None:
        if thread.trace and self not in thread.trace.own_generators:
            note(RANDOM)
        sequence = (
            None if seed is None else seed if hasattr(seed, "generate_state") else numpy.random.SeedSequence(seed)
        )
        self._key = None if sequence is None else int(sequence.generate_state(1, numpy.uint64)[0])
        self._draws = itertools.count()

    def __getstate__(self) -> tuple[int | None, int]:
        done = next(self._draws)
        self._draws = itertools.count(done)
        return self._key, done

    def __setstate__(self, state: tuple[int | None, int]) -> None:
        self._key, self._draws = state[0], itertools.count(state[1])

    def _next_key(self) -> int | None:
        """Each draw has a stream of its own. A compiled function asks for the key in each call."""
        if thread.trace and self not in thread.trace.own_generators:
            thread.trace.native.set_next_seed(self._next_key)
            return None
        return None if self._key is None else (self._key + next(self._draws) * 0x9E3779B97F4A7C15) % 2**64

    def _request(self, name: str, size: Size, *parameters: Any) -> _Request:
        return _Request(name, self._next_key, size, *parameters)

    def random(self, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Floats in [0, 1)."""
        request = self._request("random", size)
        return request.give(request.uniform(dtype), dtype)

    def standard_normal(self, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Floats with mean 0 and deviation 1."""
        request = self._request("standard_normal", size)
        return request.give(request.normal(dtype), dtype)

    def uniform(self, low: TensorLike = 0.0, high: TensorLike = 1.0, size: Size = None) -> Any:
        """Floats from low up to high."""
        request = self._request("uniform", size, low, high)
        start = request.parameter(low)
        return request.give(request.uniform(float) * (request.parameter(high) - start) + start)

    def _normal(self, request: _Request, mean: TensorLike, deviation: TensorLike) -> Tensor:
        scale = request.parameter(deviation)
        request.require(scale >= 0, "the deviation cannot be negative")
        return request.normal(float) * scale + request.parameter(mean)

    def normal(self, loc: TensorLike = 0.0, scale: TensorLike = 1.0, size: Size = None) -> Any:
        """Floats with that mean and deviation."""
        request = self._request("normal", size, loc, scale)
        return request.give(self._normal(request, loc, scale))

    def lognormal(self, mean: TensorLike = 0.0, sigma: TensorLike = 1.0, size: Size = None) -> Any:
        """Floats whose logarithm has that mean and deviation."""
        request = self._request("lognormal", size, mean, sigma)
        return request.give(f.exp(self._normal(request, mean, sigma)))

    def exponential(self, scale: TensorLike = 1.0, size: Size = None) -> Any:
        """Waiting times with that mean."""
        request = self._request("exponential", size, scale)
        mean = request.parameter(scale)
        request.require(mean >= 0, "scale cannot be negative")
        return request.give(abs(f.log1p(-request.uniform(float))) * mean)

    def gamma(self, shape: TensorLike, scale: TensorLike = 1.0, size: Size = None) -> Any:
        """Floats from the gamma distribution."""
        request = self._request("gamma", size, shape, scale)
        k, factor = request.parameter(shape, "float64"), request.parameter(scale, "float64")
        request.require((k >= 0) & (factor >= 0), "shape and scale cannot be negative")
        return request.give(f.exp(_sampling.gamma_logarithm(request.uniform, request.normal, k)) * factor)

    def beta(self, a: TensorLike, b: TensorLike, size: Size = None) -> Any:
        """Floats from the beta distribution."""
        request = self._request("beta", size, a, b)
        shapes = request.parameter(a, "float64"), request.parameter(b, "float64")
        request.require((shapes[0] > 0) & (shapes[1] > 0), "a and b must be positive")
        x, y = (_sampling.gamma_logarithm(request.uniform, request.normal, k) for k in shapes)
        return request.give(f.sigmoid(x - y))

    def poisson(self, lam: TensorLike = 1.0, size: Size = None) -> Any:
        """Counts of events with that mean."""
        request = self._request("poisson", size, lam)
        mean = request.parameter(lam, "float64")
        limit = 1e12 if as_dtype(int) == "int64" else 1e9
        request.require((mean >= 0) & (mean <= limit), f"lam must be from 0 to {limit:g}")
        return request.give(_sampling.poisson(request.uniform, mean), int)

    def binomial(self, n: TensorLike, p: TensorLike, size: Size = None) -> Any:
        """Counts of successes in n trials, each with the chance p."""
        request = self._request("binomial", size, n, p)
        trials, chance = f.trunc(request.parameter(n, "float64")), request.parameter(p, "float64")
        limit = 1e12 if as_dtype(int) == "int64" else 1e9
        request.require((trials >= 0) & (trials <= limit), f"n must be from 0 to {limit:g}")
        request.require((chance >= 0) & (chance <= 1), "p must be from 0 to 1")
        return request.give(_sampling.binomial(request.uniform, trials, chance), int)

    def chisquare(self, df: Any, size: Size = None) -> Any:
        """Sums of that many squares of normal numbers."""
        return self.gamma(numpy.multiply(df, 0.5), 2.0, size)

    def dirichlet(self, alpha: TensorLike, size: Size = None) -> Tensor:
        """Shares that add up to 1, along a new last axis."""
        k = asarray(alpha, "float64")
        request = self._request("dirichlet", (*to_sizes(size), k.size), k)
        request.require(k.ndim == 1 and (k > 0).all(), "alpha must be a vector of positive numbers")
        return request.give(f.softmax(_sampling.gamma_logarithm(request.uniform, request.normal, k), -1))

    def multivariate_normal(self, mean: TensorLike, cov: TensorLike, size: Size = None) -> Tensor:
        """Vectors with that mean and covariance, along a new last axis."""
        centre, matrix = to_tensors([mean, cov])
        request = self._request("multivariate_normal", (*to_sizes(size), centre.size), centre)
        request.require(
            matrix.shape == centre.shape * 2 and centre.ndim == 1, "cov must be square, and as long as mean"
        )
        values, vectors = _linalg.eigh(matrix)
        request.require(values >= -1e-6 * abs(values).max(), "cov must be positive semidefinite")
        return request.give(request.normal(float) @ (vectors * f.sqrt(f.maximum(values, 0))).T + centre)

    def integers(
        self,
        low: TensorLike,
        high: TensorLike | None = None,
        size: Size = None,
        dtype: DTypeLike = int,
        endpoint: bool = False,
    ) -> Any:
        """From low up to high, or from 0 up to low. `endpoint` includes the end."""
        first, end = map(pinned, (0, low) if high is None else (low, high))
        request = self._request("integers", size, first, end)
        kind = as_dtype(dtype)
        if kind.kind not in "biu":
            raise DTypeError(f"[random.integers] it gives integers, not {kind}")
        lowest, highest = (0, 1) if kind.kind == "b" else (int(numpy.iinfo(kind).min), int(numpy.iinfo(kind).max))
        ends: Any = [int(x) if type(x) in NUMBERS else request.parameter(x, "int64") for x in (first, end)]
        start, last = ends[0], ends[1] - (not endpoint)
        if 0 not in request.shape:
            request.require(start <= last, "low must be below high")
        request.require((start >= lowest) & (last <= highest), f"the bounds do not fit in {kind}")
        start, last = (x % 2**64 if isinstance(x, int) else x.astype("uint64") for x in (start, last))
        span = (last - start + 1) % 2**64 if isinstance(last - start, int) else last - start + 1
        # So few values are equally likely to within 2**-32.
        if isinstance(span, int) and 0 < span <= 2**21:
            return request.give((request.uniform() * span).astype("uint64") + start, dtype)

        def attempt() -> tuple[Tensor, Tensor]:
            bits = request.bits()
            rest = f.where(span == 0, bits, bits % span)
            # The last, incomplete run of `span` values would favour the low ones.
            return rest, bits - rest <= f.zeros_like(bits) - span

        return request.give(_sampling.until_accepted(attempt) + start, dtype)

    def _order(self, count: int, *beside: Any) -> Tensor:
        device = next((x.device for x in beside if isinstance(x, Tensor)), None)
        return f.uniform(count, self._next_key(), 0, "float64", device=device).argsort()

    def permutation(self, x: Any, axis: int = 0) -> Tensor:
        """A copy of x with its slices in a random order, or that of range(x)."""
        if numpy.ndim(x) == 0:
            return self._order(operator.index(x))
        x = as_tensor(x)
        return x.take(self._order(len(f.moveaxis(x, axis, 0)), x), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Puts the slices of a tensor or an array, or the items of a list, in a random order."""
        if isinstance(x, (Tensor, numpy.ndarray)):
            x[...] = self.permutation(x if x.ndim else x[None], axis)
        elif isinstance(x, MutableSequence):
            for place, item in enumerate([x[i] for i in self._order(len(x)).tolist()]):
                x[place] = item
        else:
            raise ArgumentError(f"[random.shuffle] cannot change a {type(x).__name__}")

    def choice(
        self, a: Any, size: Size = None, replace: bool = True, p: TensorLike | None = None, axis: int = 0
    ) -> Any:
        """Slices of a, or numbers below it, equally likely or with the chances p."""
        pool = None if numpy.ndim(a) == 0 else a if isinstance(a, Tensor) else numpy.asarray(a)
        count = operator.index(a) if pool is None else pool.shape[axis]
        request = self._request("choice", () if size is None else size)
        request.device = next((x.device for x in (pool, p) if isinstance(x, Tensor)), request.device)
        places = self._places(request, count, replace, p)
        if pool is None:
            return places.item() if size is None else places
        # Names and other objects stay on the host.
        is_numbers = isinstance(pool, Tensor) or pool.dtype.kind in "biufc"
        return asarray(a, device=request.device).take(places, axis) if is_numbers else pool.take(places.numpy(), axis)

    def _few_of_many(self, request: _Request, count: int, wanted: int) -> Tensor:
        """The first different ones of twice as many draws. The chance that those are too few is under 2 ** -192."""
        shares = f.uniform(2 * wanted + 64, self._next_key(), 0, "float64", device=request.device)
        drawn = (shares * count).astype(int)
        order = drawn.argsort()
        is_repeat = f.pad(f.diff(drawn[order]) == 0, [(1, 0)])
        return drawn[f.sort(f.where(is_repeat, drawn.size, order))[:wanted]].reshape(request.shape).copy()

    def _places(self, request: _Request, count: int, replace: bool, p: TensorLike | None) -> Tensor:
        wanted = int(numpy.prod(request.shape))
        request.require(count > 0 or wanted == 0, "there is nothing to choose from")
        request.require(replace or wanted <= count, f"cannot take {wanted} of {count} without replacement")
        if p is None and replace:
            return (request.uniform() * count).astype(int)
        if p is None and count > 16 * wanted + 1024:
            return self._few_of_many(request, count, wanted)
        keys = f.uniform(count, self._next_key(), 0, "float64", device=request.device)
        if p is not None:
            given = asarray(p, device=request.device)
            chances = given.astype("float64")
            request.require(chances.shape == (count,), f"p must have the shape {(count,)}")
            slack = 2e-8 if given.dtype == "float64" else 4e-4
            request.require(
                (chances >= 0).all() & (abs(chances.sum() - 1) < slack), "p must be chances that add up to 1"
            )
            if replace:
                ends = f.cummax(f.where(chances > 0, chances.cumsum(), 0))
                return ends.searchsorted(request.uniform() * ends[-1], "right")
            request.require(f.count_nonzero(chances) >= wanted, f"fewer than {wanted} chances are above 0")
            # Whose waiting time is the shortest comes first.
            keys = -f.log1p(-keys) / chances
        return keys.argsort()[:wanted].reshape(request.shape).copy()


def default_rng(seed: Any = None) -> Generator:
    """A Generator. A seed is an integer that is not negative, or several."""
    return seed if isinstance(seed, Generator) else Generator(seed)


class RandomState(Generator):
    """A Generator that has NumPy's older names too."""

    def seed(self, seed: Any = None) -> None:
        """Starts it anew."""
        self._reseed(seed)

    def rand(self, *shape: int) -> Any:
        """Floats in [0, 1)."""
        return self.random(shape or None)

    def randn(self, *shape: int) -> Any:
        """Floats with mean 0 and deviation 1."""
        return self.standard_normal(shape or None)

    def randint(
        self, low: TensorLike, high: TensorLike | None = None, size: Size = None, dtype: DTypeLike = int
    ) -> Any:
        """From low up to high, or from 0 up to low."""
        return self.integers(low, high, size, dtype)

    random_sample = Generator.random


_shared = RandomState()

seed, rand, randn, randint, random_sample = _shared.seed, _shared.rand, _shared.randn, _shared.randint, _shared.random
random, standard_normal, uniform, normal = _shared.random, _shared.standard_normal, _shared.uniform, _shared.normal
lognormal, exponential, gamma, beta = _shared.lognormal, _shared.exponential, _shared.gamma, _shared.beta
chisquare, dirichlet, multivariate_normal = _shared.chisquare, _shared.dirichlet, _shared.multivariate_normal
poisson, binomial, integers = _shared.poisson, _shared.binomial, _shared.integers
choice, permutation, shuffle = _shared.choice, _shared.permutation, _shared.shuffle
