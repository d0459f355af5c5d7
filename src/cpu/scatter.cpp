// Adding rows by index, and writing by position.
#include <atomic>
#include <bit>
#include <cmath>
#include <utility>

#include "cpu/reader.hpp"

namespace wgx::cpu {
namespace {

// Calls add(place in the output, value) for each value, in the order of the indices. Tasks have different columns.
template <class W, class Add>
void for_each_addend(const Word* indices, const Expression& values, const Layout& out, Add add) {
  const backend::Box box = sequence_box(values);
  const std::int64_t rows = values.shape[1];
  const std::int64_t width = values.shape[2];
  const std::int64_t band = std::min<std::int64_t>(width, 256);
  const std::int64_t bands = ceil_div(width, band);
  parallel_ranges(values.shape[0] * bands, ceil_div(task_size, rows * band), [&](std::int64_t task, std::int64_t end) {
    Reader reader(values, box);
    for (; task < end; ++task) {
      const std::int64_t matrix = task / bands;
      const std::int64_t left = task % bands * band;
      const std::int64_t columns = std::min(band, width - left);
      const std::int64_t corner = matrix * out.strides[0] + left;
      for (std::int64_t top = 0, count = 0; top < rows; top += count) {
        count = std::min(bands == 1 ? longest_run / width : 1, rows - top);
        const W* run = as<W>(reader.read((matrix * rows + top) * width + left, count * columns));
        for (std::int64_t row = 0; row < count; ++row) {
          const std::int64_t start = corner + indices[top + row] * width;
          for (std::int64_t column = 0; column < columns; ++column) add(start + column, *run++);
        }
      }
    }
  });
}

}  // namespace

void Backend::run(const ir::Scatter& /*scatter*/, const Work& work) {
  const Expression& values = work.expression;
  const backend::Storage& indices = *work.arrays[0].storage;
  const Operand& out = work.outputs[0];
  const auto add_as = [&]<class T>(T /*type*/) {
    T* totals = reinterpret_cast<T*>(memory_of(*out.storage)) + out.layout.offset;
    runtime().launch("scatter add", values, {&indices, out.storage}, [&] {
      for_each_addend<T>(words_of(indices), values, out.layout, [=](std::int64_t at, T value) { totals[at] += value; });
    });
  };
  if (out.dtype == float64) return add_as(double());
  if (out.dtype != float32) return with_word(lane_of(out.dtype), add_as);
  Word* totals = words_of(*out.storage) + out.layout.offset;
  // What each total has lost to rounding. Pages that no index touches are never mapped.
  const platform::Memory memory = platform::allocate_zeros(out.layout.count() * sizeof(float));
  if (!memory) fail<OutOfMemoryError>("scatter_add", "the host has no room for {} bytes", 4 * out.layout.count());
  auto* lost = reinterpret_cast<float*>(memory.get());
  runtime().launch("scatter add", values, {&indices, out.storage}, [&] {
    for_each_addend<Word>(words_of(indices), values, out.layout, [=](std::int64_t at, Word value) {
      const double rest = lost[at] == 0 ? -0.0 : lost[at];
      const double exact = std::bit_cast<float>(totals[at]) + (rest + std::bit_cast<float>(value));
      const auto rounded = static_cast<float>(exact);
      totals[at] = std::bit_cast<Word>(rounded);
      lost[at] = std::isfinite(rounded) ? static_cast<float>(exact - rounded) : 0;
    });
  });
}

void Backend::run(const ir::Put& /*put*/, const Work& work) {
  const Expression values = work.expression.output(0);
  const Expression places = work.expression.output(1);
  const backend::Box values_box = sequence_box(values);
  const backend::Box places_box = sequence_box(places);
  const Operand& out = work.outputs[0];
  const auto put_as = [&]<class Stored>(Stored /*type*/) {
    Stored* target = reinterpret_cast<Stored*>(memory_of(*out.storage)) + out.layout.offset;
    parallel_ranges(values_box.inner_count(), task_size, [&](std::int64_t first, std::int64_t end) {
      Reader reader(values, values_box);
      std::array<Stored, longest_run> stored;  // NOLINT(*-member-init): written before it is read.
      Reader(places, places_box).for_each_run(first, end, [&](const Word* where, std::int64_t at, std::int64_t count) {
        simd().stores[static_cast<std::size_t>(out.dtype)](reader.read(at, count),
                                                           reinterpret_cast<std::byte*>(stored.data()), 1, count);
        // Two threads may write one value to one place.
        for (std::int64_t i = 0; i < count; ++i)
          std::atomic_ref(target[where[i]]).store(stored[i], std::memory_order_relaxed);
      });
    });
  };
  runtime().launch("put", work.expression, {}, [&] {
    if (itemsize(out.dtype) >= 4) return with_word(lane_of(out.dtype), put_as);
    itemsize(out.dtype) == 2 ? put_as(std::uint16_t()) : put_as(std::uint8_t());
  });
}

}  // namespace wgx::cpu
