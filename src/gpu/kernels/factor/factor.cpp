// Factorisations of small matrices and of panels. The caller has seen to it that each one fits a binding when it is
// dense.
#include <bit>
#include <utility>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using Kind = ir::Factor::Kind;

// A matrix is m by n, and the sides of a system have k columns.
struct Sizes {
  std::int64_t m, n, k;
  DType dtype;
};

// Each of these sets how threads share the work, and gives how many teams a workgroup has.
std::int64_t set_teams(Launch& launch, std::int64_t team, std::int64_t least_threads) {
  const std::int64_t threads = std::max(team, least_threads);
  launch.set("TEAM", team).set("THREADS", threads);
  return threads / team;
}

std::int64_t plan_lu(Launch& launch, const Sizes& sizes, const Backend& backend) {
  const auto most = std::bit_floor(
      std::min<std::uint32_t>(backend.limits().max_workgroup_threads, backend.policy.factor.panel_threads));
  const std::int64_t team = std::clamp<std::int64_t>(power_of_two_above(sizes.m), 4, most);
  const std::int64_t held = power_of_two_above(ceil_div(sizes.m, team));
  const auto words =
      backend.is_emulated(lane_of(sizes.dtype)) ? 32 : static_cast<std::int64_t>(itemsize(sizes.dtype)) / 4;
  launch.set("HELD", held)
      .set("STRIP", std::clamp<std::int64_t>(backend.policy.factor.panel_words / (held * words), 1,
                                             power_of_two_above(sizes.n)));
  return set_teams(launch, team, 64);
}

std::int64_t plan_triangular(Launch& launch, const Sizes& sizes, const Backend& backend) {
  const std::int64_t held = backend.is_emulated(lane_of(sizes.dtype)) ? 1 : 4;
  launch.set("HELD", held);
  return set_teams(launch, ceil_div(power_of_two_above(sizes.n), held), 256);
}

std::int64_t plan_team(Launch& launch, const Sizes& sizes, const Backend& backend, Kind kind) {
  const std::int64_t team = sizes.m <= 8 ? 8 : sizes.m <= (kind == Kind::cholesky ? 32 : 128) ? 32 : 256;
  const std::int64_t teams = set_teams(launch, team, 64);
  const std::int64_t pitch = (sizes.n + (kind == Kind::solve ? sizes.k : 0)) | 1;
  const std::int64_t cells =
      std::min(power_of_two_above(teams * sizes.m * pitch), round_up(teams * sizes.m * pitch, 2048));
  const bool has_room =
      std::cmp_less_equal((cells + 2 * teams * team) * itemsize(sizes.dtype), backend.limits().max_workgroup_bytes);
  launch.set("CELLS", has_room ? cells : 0).pass("pitch", pitch);
  return teams;
}

}  // namespace

void Backend::run(const ir::Factor& how, const Work& work) {
  constexpr std::array paths{"gpu/kernels/factor/lu.wgsl", "gpu/kernels/factor/solve.wgsl",
                             "gpu/kernels/factor/cholesky.wgsl", "gpu/kernels/factor/triangular.wgsl",
                             "gpu/kernels/factor/reflectors.wgsl"};
  const Shape& shape = work.arrays[0].layout.shape;
  const bool is_lu = how.kind == Kind::lu;
  const Sizes sizes{shape[is_lu ? 2 : 1], shape[is_lu ? 1 : 2], work.outputs[1].layout.shape[2], work.arrays[0].dtype};
  const std::size_t worked_on = how.kind == Kind::solve ? 2 : 1;
  const std::int64_t most = binding_words(limits(), sizes.dtype) / (shape[1] * std::max(shape[2], sizes.k));

  for (std::int64_t first = 0; first < shape[0]; first += most) {
    const std::int64_t count = std::min(most, shape[0] - first);
    const auto own_part = [&](Operand operand) {
      operand.layout.slice(0, first, count);
      return operand;
    };
    Launch launch(*this, paths.at(static_cast<std::size_t>(how.kind)), name(how.kind));
    std::array<std::shared_ptr<backend::Storage>, 2> copies;
    for (std::size_t i = 0; i < work.arrays.size(); ++i) {
      Operand input = own_part(work.arrays[i]);
      if (!fits(input, limits())) input = dense_copy(*this, input, input.dtype, copies.at(i));
      launch.set("IN", launch.add_input(bind(input, limits())), static_cast<int>(i)).pass("in", input.layout.offset, i);
      for (std::size_t axis = 0; axis < 3; ++axis) launch.pass("step", input.layout.strides[axis], i, axis);
    }
    for (std::size_t i = 0; i < work.outputs.size(); ++i) {
      Operand output = own_part(work.outputs[i]);
      const webgpu::Binding binding = bind(output, limits());
      launch.pass("out", output.layout.offset, i);
      if (i == 0) {
        launch.set_output(binding);
        continue;
      }
      const std::int64_t number = launch.add_output(binding);
      launch.set("OUT", number, static_cast<int>(i));
      if (i == worked_on) launch.set("MATRIX", number).pass("matrix", output.layout.offset);
    }
    const bool is_by_columns = how.kind == Kind::triangular;
    const std::int64_t teams = is_lu           ? plan_lu(launch, sizes, *this)
                               : is_by_columns ? plan_triangular(launch, sizes, *this)
                                               : plan_team(launch, sizes, *this, how.kind);
    launch.set("LONG", is_long(lane_of(sizes.dtype)))
        .set("COMPLEX", is_complex(sizes.dtype))
        .set("INPUTS", std::ssize(work.arrays))
        .set("HAS_SIDES", work.arrays.size() > 1)
        .pass("count", count)
        .pass("m", sizes.m)
        .pass("n", sizes.n)
        .pass("k", sizes.k)
        .pass("upper", how.upper)
        .pass("unit", how.unit_diagonal)
        .run(ceil_div(count * (is_by_columns ? sizes.k : 1), teams),
             8 * count * shape[1] * shape[2] * std::min(sizes.k, sizes.n));
  }
}

}  // namespace wgx::gpu
