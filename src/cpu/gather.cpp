// Looking elements up by index, and adding rows by index.
#include <atomic>
#include <bit>
#include <cmath>
#include <utility>

#include "cpu/reader.hpp"

namespace wgx::cpu {
namespace {

using backend::Lookup;

// Stored is an unsigned integer of the dtype's size.
template <class Stored>
void gather_as(const Lookup& lookup, const Expression& indices, const Operand& out) {
  Expression with_table = indices;
  with_table.operands.push_back(lookup.table);
  const backend::Box box = elementwise_box(with_table, out);
  const std::size_t places = indices.operands.size();
  const Runs runs = Runs::choose(box);
  const auto stride_of = [&](std::size_t operand) { return box.operands[operand].layout.strides[runs.axis]; };
  bool one_index = true;
  for (std::size_t i = 0; i < places; ++i) one_index = one_index && stride_of(i) == 0;
  const std::int64_t from_step = stride_of(places);
  const std::int64_t to_step = stride_of(places + 1);
  const auto* table =
      lookup.table.storage != nullptr ? reinterpret_cast<const Stored*>(memory_of(*lookup.table.storage)) : nullptr;

  const auto place_of = [&, wrap = static_cast<Word>(lookup.wraps ? lookup.size : 0)](Word given) {
    const Word index = given + (given >= 0x80000000U ? wrap : 0);
    if (index < lookup.size) return index * lookup.stride;
    std::atomic_ref slot(words_of(*lookup.slot.report)[lookup.slot.number]);
    for (Word held = slot; held < given && !slot.compare_exchange_weak(held, given);) {
    }
    return std::int64_t{0};
  };

  Shape axes;
  while (axes.size() < box.rank()) axes.push_back(std::ssize(axes));
  const std::int64_t per_task = ceil_div(task_size, std::min(runs.length, box.shape()[runs.axis]));
  parallel_ranges(Cursor::steps(box, runs, axes), per_task, [&](std::int64_t first, std::int64_t end) {
    Interpreter& interpreter = Interpreter::prepared(indices, box, runs.axis);
    // Rows are copied a few turns after they are asked for, so that their cache misses overlap.
    struct Copy {
      Stored* to;
      const Stored* from;
      std::int64_t count;
    };
    std::array<Copy, 8> waiting{};
    const auto finish = [](const Copy& copy) { std::copy_n(copy.from, copy.count, copy.to); };
    for (Cursor cursor(box, runs, axes, origin(box), first); first < end; ++first, cursor.advance()) {
      const auto count = static_cast<std::int64_t>(cursor.run_length());
      const Word* given = interpreter.run(cursor.positions, one_index ? 1 : count);
      Stored* to = reinterpret_cast<Stored*>(memory_of(*out.storage)) + cursor.positions[places + 1];
      if (one_index && table != nullptr && from_step == 1 && to_step == 1) {
        const Stored* from = table + cursor.positions[places] + place_of(*given);
        for (std::size_t at = 0; at < std::min<std::size_t>(count, 256 / sizeof(Stored)); at += 64 / sizeof(Stored))
          __builtin_prefetch(from + at);
        finish(std::exchange(waiting[first % waiting.size()], {to, from, count}));
        continue;
      }
      for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t at = cursor.positions[places] + i * from_step + place_of(given[one_index ? 0 : i]);
        to[i * to_step] = table != nullptr ? table[at] : static_cast<Stored>(at);
      }
    }
    std::ranges::for_each(waiting, finish);
  });
}

// Calls add(place in the output, value) for each value, in the order of the indices. Tasks have different columns.
template <class Add>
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
        const Word* run = reader.read((matrix * rows + top) * width + left, count * columns);
        for (std::int64_t row = 0; row < count; ++row) {
          const std::int64_t start = corner + indices[top + row] * width;
          for (std::int64_t column = 0; column < columns; ++column) add(start + column, *run++);
        }
      }
    }
  });
}

}  // namespace

void Backend::gather(const Lookup& lookup, const Expression& indices, const Operand& out) {
  launch("gather", indices, {lookup.table.storage, out.storage}, [&] {
    if (itemsize(out.dtype) == 1) return gather_as<std::uint8_t>(lookup, indices, out);
    if (itemsize(out.dtype) == 2) return gather_as<std::uint16_t>(lookup, indices, out);
    gather_as<Word>(lookup, indices, out);
  });
}

void Backend::scatter_add(const backend::Storage& indices, const Expression& values, const Operand& out) {
  Word* totals = words_of(*out.storage) + out.layout.offset;
  if (out.dtype != float32) {
    return launch("scatter add", values, {&indices, out.storage}, [&] {
      for_each_addend(words_of(indices), values, out.layout, [=](std::int64_t at, Word value) { totals[at] += value; });
    });
  }
  // What each total has lost to rounding. Pages that no index touches are never mapped.
  const platform::Memory memory = platform::allocate_zeros(out.layout.count() * sizeof(float));
  if (!memory) fail<OutOfMemoryError>("scatter_add", "the host has no room for {} bytes", 4 * out.layout.count());
  auto* lost = reinterpret_cast<float*>(memory.get());
  launch("scatter add", values, {&indices, out.storage}, [&] {
    for_each_addend(words_of(indices), values, out.layout, [=](std::int64_t at, Word value) {
      const double rest = lost[at] == 0 ? -0.0 : lost[at];
      const double exact = std::bit_cast<float>(totals[at]) + (rest + std::bit_cast<float>(value));
      const auto rounded = static_cast<float>(exact);
      totals[at] = std::bit_cast<Word>(rounded);
      lost[at] = std::isfinite(rounded) ? static_cast<float>(exact - rounded) : 0;
    });
  });
}

}  // namespace wgx::cpu
