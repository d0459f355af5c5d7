// A pass of the FFT. The caller has seen to it that one outer position fits a binding, and a transform a workgroup.
#include <bit>

#include "core/scalar.hpp"
#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {

void Backend::run(const ir::Fourier& how, const Work& work) {
  const Operand& in = work.arrays[0];
  const Operand& roots = work.arrays[1];
  const Operand& out = work.outputs[0];
  const std::int64_t outer = in.layout.shape[0];
  const std::int64_t inner = in.layout.shape[2];
  const std::int64_t slab = in.layout.shape[1] * inner;
  const std::int64_t columns = slab / how.radix;
  const auto bytes = static_cast<std::int64_t>(itemsize(out.dtype));
  const bool is_slow = is_emulated(lane_of(out.dtype));
  const std::vector<std::int64_t> sizes = how.stages(out.dtype);
  // The gaps add up to less than an eighth.
  std::vector<std::int64_t> steps(sizes.size());
  std::int64_t pitch = 1;
  for (std::size_t s = sizes.size(); s-- > 0;) {
    steps[s] = pitch;
    pitch *= sizes[s];
    if (pitch >= 16 || s == 0) pitch |= 1;
  }

  // Strided transforms go at least eight abreast, so that whole sectors of memory are used.
  const std::int64_t wanted = std::max<std::int64_t>(2048 / how.radix, columns == 1 ? 1 : 8);
  const auto rows = static_cast<std::int64_t>(
      std::bit_floor<std::uint64_t>(std::min(wanted, limits().max_workgroup_bytes / (pitch * bytes))));

  const std::int64_t most = binding_words(limits(), out.dtype) / slab;
  for (std::int64_t first = 0; first < outer; first += most) {
    const std::int64_t count = std::min(most, outer - first);
    const Words from = bind_words(*in.storage, in.layout.offset + first * slab, count * slab, limits(), in.dtype);
    const Words table = bind_words(*roots.storage, roots.layout.offset, roots.layout.count(), limits(), roots.dtype);
    const Words to = bind_words(*out.storage, first * how.kept * inner, count * how.kept * inner, limits(), out.dtype);
    Launch launch(*this, "gpu/kernels/fourier/fourier.wgsl", "fft");
    launch.set_output(to.binding).add_input(from.binding);
    launch.add_input(table.binding);
    std::int64_t part = how.radix;
    for (int s = 0; s < std::ssize(sizes); ++s) {
      const bool is_last = s + 1 == std::ssize(sizes);
      launch.set("SIZE", sizes[s], s)
          .set("STEP", steps[s], s)
          .set("IS_LAST", is_last, s)
          .set("BY_ROWS", s == 0 ? columns == 1 : !is_last || how.done * inner == 1, s)
          .set("PART", part /= sizes[s], s)
          .set("UNROLLED", !is_slow && sizes[s] <= 16, s)
          .set("PAIRS", sizes[s] % 2 == 1 ? sizes[s] / 2 : 0, s);
    }
    launch.set("LONG", out.dtype == complex128)
        .set("COMPLEX", 1)
        .set("REAL_INPUT", !is_complex(in.dtype))
        .set("READS_ROWS", columns == 1)
        .set("WRITES_ROWS", how.done * inner == 1)
        .set("WIDE_BUTTERFLIES", sizes[0] % 8 == 0)
        .set("TURNS", how.done > 1)
        .set("FINE", ir::Fourier::fine_roots)
        .set("STAGES", std::ssize(sizes))
        .set("LENGTH", how.radix)
        .set("ROWS", rows)
        .set("PITCH", pitch)
        .set("THREADS", std::clamp<std::int64_t>(round_up(rows * how.radix / sizes[0], 32), 64, 256))
        .pass("count", count * columns)
        .pass("columns", columns)
        .pass("inner", inner)
        .pass("stride", how.done * inner)
        .pass("kept", std::min(how.kept, how.radix))
        .pass("inverse", how.inverse)
        .pass("start", from.first)
        .pass("roots", table.first)
        .pass("turns", how.ordered_root_count())
        .pass("out", to.first)
        .pass_long("factor", lane_bits(cast_to(real_dtype(out.dtype), how.factor), real_dtype(out.dtype)))
        .run(ceil_div(count * columns, rows), 4 * count * slab * bytes);
  }
}

}  // namespace wgx::gpu
