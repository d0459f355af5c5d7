"""Views write through as NumPy's do, and a write costs what it touches."""

import gc
import operator

import numpy
import pytest
from numpy.testing import assert_array_equal

import wgx

pytestmark = pytest.mark.filterwarnings("error")


def basic_index(random, shape):
    entries = []
    for size in shape:
        ends = [None, *range(-size, size + 1)]
        start, stop = (ends[random.integers(len(ends))] if random.random() < 0.4 else None for _ in range(2))
        whole = size == 0 or random.random() < 0.75
        entries.append(slice(start, stop, [1, 1, 2, -1][random.integers(4)]) if whole else int(random.integers(size)))
    return (*entries, *[[], [], [...], [None]][random.integers(4 if len(shape) < 4 else 3)])


def array_index(random, shape):
    if random.random() < 0.3:
        return random.random(shape[: random.integers(1, len(shape) + 1)]) < 0.5
    entries = [random.integers(-size, size, 3).tolist() if random.random() < 0.6 else slice(None) for size in shape]
    return tuple(entries)


def random_step(random, arrays):
    """A function of (numpy or wgx, the live arrays), which gives a new one or None."""
    which = random.integers(len(arrays))
    a = arrays[which]
    index, number = basic_index(random, a.shape), int(random.integers(1, 9))
    picks = array_index(random, a.shape) if a.ndim and a.size else index
    mates = [k for k, x in enumerate(arrays) if x.shape in (a.shape, a.shape[-1:], ()) and x.dtype == a.dtype]
    mate = random.choice(mates)
    fresh = random.integers(0, 9, numpy.shape(a[picks]))

    def add_rows(xp, live):
        for row in live[which] if a.ndim > 1 else []:
            row += number

    def add_at(xp, live):
        live[which][picks] += number

    steps = [
        lambda xp, live: live[which][index],
        lambda xp, live: live[which][index],
        # NumPy promises no order for this result.
        lambda xp, live: live[which][picks].copy(),
        lambda xp, live: xp.array(live[which]),
        lambda xp, live: xp.ones_like(live[which].astype("complex128"), a.dtype),
        lambda xp, live: live[which].T,
        lambda xp, live: live[which].ravel(),
        lambda xp, live: live[which].reshape(-1, 2 if a.size % 2 == 0 else 1),
        lambda xp, live: xp.flip(xp.asarray(live[which])),
        lambda xp, live: live[which].squeeze(),
        lambda xp, live: live[which].real,
        lambda xp, live: live[which].copy(),
        lambda xp, live: live[which].flatten(),
        lambda xp, live: live[which] * 2,
        lambda xp, live: live[which] - live[mate],
        lambda xp, live: live[which].__setitem__(index, number),
        lambda xp, live: live[which].__setitem__(picks, fresh),
        lambda xp, live: live[which].__setitem__(..., live[mate]),
        lambda xp, live: operator.iadd(live[which], live[mate]),
        lambda xp, live: xp.subtract(number, live[mate], out=live[which]),
        lambda xp, live: live[which].fill(number),
        lambda xp, live: live[which].sort() if a.ndim else None,
        add_rows,
        add_at,
    ]
    return steps[random.integers(len(steps))]


@pytest.mark.parametrize("dtype", ["float64", "int16", "complex64"])
def test_random_views_and_writes(any_device, sample, dtype):
    for seed in sample(range(150), 40):
        random = numpy.random.default_rng(seed)
        theirs = [numpy.arange(24).astype(dtype).reshape([(24,), (4, 6), (2, 3, 4)][seed % 3])]
        ours = [wgx.asarray(theirs[0])]
        for turn in range(25):
            step = random_step(random, theirs)
            results = step(numpy, theirs), step(wgx, ours)
            if isinstance(results[0], numpy.ndarray):
                theirs.append(results[0])
                ours.append(results[1])
            # Unread results stay pending, and must still see their operands as they were.
            for expected, actual in zip(theirs, ours, strict=True) if seed % 2 == 0 or turn == 24 else []:
                assert_array_equal(actual.numpy(), expected, f"seed {seed}, turn {turn}", strict=True)


def test_writes_through_views(any_device):
    a = wgx.ones((2, 2))
    for row in a:
        row /= row.sum()
    assert a.tolist() == [[0.5, 0.5]] * 2
    a = wgx.zeros((4, 4))
    inside = a[1:-1, 1:-1]
    before = a + 1
    inside[:] = 1
    assert (a.sum().item(), before.sum().item(), inside.base is a, wgx.asarray(a) is a) == (4, 16, True, True)
    a[a.sum(1).argmax()][0] = 5
    assert a[1].tolist() == [5, 1, 1, 0]
    z = wgx.zeros(3, complex)
    z.imag[1:] = 2
    z.real += 1
    z[::2].real[[1]] = 7
    assert z.tolist() == [1, 1 + 2j, 7 + 2j]
    with pytest.raises(ValueError, match="read-only"):
        wgx.broadcast_to(a, (2, 4, 4))[0] = 1


def test_elements_are_scalars(device):
    x = wgx.arange(3)
    first = total = x[1]
    total += 10
    x[1] = 7
    x[0], x[2] = x[2], x[0]
    assert (first.item(), total.item(), x.tolist(), {1: "one"}[first]) == (1, 11, [2, 7, 0], "one")
    with pytest.raises(TypeError, match="scalar"):
        first[...] = 0
    box = same = wgx.zeros(())
    box += 1
    assert same.item() == 1


