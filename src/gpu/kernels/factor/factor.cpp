// Factorisations of small matrices and of panels. The caller has seen to it that each one fits a binding.
#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {

void Backend::run(const ir::Factor& how, const Work& work) {
  using Kind = ir::Factor::Kind;
  constexpr std::array paths{"gpu/kernels/factor/eliminate.wgsl", "gpu/kernels/factor/eliminate.wgsl",
                             "gpu/kernels/factor/cholesky.wgsl", "gpu/kernels/factor/triangular.wgsl",
                             "gpu/kernels/factor/reflectors.wgsl"};
  const Operand& a = work.arrays[0];
  const std::int64_t m = a.layout.shape[1];
  const std::int64_t n = a.layout.shape[2];
  const std::int64_t k = work.outputs[1].layout.shape[2];
  const std::int64_t team = m <= 8 ? 8 : m <= 128 ? 32 : 256;
  const std::int64_t threads = std::max<std::int64_t>(team, 64);
  const std::size_t worked_on = how.kind == Kind::solve ? 2 : 1;
  const std::int64_t most = binding_words(limits(), a.dtype) / (m * std::max(n, k));

  for (std::int64_t first = 0; first < a.layout.shape[0]; first += most) {
    const std::int64_t count = std::min(most, a.layout.shape[0] - first);
    const auto words_of = [&](const Operand& operand) {
      const std::int64_t each = operand.layout.count() / operand.layout.shape[0];
      return bind_words(*operand.storage, operand.layout.offset + first * each, count * each, limits(), operand.dtype);
    };
    Launch launch(*this, paths.at(static_cast<std::size_t>(how.kind)), name(how.kind));
    for (std::size_t i = 0; i < work.arrays.size(); ++i) {
      const Words words = words_of(work.arrays[i]);
      launch.set("IN", launch.add_input(words.binding), static_cast<int>(i)).pass("in", words.first, i);
    }
    launch.set_output(words_of(work.outputs[0]).binding).pass("out", words_of(work.outputs[0]).first, 0);
    for (std::size_t i = 1; i < work.outputs.size(); ++i) {
      const Words words = words_of(work.outputs[i]);
      const std::int64_t binding = launch.add_output(words.binding);
      launch.set("OUT", binding, static_cast<int>(i)).pass("out", words.first, i);
      if (i == worked_on) launch.set("MATRIX", binding).pass("matrix", words.first);
    }
    const bool is_by_columns = how.kind == Kind::triangular;
    launch.set("LONG", is_long(lane_of(a.dtype)))
        .set("COMPLEX", is_complex(a.dtype))
        .set("SOLVES", how.kind == Kind::solve)
        .set("HAS_SIDES", work.arrays.size() > 1)
        .set("TEAM", is_by_columns ? 1 : team)
        .set("THREADS", threads)
        .pass("count", count)
        .pass("m", m)
        .pass("n", n)
        .pass("k", k)
        .pass("upper", how.upper)
        .pass("unit", how.unit_diagonal)
        .run(ceil_div(count * (is_by_columns ? k : team), threads), 8 * count * m * n * k);
  }
}

}  // namespace wgx::gpu
