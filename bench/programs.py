"""Whole programs in plain NumPy, for compare_programs.py. Each takes the library to use, and then its inputs.

None writes to an array, so that JAX can run them too.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

Array = Any
Arrays = tuple[Array, ...]


class Inputs:
    """Seeded float32 and int32 data. `shrink` divides the lengths that scale."""

    def __init__(self, shrink: int) -> None:
        self.random = numpy.random.default_rng(0)
        self.shrink = shrink

    def long(self, length: int) -> int:
        return max(length // self.shrink, 8)

    def side(self, length: int) -> int:
        return max(int(length / self.shrink**0.5), 8)

    def between(self, low: float, high: float, *shape: int) -> Array:
        return self.random.uniform(low, high, shape).astype("float32")

    def normal(self, *shape: int) -> Array:
        return self.random.standard_normal(shape, "float32")

    def below(self, end: int, *shape: int) -> Array:
        return self.random.integers(0, end, shape, "int32")


@dataclass(frozen=True)
class Program:
    kind: str
    inputs: Callable[[Inputs], Arrays]
    run: Callable[..., Arrays]


PROGRAMS: dict[str, Program] = {}


def program(kind: str, inputs: Callable[[Inputs], Arrays]) -> Callable[[Callable[..., Arrays]], None]:
    return lambda run: PROGRAMS.__setitem__(run.__name__, Program(kind, inputs, run))


@program("state loop", lambda make: tuple(make.between(0.01, 0.3, make.long(4_000_000)) for _ in range(3)))
def epidemics(np: Any, exposed: Array, contact: Array, recovery: Array) -> Arrays:
    healthy, ill, immune = 1 - exposed, exposed * 0, exposed * 0
    for _ in range(40):
        caught, shown, cured = contact * healthy * ill, 0.2 * exposed, recovery * ill
        healthy, exposed, ill, immune = healthy - caught, exposed + caught - shown, ill + shown - cured, immune + cured
    return healthy, exposed, ill, immune


@program("state loop", lambda make: tuple(make.between(-1, 1, make.long(4_000_000)) for _ in range(2)))
def pendulums(np: Any, angle: Array, speed: Array) -> Arrays:
    for step in range(30):
        speed = speed + 0.02 * (0.3 * (step % 5) - np.sin(angle) - 0.1 * speed)
        angle = angle + 0.02 * speed
    return angle, speed


@program("solver", lambda make: (make.normal(make.side(512), make.side(512)),))
def conjugate_gradients(np: Any, load: Array) -> Arrays:
    x, residual, direction = load * 0, load, load
    size = np.sum(residual * residual)
    for _ in range(30):
        around = sum(np.roll(direction, shift, axis) for shift in (1, -1) for axis in (0, 1))
        pushed = 4.1 * direction - around
        step = size / np.sum(direction * pushed)
        x, residual = x + step * direction, residual - step * pushed
        size, before = np.sum(residual * residual), size
        direction = residual + size / before * direction
    return (x,)


@program("solver", lambda make: (make.normal(make.long(20_000), 64), make.between(0, 1, make.long(20_000))))
def logistic_regression(np: Any, features: Array, labels: Array) -> Arrays:
    weights, momentum = features[0] * 0, features[0] * 0
    for _ in range(40):
        errors = 1 / (1 + np.exp(-(features @ weights))) - labels
        gradient = errors @ features / len(labels) + 0.01 * weights
        momentum = 0.8 * momentum + gradient / (1 + np.sqrt(np.sum(gradient * gradient)))
        weights = weights - 0.5 * momentum
    return (weights,)


@program("short axis", lambda make: (make.normal(make.side(4096), 3), make.between(1, 2, make.side(4096))))
def gravity(np: Any, places: Array, masses: Array) -> Arrays:
    gaps = places[None, :, :] - places[:, None, :]
    squares = np.sum(gaps * gaps, axis=-1) + 0.01
    return (np.sum(gaps * (masses / (squares * np.sqrt(squares)))[:, :, None], axis=1),)


@program("short axis", lambda make: (make.normal(make.side(2160), make.side(3840), 3), make.between(0, 1, 3, 3)))
def shading(np: Any, normals: Array, scene: Array) -> Arrays:
    light, eye, colour = scene
    unit = normals / np.sqrt(np.sum(normals * normals, axis=-1, keepdims=True))
    facing = np.sum(unit * light, axis=-1, keepdims=True)
    glint = np.maximum(np.sum((2 * facing * unit - light) * eye, axis=-1, keepdims=True), 0)
    return (np.clip(colour * (0.1 + np.maximum(facing, 0)) + glint * glint, 0, 1),)


@program("groups", lambda make: (make.below(5000, make.long(16_000_000)), make.between(0, 9, make.long(16_000_000))))
def sales_by_shop(np: Any, shops: Array, amounts: Array) -> Arrays:
    totals = np.bincount(shops, weights=amounts, minlength=5000)
    return totals, totals / np.maximum(np.bincount(shops, minlength=5000), 1)


@program("groups", lambda make: tuple(make.between(0, 0.999, make.long(16_000_000)) for _ in range(2)))
def density_map(np: Any, x: Array, y: Array) -> Arrays:
    cells = (y * 512).astype("int32") * 512 + (x * 512).astype("int32")
    return (np.bincount(cells, minlength=512 * 512).reshape(512, 512),)


@program("small matmuls", lambda make: (make.between(-0.5, 0.5, 6, make.long(500_000), 4, 4),))
def robot_arms(np: Any, joints: Array) -> Arrays:
    pose = joints[0]
    for k in range(1, 6):
        pose = pose @ joints[k]
    return (pose[:, :3, 3],)


@program("small matmuls", lambda make: (make.normal(make.long(4_000_000), 12), make.normal(12, 3)))
def principal_components(np: Any, samples: Array, basis: Array) -> Arrays:
    centred = samples - np.mean(samples, axis=0)
    return centred.T @ centred / len(samples), centred @ basis


@program("heavy chain", lambda make: tuple(make.between(0.5, 2, make.long(16_000_000)) for _ in range(3)))
def option_prices(np: Any, price: Array, strike: Array, years: Array) -> Arrays:
    def normal_share(x: Array) -> Array:
        t = 1 / (1 + 0.33267 * np.abs(x))
        tail = 0.39894228 * np.exp(-x * x / 2) * t * (0.4361836 + t * (-0.1201676 + t * 0.937298))
        return np.where(x > 0, 1 - tail, tail)

    spread = 0.3 * np.sqrt(years)
    upper = (np.log(price / strike) + 0.065 * years) / spread
    discounted = strike * np.exp(-0.02 * years)
    call = price * normal_share(upper) - discounted * normal_share(upper - spread)
    return call, call - price + discounted


@program("statistics", lambda make: (make.between(0, 1, make.long(32_000_000)),))
def summary(np: Any, draws: Array) -> Arrays:
    x = draws * draws
    mean, spread = np.mean(x), np.std(x)
    scores = (x - mean) / spread
    return mean, spread, np.min(x), np.max(x), np.mean(scores * scores * scores)


@program("stencil", lambda make: (make.between(0, 1, make.side(4096) + 20, make.side(4096) + 20),))
def heat(np: Any, t: Array) -> Arrays:
    for _ in range(10):
        t = 0.2 * (t[1:-1, 1:-1] + t[:-2, 1:-1] + t[2:, 1:-1] + t[1:-1, :-2] + t[1:-1, 2:])
    return (t,)


@program("clustering", lambda make: (make.normal(make.long(500_000), 32), make.normal(64, 32)))
def soft_clusters(np: Any, points: Array, centres: Array) -> Arrays:
    for _ in range(3):
        closeness = 2 * points @ centres.T - np.sum(centres * centres, axis=1)
        shares = np.exp(0.2 * (closeness - np.max(closeness, axis=1, keepdims=True)))
        shares = shares / np.sum(shares, axis=1, keepdims=True)
        centres = shares.T @ points / np.sum(shares, axis=0)[:, None]
    return (centres,)


@program(
    "gather", lambda make: (make.below(make.long(10**6), make.long(10**6), 16), make.between(0, 1, make.long(10**6)))
)
def page_rank(np: Any, links: Array, rank: Array) -> Arrays:
    for _ in range(10):
        rank = 0.15 + 0.85 * np.mean(rank[links], axis=1)
    return (rank,)


@program("sort", lambda make: (make.between(0, 1, make.long(8_000_000)),))
def inequality(np: Any, incomes: Array) -> Arrays:
    curve = np.cumsum(np.sort(incomes * incomes))
    return (1 - 2 * np.mean(curve) / curve[-1],)


@program("scan", lambda make: (make.between(-1e-4, 1e-4, make.long(1_000_000), 8),))
def portfolios(np: Any, returns: Array) -> Arrays:
    value = np.cumprod(1 + returns, axis=0)
    return value[-1], np.min(value, axis=0), np.cumsum(returns * returns, axis=0)[-1]
