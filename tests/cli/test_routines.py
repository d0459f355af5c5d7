"""Histograms and indexing by tensors, against NumPy itself."""

import numpy
import pytest

RANDOM = numpy.random.default_rng(3)


def eval_all(wgx, formulas, device, **arrays):
    numpy.savez("in.npz", **arrays)
    outputs = [word for i in range(len(formulas)) for word in ("-o", f"{i}.npy")]
    inputs = [f"{name}=in.npz:{name}" for name in arrays]
    wgx.ok("eval", f"({', '.join(formulas)},)", *inputs, *outputs, "--device", device)
    return [numpy.load(f"{i}.npy") for i in range(len(formulas))]


@pytest.mark.parametrize("device", ["cpu", "gpu"])
@pytest.mark.parametrize("dtype", ["float32", "float16", "int32", "uint8"])
def test_histograms_are_numpys(wgx, device, dtype):
    arrays, formulas, expected = {}, [], []
    for case, (bins, limits) in enumerate([(10, None), (100, None), (77, (3, 41.7)), (256, (0, 256)), (290, (1, 30))]):
        x = RANDOM.uniform(0.3, 99.1, 3000).astype(dtype)
        edges = numpy.histogram_bin_edges(x, bins, limits)[1:-1]
        near = [edges, numpy.nextafter(edges, -numpy.inf), numpy.nextafter(edges, numpy.inf)]
        arrays[f"x{case}"] = x = numpy.concatenate([x, *(values.astype(dtype) for values in near)])
        formulas += [f"histogram(x{case}, {bins}, {limits})[{part}]" for part in (0, 1)]
        expected += numpy.histogram(x, bins, limits)
    for formula, actual, wanted in zip(formulas, eval_all(wgx, formulas, device, **arrays), expected, strict=True):
        numpy.testing.assert_array_equal(actual, wanted.astype(actual.dtype), formula)


def test_an_index_may_hold_a_tensor(wgx):
    arrays = {"x": RANDOM.standard_normal((3, 4, 5), "f4"), "i": numpy.array([[2, -1], [0, 0]], "i4")}
    formulas = ["x[x > 0]", "x[i]", "x[:, i]", "x[..., i]", "x[1, i]", "x[None, ..., i, 2]", "x[::-1, [0, 2], 1:]"]
    formulas += ["x[x[:, 0, 0] > 0]", "x[:, x[0] > 0]", "x[..., [True, False, True, False, True]]", "x[[]]"]
    formulas += ["x[i, i]", "x[0, :, [1]]", "x[[0, 2], :, [[1], [-1]]]"]
    for formula, actual in zip(formulas, eval_all(wgx, formulas, "cpu", **arrays), strict=True):
        numpy.testing.assert_array_equal(actual, eval(formula, dict(arrays)), formula, strict=True)
    assert wgx.eval("x = arange(4).reshape(2, 2); x[[False, True]] = 9; x[x == 0] = 7; x").tolist() == [[7, 1], [9, 9]]


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("ones((2, 2))[[0, 1], [1, 0, 1]]", "(2,) and (3,)"),
        ("ones((2, 2))[[0], [2]]", "index 2 is out of range"),
        ("ones(3)[[True, False]]", "mask of shape (2,) does not match"),
        ("x = ones(3); x[[0]] = [2, 3]; x", "shape (2,)"),
        ("ones(3)[[3]]", "[take] index 3 is out of range"),
    ],
)
def test_a_wrong_index_leaves_no_file(wgx, tmp_path, formula, words):
    assert words in wgx.fails("eval", formula, "-o", "out.npy")
    assert not list(tmp_path.iterdir())
