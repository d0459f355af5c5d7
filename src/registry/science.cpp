// The functions of wgx::fft and wgx::linalg.
#include "registry/registry.hpp"
#include "wgx/fft.hpp"
#include "wgx/linalg.hpp"

namespace wgx::registry {
namespace {

linalg::Order order_of(const Converter& given) {
  if (given.value().is_none()) return {};
  return given.value().is_number() ? linalg::Order(given.real()) : linalg::Order(given.string().c_str());
}

bool is_upper(const Converter& given) {
  if (given.string() != "L" && given.string() != "U") given.refuse("'L' or 'U'");
  return given.string() == "U";
}

struct Triangle {
  bool is_upper;
};

}  // namespace

WGX_TAKES(linalg::Order, "Any", plain, order_of(given));
WGX_TAKES(Triangle, "str", plain, Triangle{is_upper(given)});

namespace {

void add_transforms(Table& t) {
  using namespace wgx::fft;
  using Norm = std::optional<std::string>;
  t.family = "fft";
  const auto along_one = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "a, n=None, axis=-1, norm=None", summary,
          [=](const Tensor& x, std::optional<std::int64_t> n, int axis, const Norm& norm) {
            return function(x, {n, axis, norm.value_or("backward")});
          });
  };
  const auto along_many = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "a, s=None, axes=None, norm=None", summary,
          [=](const Tensor& x, const std::optional<Shape>& s, const Axes& axes, const Norm& norm) {
            return function(x, {s ? OptionalShape(*s) : OptionalShape(), axes, norm.value_or("backward")});
          });
  };
  const auto of_terms = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "n, d=1.0, dtype=None, *, device=None", summary,
          [=](std::int64_t n, double d, MaybeDType dtype, const Device& device) {
            return function(n, d, {dtype, device});
          });
  };
  along_one("fft.fft", "The discrete Fourier transform", wgx::fft::fft);
  along_one("fft.ifft", "Its inverse", ifft);
  along_one("fft.rfft", "The first n // 2 + 1 terms, of real numbers", rfft);
  along_one("fft.irfft", "Its inverse", irfft);
  along_one("fft.hfft", "The real transform of half a Hermitian signal", hfft);
  along_one("fft.ihfft", "Its inverse", ihfft);
  along_many("fft.fftn", "fft along several axes, by default all", fftn);
  along_many("fft.ifftn", "Its inverse", ifftn);
  along_many("fft.rfftn", "rfft along the last of the axes, and fft along the others", rfftn);
  along_many("fft.irfftn", "Its inverse", irfftn);
  along_many("fft.fft2", "fftn, by default along the last two axes", fft2);
  along_many("fft.ifft2", "Its inverse", ifft2);
  along_many("fft.rfft2", "rfftn, by default along the last two axes", rfft2);
  along_many("fft.irfft2", "Its inverse", irfft2);
  of_terms("fft.fftfreq", "The frequencies of fft's terms, for samples that are d apart", fftfreq);
  of_terms("fft.rfftfreq", "Those of rfft's", rfftfreq);
  t.add("fft.fftshift", "x, axes=None", "With the frequency 0 in the middle", fftshift);
  t.add("fft.ifftshift", "x, axes=None", "Its inverse", ifftshift);
}

void add_linear_algebra(Table& t) {
  using namespace linalg;
  t.family = "linalg";
  t.add("linalg.solve", "a, b", "x with a @ x = b", solve);
  t.add("linalg.solve_triangular", "a, b, lower=False, unit_diagonal=False", "The same, for one triangle of a",
        [](const Tensor& a, const Tensor& b, bool lower, bool unit) { return solve_triangular(a, b, {lower, unit}); });
  t.add("linalg.inv", "a", "The inverse", inv);
  t.add("linalg.matrix_power", "a, n", "Any whole power", matrix_power);
  t.add("linalg.cholesky", "a, upper=False", "L with a = L @ conj(L.T), or that other factor", cholesky);
  t.add("linalg.det", "a", "The determinant", det);
  t.add("linalg.slogdet", "a", "(its sign, the logarithm of its size)", slogdet);
  t.add("linalg.qr", "a, mode='reduced'", "(Q, R): 'reduced' or 'complete'; or with 'r' just R",
        [](const Tensor& a, std::string_view mode) {
          const QR both = qr(a, mode);
          return mode == "r" ? Value(both.R) : Gives<QR>::value(both);
        });
  t.add("linalg.eigh", "a, UPLO='L'", "(values, vectors) of a symmetric or Hermitian matrix",
        [](const Tensor& a, Triangle triangle) { return eigh(a, triangle.is_upper); });
  t.add("linalg.eigvalsh", "a, UPLO='L'", "Those values, which rise",
        [](const Tensor& a, Triangle triangle) { return eigvalsh(a, triangle.is_upper); });
  t.add("linalg.eig", "a", "(values, vectors) of any square matrix", eig);
  t.add("linalg.eigvals", "a", "Those values", eigvals);
  t.add("linalg.svd", "a, full_matrices=True", "(U, S, Vh), the singular value decomposition",
        [](const Tensor& a, bool full) {
          const SVD all = svd(a, full);
          return std::vector{all.U, all.S, all.Vh};
        });
  t.add("linalg.svdvals", "a", "S alone", svdvals);
  t.add("linalg.pinv", "a, rtol=1e-15", "The pseudo-inverse", pinv);
  t.add("linalg.matrix_rank", "a, rtol=None", "How many singular values are above rtol times the largest", matrix_rank);
  t.add("linalg.lstsq", "a, b, rcond=None", "(x, residuals, rank, singular values) of the least squares",
        [](const Tensor& a, const Tensor& b, std::optional<double> rcond) {
          const LeastSquares all = lstsq(a, b, rcond);
          return std::vector{all.x, all.residuals, all.rank, all.singular_values};
        });
  t.add("linalg.norm", "x, ord=None, axis=None, keepdims=False",
        "Of the vectors along one axis, or the matrices of two",
        [](const Tensor& x, const Order& order, const Axes& axes, bool keepdims) {
          return norm(x, axes, {order, keepdims});
        });
  t.add("linalg.vector_norm", "x, axis=None, keepdims=False, ord=2", "Of any axes, as if they were one",
        [](const Tensor& x, const Axes& axes, bool keepdims, const Order& order) {
          return vector_norm(x, axes, {order, keepdims});
        });
  t.add("linalg.matrix_norm", "x, keepdims=False, ord='fro'", "Of the last two axes",
        [](const Tensor& x, bool keepdims, const Order& order) { return matrix_norm(x, {order, keepdims}); });
}

}  // namespace

void add_science(Table& t) {
  add_transforms(t);
  add_linear_algebra(t);
}

}  // namespace wgx::registry
