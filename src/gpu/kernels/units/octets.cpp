#include "gpu/kernels/units/octets.hpp"

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {

bool has_octets(const Operand& operand, std::size_t axis) {
  const Layout& layout = operand.layout;
  for (std::size_t other = 0; other < layout.rank(); ++other) {
    if (other == axis ? layout.strides[other] != 1 : layout.shape[other] > 1 && layout.strides[other] % 8 != 0)
      return false;
  }
  return layout.offset % 8 == 0;
}

Layout octet_layout(const Layout& layout, std::size_t axis) {
  Shape shape = layout.shape;
  shape[axis] = ceil_div(shape[axis], 8);
  return Layout::dense(shape);
}

std::shared_ptr<backend::Storage> copy_octets(Backend& backend, Operand operand, std::size_t axis) {
  constexpr std::int64_t threads = 128;
  const Layout octets = octet_layout(operand.layout, axis);
  auto storage = backend.allocate(16 * octets.count());
  Launch launch(backend, "gpu/kernels/units/octets.wgsl", "copy octets");
  launch.set_output(webgpu::Binding::whole(*storage)).add_input(bind(operand, backend.limits()));
  // The kernel takes a number apart from its last axis.
  for (std::size_t d = 0; d < octets.rank(); ++d) {
    const std::size_t own = octets.rank() - 1 - d;
    launch.pass("size", octets.shape[own], d).pass("step", operand.layout.strides[own] * (own == axis ? 8 : 1), d);
  }
  launch.set("THREADS", threads)
      .set("RANK", static_cast<std::int64_t>(octets.rank()))
      .set("AXIS", static_cast<std::int64_t>(octets.rank() - 1 - axis))
      .pass("count", octets.count())
      .pass("start", operand.layout.offset)
      .pass("length", operand.layout.shape[axis])
      .pass("along", operand.layout.strides[axis])
      .run(ceil_div(octets.count(), threads), 32 * octets.count());
  return storage;
}

}  // namespace wgx::gpu
