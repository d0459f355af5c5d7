"""Libraries that follow the array API take tensors, and give what they give for NumPy's arrays."""

# SciPy reads its switch as it loads, so this needs an interpreter of its own.
PROGRAM = """
import os
os.environ["SCIPY_ARRAY_API"] = "1"
import numpy, sklearn, wgx
from scipy import fft, signal, special, stats
from sklearn import decomposition, discriminant_analysis, linear_model, metrics, preprocessing

def results(x, y):
    return [
        decomposition.PCA(2, svd_solver="full").fit_transform(x),
        linear_model.Ridge(solver="svd").fit(x, y).predict(x),
        discriminant_analysis.LinearDiscriminantAnalysis().fit(x, y > 0).predict_proba(x),
        preprocessing.MinMaxScaler().fit_transform(x),
        metrics.pairwise.cosine_similarity(x),
        fft.rfft2(x),
        special.logsumexp(x, axis=1),
        stats.zscore(x),
        stats.pearsonr(x[:, 0], y).statistic,
        signal.fftconvolve(y, y),
    ]

sklearn.set_config(array_api_dispatch=True)
random = numpy.random.default_rng(0)
x, y = random.normal(size=(30, 4)), random.normal(size=30)
for ours, theirs in zip(results(wgx.asarray(x), wgx.asarray(y)), results(x, y)):
    numpy.testing.assert_allclose(numpy.asarray(ours), theirs, 1e-9, 1e-9)
    print(type(ours).__name__)
"""


def test_scikit_learn_and_scipy(python):
    # Older versions of SciPy take a convolution through NumPy.
    assert python("-c", PROGRAM, device="cpu").split()[:9] == ["Tensor"] * 9
