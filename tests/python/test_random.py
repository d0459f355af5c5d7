"""Random numbers are fresh unless seeded, and have the distributions that they claim."""

import math
import pickle

import mpmath
import numpy
import pytest
import scipy.stats

import wgx

N = 20000


def binomial(n, p):
    return lambda k: mpmath.betainc(n - k, k + 1, 0, 1 - p, regularized=True) if k < n else 1


def poisson(mean):
    return lambda k: mpmath.gammainc(k + 1, mean, regularized=True)


# Each has the chance of a value up to x.
DISTRIBUTIONS = [
    ("random", (), lambda x: x),
    ("uniform", (-2, 6), lambda x: (x + 2) / 8),
    ("normal", (5, 2), lambda x: mpmath.ncdf(x, 5, 2)),
    ("lognormal", (1, 0.5), lambda x: mpmath.ncdf(math.log(x), 1, 0.5)),
    ("exponential", (3,), lambda x: -math.expm1(-x / 3)),
    ("gamma", (0.3, 2), lambda x: mpmath.gammainc(0.3, 0, x / 2, regularized=True)),
    ("gamma", (7.5,), lambda x: mpmath.gammainc(7.5, 0, x, regularized=True)),
    ("beta", (0.5, 4), lambda x: mpmath.betainc(0.5, 4, 0, x, regularized=True)),
    ("poisson", (3.2,), poisson(3.2)),
    ("poisson", (11,), poisson(11)),
    ("poisson", (900,), poisson(900)),
    ("binomial", (12, 0.7), binomial(12, 0.7)),
    ("binomial", (60, 0.2), binomial(60, 0.2)),
    ("integers", (-3, 4), lambda k: (k + 4) / 7),
    ("integers", (-(2**63), 2**62), lambda k: (k + 2**63) / (3 * 2**62)),
]


def test_distributions(sample):
    for number in sample(range(len(DISTRIBUTIONS)), 5):
        name, parameters, below = DISTRIBUTIONS[number]
        values = getattr(wgx.random.default_rng(number), name)(*parameters, size=N)
        assert values.dtype == getattr(numpy.random.default_rng(), name)(*parameters, size=1).dtype
        values = values.numpy()
        # Kolmogorov's statistic passes this once in 10,000 runs.
        for x in numpy.sort(values)[N // 80 :: N // 40].tolist():
            assert abs((values <= x).mean() - below(x)) < 2.23 / N**0.5, (name, parameters, x)


def test_without_a_seed_each_call_is_fresh(any_device):
    x, y = wgx.uniform(10000), wgx.uniform(10000)
    assert (4 * wgx.mean(x * x + y * y < 1)).item() == pytest.approx(math.pi, abs=0.1)
    assert not wgx.array_equal(wgx.eval("normal(9)"), wgx.eval("normal(9)"))
    with pytest.raises(wgx.ArgumentError, match=r"random\.normal"):
        wgx.normal(5, 2, 1000)


FORKS = """
import os, wgx
generator = wgx.random.default_rng()
wgx.random.rand(2)
child = os.fork()
if child:
    os.wait()
print(wgx.uniform(4).tolist(), wgx.random.rand(), generator.random(), sep="\\n", flush=True)
if not child:
    os._exit(0)
"""


@pytest.mark.posix
def test_and_so_is_each_process(python):
    lines = "".join(python("-W", "ignore", "-c", FORKS, device="cpu") for _ in range(2)).split()
    assert len(set(lines)) == len(lines) == 24


def test_a_seed_gives_the_same_numbers_everywhere(any_device):
    def draw():
        wgx.random.seed(5)
        return wgx.random.rand(3).tolist(), wgx.random.randint(10, size=3).tolist(), wgx.random.rand(3).tolist()

    ours = draw()
    wgx.set_default_device("cpu")
    assert draw() == ours and ours[0] != ours[2]
    wgx.random.seed()
    generator = wgx.random.default_rng([1, 2])
    generator.random()
    assert pickle.loads(pickle.dumps(generator)).random() == generator.random()


def test_a_few_of_many(device):
    generator = wgx.random.default_rng(1)
    assert len(set(generator.choice(10**12, 5, replace=False).tolist())) == 5
    samples = numpy.array([generator.choice(3000, 100, replace=False) for _ in range(30)])
    assert all(len(set(sample)) == 100 for sample in samples)
    # Neither the values nor their order lean any way.
    assert scipy.stats.kstest(samples.ravel() / 3000, "uniform").pvalue > 1e-3
    assert scipy.stats.binomtest(int((numpy.diff(samples) > 0).sum()), 30 * 99).pvalue > 1e-3


def test_choices_and_orders(device):
    generator = wgx.random.default_rng(0)
    shares = wgx.bincount(generator.choice(4, N, p=[0.1, 0, 0.6, 0.3])) / N
    assert shares.tolist() == pytest.approx([0.1, 0, 0.6, 0.3], abs=0.015) and shares[1] == 0
    assert sorted(generator.choice([5, 6, 7, 8], 3, False, [0.5, 0.25, 0, 0.25]).tolist()) == [5, 6, 8]
    assert generator.choice(["a", "b"]) in "ab" and isinstance(generator.choice(3), int)
    rows, items = wgx.arange(60).reshape(30, 2), list(range(30))
    generator.shuffle(rows[:, :1])
    generator.shuffle(items)
    for order in rows[:, 0] // 2, items, generator.permutation(30):
        assert sorted(map(int, order)) == list(range(30)) != list(map(int, order))
    assert rows[:, 1].tolist() == list(range(1, 60, 2))
    assert generator.normal([0, 100], [[1], [0]]).tolist()[1] == [0, 100]
    assert generator.integers(250, 255, 500, "uint8", endpoint=True).max().item() == 255


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize(
    "call",
    [
        lambda: wgx.random.normal(0, -1),
        lambda: wgx.random.normal([1, 2], 1, 3),
        lambda: wgx.random.randint(3, 3),
        lambda: wgx.random.poisson(math.nan, 2),
        lambda: wgx.random.binomial(3, 1.5),
        lambda: wgx.random.choice(3, 4, False),
        lambda: wgx.random.choice(2, p=[0.5, 0.6]),
    ],
)
def test_bad_parameters_are_refused(call):
    with pytest.raises(ValueError, match=r"\[random\."):
        call()
