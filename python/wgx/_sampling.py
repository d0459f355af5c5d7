"""Distributions that are drawn by rejection. Each is given `uniform`, which draws float64 in [0, 1) of one shape."""

from __future__ import annotations

import math
from collections.abc import Callable

from . import _functions as f
from ._tensor import Tensor

Draw = Callable[[], Tensor]


def until_accepted(attempt: Callable[[], tuple[Tensor, Tensor]]) -> Tensor:
    """Each element's first accepted value. Each round waits for the device, and nearly all pass in the first."""
    values, done = attempt()
    while not done.all():
        more, accepted = attempt()
        values, done = f.where(done, values, more), done | accepted
    return values


def gamma_logarithm(uniform: Draw, normal: Draw, shape: Tensor) -> Tensor:
    """Marsaglia and Tsang's method. As a logarithm it cannot underflow, which values of a small shape do."""
    d = f.where(shape < 1, shape + 1, shape) - 1 / 3

    def attempt() -> tuple[Tensor, Tensor]:
        x = normal()
        root = 1 + x / f.sqrt(9 * d)
        cube, logarithm = root * root * root, 3 * f.log(root)
        rejected = (root <= 0) | (f.log(1 - uniform()) > x * x / 2 + d * (1 - cube + logarithm))
        return f.log(d) + logarithm, ~rejected

    return until_accepted(attempt) + f.where(shape < 1, f.log(1 - uniform()) / shape, 0)


def _log_factorial(k: Tensor) -> Tensor:
    """Stirling's series for k + 8, taken back."""
    x = k + 9
    steps = (k + 1) * (k + 2) * (k + 3) * (k + 4) * (k + 5) * (k + 6) * (k + 7) * (k + 8)
    series = (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x
    return (x - 0.5) * f.log(x) - x + math.log(2 * math.pi) / 2 + series - f.log(steps)


def _by_inversion(u: Tensor, first: Tensor, ratio: Callable[[int], Tensor]) -> Tensor:
    """For a mean under 10. `first` is the chance of 0, and ratio(k) that of k over that of k - 1."""
    count, chance, left = f.zeros_like(u), first, u - first
    for k in range(1, 64):
        count = count + (left > 0)
        chance = chance * ratio(k)
        left = f.where(chance > 0, left - chance, 0)
        if k % 8 == 0 and not (left > 0).any():
            break
    return count


def _by_mean(mean: Tensor, small: Callable[[], Tensor], large: Callable[[], Tensor]) -> Tensor:
    is_small = mean < 10
    if is_small.all():
        return small()
    return f.where(is_small, small(), large()) if is_small.any() else large()


def _transformed_rejection(
    uniform: Draw, a: Tensor, b: Tensor, centre: Tensor, height: Tensor, log_chance: Callable[[Tensor], Tensor]
) -> Tensor:
    """Hörmann's method, whose hat has these constants."""

    def attempt() -> tuple[Tensor, Tensor]:
        u = uniform() - 0.5
        gap = 0.5 - abs(u)
        k = f.floor((2 * a / gap + b) * u + centre)
        return k, (k >= 0) & (f.log((1 - uniform()) * height / (a / (gap * gap) + b)) <= log_chance(k))

    return until_accepted(attempt)


def poisson(uniform: Draw, mean: Tensor) -> Tensor:
    def small() -> Tensor:
        low = f.minimum(mean, 10)
        return _by_inversion(uniform(), f.exp(-low), lambda k: low / k)

    def large() -> Tensor:
        high = f.maximum(mean, 10)
        b = 0.931 + 2.53 * f.sqrt(high)
        return _transformed_rejection(
            uniform,
            0.02483 * b - 0.059,
            b,
            high + 0.43,
            1.1239 + 1.1328 / (b - 3.4),
            lambda k: k * f.log(high) - high - _log_factorial(k),
        )

    return _by_mean(mean, small, large)


def binomial(uniform: Draw, trials: Tensor, chance: Tensor) -> Tensor:
    rarer = f.minimum(chance, 1 - chance)
    is_small = trials * rarer < 10

    def small() -> Tensor:
        n, p = f.where(is_small, trials, 0), rarer
        return _by_inversion(uniform(), f.exp(n * f.log1p(-p)), lambda k: (n - (k - 1)) / k * p / (1 - p))

    def large() -> Tensor:
        n, p = f.where(is_small, 20, trials), f.where(is_small, 0.5, rarer)
        spread, mode = f.sqrt(n * p * (1 - p)), f.floor((n + 1) * p)
        b = 1.15 + 2.53 * spread
        at_mode = _log_factorial(mode) + _log_factorial(n - mode)

        def log_chance(k: Tensor) -> Tensor:
            inside = at_mode - _log_factorial(k) - _log_factorial(n - k) + (k - mode) * f.log(p / (1 - p))
            return f.where(k <= n, inside, -math.inf)

        return _transformed_rejection(
            uniform, 0.0248 * b + 0.01 * p - 0.0873, b, n * p + 0.5, (2.83 + 5.1 / b) * spread, log_chance
        )

    count = _by_mean(trials * rarer, small, large)
    return f.where(chance > 0.5, trials - count, count)