DOUBLE = """
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@group(0) @binding(1) var<storage, read> more: array<f32>;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] += more[id.x]; }"""


def test_kernels_write_through_views(gpu):
    t = wgx.arange(20, dtype="float32")
    wgx.run_kernel(DOUBLE, t[:8], wgx.ones(8))
    wgx.run_kernel(DOUBLE, t[10::2], t[:5])
    assert t.tolist() == [1, 2, 3, 4, 5, 6, 7, 8, 8, 9, 11, 11, 14, 13, 17, 15, 20, 17, 23, 19]
    with pytest.raises(TypeError, match="own type"):
        wgx.run_kernel(DOUBLE, wgx.ones(8), wgx.ones(8))
    with pytest.raises(IndexError):
        wgx.run_kernel(DOUBLE, t, t[[99] * 20])
    assert t[0].item() == 1


def test_a_bad_index_does_not_cost_the_array(any_device):
    x = wgx.ones(5)
    for write in [
        lambda bad: x.__setitem__(0, bad[0]),
        lambda bad: x.__setitem__(..., bad),
        lambda bad: x.__setitem__([1], bad),
        lambda bad: x.__setitem__(x > bad, 0),
        lambda bad: x.__setitem__([0, 2**32], 0),
        lambda bad: x.__iadd__(bad),
        lambda bad: wgx.sin(bad, out=x[:1]),
    ]:
        with pytest.raises(IndexError, match="out of range"):
            write(wgx.asarray([1.0, 2])[[7]])
        assert x.tolist() == [1] * 5


def test_a_write_costs_what_it_touches(any_device):
    x = wgx.zeros((1000, 1000))
    x[0, 0] = 1
    kept = x[0, :3] * 2
    any_device.reset_counters()
    before = any_device.counters()["live_bytes"]
    x[0, 0] += 1
    x[5] += x[0]
    x[6, 1:] = x[6, :-1] + 1
    x[[7, 8], [0, 0]] = 1
    x[[9, 9]] = [[3], [4]]
    x.T[3, [1, 2]] += 5
    x[0, 1], x[0, 0] = x[0, 0], x[0, 1]
    wgx.multiply(x[9], 2, out=x[10])
    assert any_device.counters()["peak_bytes"] < before + x.nbytes / 10
    assert (kept.tolist(), x.sum().item()) == ([2, 0, 0], 2 + 2 + 999 + 2 + 4000 + 10 + 8000)


@pytest.mark.parametrize(
    "small", [lambda x: x[0, :4].copy(), lambda x: x[0, 0] * 2, lambda x: x @ wgx.ones(x.shape[1])]
)
def test_small_results_let_their_parents_go(any_device, small):
    gc.collect()
    before = any_device.counters()["live_bytes"]
    results = [small(wgx.asarray(numpy.full((256, 512), float(i)))) for i in range(40)]
    assert any_device.counters()["live_bytes"] - before < 3 * 2**20
    assert [x.ravel()[0].item() for x in results] == [i * results[1].ravel()[0].item() for i in range(40)]


def test_a_list_takes_the_dtype_of_its_target(device):
    x = wgx.zeros(2, "uint64")
    x[:] = [2**63 + 1, 1]
    assert x.tolist() == [2**63 + 1, 1]
    for dtype, values in ("u1", [-1, 256]), ("i4", [2**40, 1]), ("i4", [numpy.nan, 1]):
        with pytest.raises(wgx.DTypeError):
            wgx.zeros(2, dtype)[:] = values
    with pytest.raises(wgx.DTypeError, match="300"):
        wgx.eval("x = zeros(2, uint8); x[:] = [300, 1]; x")
    assert wgx.eval("x == [0.1, 0.2]", x=numpy.array([0.1, 0.2])).all()


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 2), (0, 0, 0)])
def test_an_empty_axis_of_a_mask_matches_any(device, shape):
    expected, mask = numpy.arange(24).reshape(3, 2, 4), numpy.zeros(shape, bool)
    x = wgx.asarray(expected)
    assert x[mask].shape == expected[mask].shape
    x[mask] = -1
    x[mask] = expected[mask]
    assert x.tolist() == expected.tolist()
    with pytest.raises(IndexError, match="mask of shape"):
        x[numpy.zeros((0, 5), bool)]


def test_a_mask_of_rows_writes_in_place(device):
    x, mask = wgx.compute(wgx.arange(400000.0).reshape(400, 1000)), wgx.arange(400) == 7
    device.reset_counters()
    before = wgx.stats()["peak_bytes"]
    x[mask] = 0
    wgx.compute(x)
    assert wgx.stats()["peak_bytes"] - before < x.nbytes / 10
    assert x[6:9, 5].tolist() == [6005, 0, 8005]


def test_shares_memory(device):
    def views(z):
        return [z, z[1:], z[0, ::2], z[0, ::-2], z.T[1], z.real, z.imag, z[:0], z.copy()]

    a = numpy.zeros((3, 4), complex)
    ours, theirs = views(wgx.asarray(a)), views(a)
    assert [numpy.shares_memory(x, y) for x in ours for y in ours] == [
        numpy.shares_memory(x, y) for x in theirs for y in theirs
    ]
