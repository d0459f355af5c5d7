"""float64 beside mpmath, in units of the last place; and its arithmetic beside the processor's, bit for bit."""

import math
import operator

import mpmath
import numpy
import pytest

import wgx

pytestmark = [pytest.mark.usefixtures("any_device"), pytest.mark.filterwarnings("ignore::RuntimeWarning")]

# The last is the float64 that lies nearest to a multiple of pi / 2.
SPECIAL = [0, 1, 2, 0.5, 10, 1000, math.inf, math.nan, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308]
SPECIAL += [1 - 2**-53, 1 + 2**-52, 709.78, 710.4, 745.1, 1023.9, 1074.2, math.pi, 6381956970095103 * 2.0**797]


def arguments(count, seed=0):
    """Of every size, subnormal ones too; where the functions bend; and near 1 and the multiples of pi / 2."""
    random = numpy.random.default_rng(seed)
    sizes = [
        random.integers(0, 0x7FF0 << 48, count).view("f8"),
        random.integers(0, 1 << 53, count // 4).view("f8"),
        2.0 ** random.uniform(-70, 70, count),
        *(random.uniform(0, end, count) for end in (1, 4, 40, 750)),
        1 + random.normal(size=count) * 2.0 ** random.uniform(-52, 0, count),
        random.integers(1, 1 << 21, count // 4) * (math.pi / 2),
    ]
    values = numpy.concatenate(sizes)
    return numpy.concatenate([values * random.choice([-1, 1], len(values)), SPECIAL, numpy.negative(SPECIAL)])


def sigmoid(x):
    return 1 / (1 + mpmath.exp(-x)) if x > -2000 else 0


def ignoring_far(function):
    return lambda x: function(x) if abs(x) < 2000 else function(mpmath.sign(x) * 2000)


EXACT = {name: getattr(mpmath, name) for name in "sin cos tan asin acos atan asinh acosh atanh log log10 log1p".split()}
EXACT |= {name: ignoring_far(getattr(mpmath, name)) for name in "exp expm1 sinh cosh tanh erf".split()}
EXACT |= {
    "exp2": ignoring_far(lambda x: 2**x),
    "log2": lambda x: mpmath.log(x, 2),
    "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
    "rsqrt": lambda x: 1 / mpmath.sqrt(x),
    "sigmoid": ignoring_far(sigmoid),
    "silu": lambda x: x * ignoring_far(sigmoid)(x),
    "gelu": lambda x: x * ignoring_far(mpmath.ncdf)(x),
    "gelu_tanh": lambda x: x * ignoring_far(sigmoid)(mpmath.sqrt(8 / mpmath.pi) * (x + mpmath.mpf("0.044715") * x**3)),
}
# What decides the special values, where NumPy has no function.
ROUGH = {
    "erf": numpy.vectorize(math.erf),
    "rsqrt": lambda x: 1 / numpy.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + numpy.exp(-x)),
    **dict.fromkeys(["silu", "gelu", "gelu_tanh"], lambda x: x / (1 + numpy.exp(-x))),
}


def worst_error(actual, rough, exact, *inputs):
    """Zeros, infinities and NaN that come from such arguments, or from outside the domain, must be NumPy's."""
    worst = (0, None)
    with mpmath.workprec(120):
        for result, usual, *point in zip(actual.tolist(), rough.tolist(), *(x.tolist() for x in inputs), strict=True):
            is_special = math.isnan(usual) or any(x == 0 or not math.isfinite(x) for x in point)
            if (is_special and (usual == 0 or not math.isfinite(usual))) or math.isinf(usual):
                assert repr(result) == repr(usual), point
                continue
            true = usual if is_special else exact(*map(mpmath.mpf, point))
            error = abs(result - true) / math.ulp(float(true)) if math.isfinite(result) else math.inf
            worst = max(worst, (float(error), point), key=operator.itemgetter(0))
    return worst


@pytest.fixture
def count(request):
    return 2000 if request.config.getoption("hypothesis_profile") == "thorough" else 80


@pytest.mark.parametrize("name", EXACT)
def test_functions_of_one(name, count, record_property):
    x = arguments(count)
    actual = wgx.gelu(x, "tanh") if name == "gelu_tanh" else getattr(wgx, name)(x)
    error, point = worst_error(actual, (ROUGH.get(name) or getattr(numpy, name))(x), EXACT[name], x)
    record_property("ulp", error)
    assert error <= 6, point


def power(x, y):
    return mpmath.power(x, y) if abs(y * mpmath.log(abs(x))) < 2000 else 0


@pytest.mark.parametrize(
    ("name", "exact", "bound"), [("atan2", mpmath.atan2, 6), ("hypot", mpmath.hypot, 6), ("pow", power, 16)]
)
def test_functions_of_two(name, exact, bound, count, record_property):
    x, random = arguments(count), numpy.random.default_rng(1)
    special = numpy.array([*SPECIAL[:12], 3, *numpy.negative(SPECIAL[:12]), -0.0, -3])
    # The last exponents give results of every size.
    others = [
        random.permutation(x),
        x * random.uniform(0.3, 3, len(x)),
        random.uniform(-745, 709, len(x)) / numpy.log(abs(x)),
    ]
    a = numpy.concatenate([x, x, abs(x), special.repeat(len(special))])
    b = numpy.concatenate([*others, numpy.tile(special, len(special))])
    error, point = worst_error(getattr(wgx, name)(a, b), getattr(numpy, name)(a, b), exact, a, b)
    record_property("ulp", error)
    assert error <= bound, point


def assert_same_bits(actual, expected, *inputs):
    actual = actual.numpy()
    differ = (actual.view(f"u{actual.itemsize}") != expected.view(f"u{actual.itemsize}")) & (expected == expected)
    differ |= (actual != actual) != (expected != expected)
    assert not differ.any(), [x[differ][:3].tolist() for x in (*inputs, actual, expected)]


@pytest.mark.parametrize("name", "add subtract multiply divide remainder floor_divide less less_equal equal".split())
def test_arithmetic_is_ieee(name, count):
    x, random = arguments(20 * count), numpy.random.default_rng(2)
    special = numpy.array([*SPECIAL, *numpy.negative(SPECIAL), -0.0])
    # Few bits make ties, and neighbours cancel.
    short = (x.view("i8") & -(1 << 26)).view("f8")
    near = (x.view("i8") + random.integers(-3, 4, len(x))).view("f8") * 2.0 ** random.choice([0, 1, -53, -54], len(x))
    a = numpy.concatenate([x, x, short, special.repeat(len(special))])
    b = numpy.concatenate([random.permutation(x), near, random.permutation(short), numpy.tile(special, len(special))])
    assert_same_bits(getattr(wgx, name)(a, b), getattr(numpy, name)(a, b), a, b)


@pytest.mark.parametrize("name", ["add", "multiply"])
def test_subnormal_results_are_rounded_once(name):
    random, size = numpy.random.default_rng(3), 20000

    def numbers(low, high):
        """Between those biased exponents. Runs of zeros and ones bring products near to ties."""
        bits, cut = random.integers(0, 1 << 52, size), random.integers(0, 53, size)
        bits = random.permutation(numpy.r_[bits, bits >> cut << cut, bits >> cut, (1 << 52) - 1 - (bits >> cut)])
        return (bits | random.integers(low, high, bits.size) << 52).view("f8") * random.choice([-1, 1], bits.size)

    ranges = [(0, 2, 0, 2), (0, 70, 0, 70), (0, 3, 960, 1080), (470, 520, 480, 520), (0, 1, 0, 2048)]
    a, b = (numpy.concatenate([numbers(*each[at : at + 2]) for each in ranges]) for at in (0, 2))
    assert_same_bits(getattr(wgx, name)(a, b), getattr(numpy, name)(a, b), a, b)


@pytest.mark.parametrize("name", "sqrt floor ceil round trunc reciprocal square".split())
def test_exact_functions(name, count):
    x = numpy.concatenate(
        [arguments(20 * count), numpy.arange(-2000, 2000) / 4, numpy.arange(2.0**26, 2.0**26 + 99) ** 2]
    )
    assert_same_bits(getattr(wgx, name)(x), getattr(numpy, name)(x), x)


def test_casts_round_once(count):
    x = arguments(20 * count)
    x = numpy.concatenate([x, 1 + 2.0**-11 + numpy.array([0, 2.0**-40, -(2.0**-40)]), x * 1e-40])
    for dtype in "float32", "float16":
        assert_same_bits(wgx.astype(x, dtype), x.astype(dtype), x)
    assert_same_bits(wgx.astype(x.astype("f4"), "f8"), x.astype("f4").astype("f8"), x)
    whole = x.view("i8") >> numpy.arange(len(x)) % 64
    for source, target in ("i8", "f8"), ("u8", "f8"), ("i8", "f4"), ("u8", "f4"):
        assert_same_bits(wgx.astype(whole.view(source), target), whole.view(source).astype(target), whole)


def test_results_that_can_be_exact_are():
    n = numpy.arange(23.0)
    assert (10 ** wgx.asarray(n)).tolist() == [10**k for k in range(23)]
    assert wgx.log10(10**n).tolist() == wgx.log2(wgx.exp2(n)).tolist() == wgx.cbrt(n**3).tolist() == n.tolist()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_long_row_sorts_by_wide_digits_on_the_cpu(dtype):
    values = numpy.random.default_rng(0).normal(size=1_200_001).astype(dtype)
    values[::7] = numpy.resize([0.0, -0.0, numpy.nan, numpy.inf, -numpy.inf, 1.5, 1e-40], values[::7].shape)
    x, order = wgx.asarray(values, device="cpu"), numpy.argsort(values, stable=True)
    assert numpy.array_equal(wgx.argsort(x).numpy(), order)
    assert wgx.sort(x).numpy().tobytes() == values[order].tobytes()
