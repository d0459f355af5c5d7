// Sorting, by the length of a row: by counting, in workgroup memory, or by radix passes through the device's memory.
#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/scan/scan.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Storage;
using ir::Sort;

// Dense values in their lane, and perhaps an index for each.
struct Items {
  const Storage* values;
  const Storage* indices;
  std::int64_t offset = 0;  // Of the values.
};

// Elements, counted through all rows.
struct Range {
  std::int64_t first;
  std::int64_t count;
};

class Sorter {
 public:
  Sorter(Backend& backend, const Sort& order, const Expression& input)
      : backend_(backend),
        policy_(backend.policy.sort),
        order_(order),
        input_(input),
        total_(element_count(input.shape)),
        room_(binding_words(backend.limits(), dtype())),
        threads_(policy_.threads) {
    while (
        std::cmp_greater(4 * threads_ * (std::max(16, policy_.items) + 2) + 1536, backend.limits().max_workgroup_bytes))
      threads_ /= 2;
  }

  void run(const Items& out) {
    const bool is_local = order_.length <= std::min(tile(), room_);
    const int passes = is_local ? 1 : order_.bytes;
    const bool is_ready = input_.is_plain() && input_.operands[0].storage != nullptr &&
                          input_.operands[0].dtype == dtype() && input_.operands[0].layout.is_dense();
    const auto values = passes > 1 || !is_ready ? backend_.allocate(itemsize(dtype()) * total_) : nullptr;
    const auto indices = passes > 1 && order_.with_indices ? backend_.allocate(4 * total_) : nullptr;
    // The two take turns, so that the last pass writes the output.
    const auto target = [&](int pass) { return (passes - pass) % 2 == 1 ? out : Items{values.get(), indices.get()}; };

    Items source{target(-1).values, nullptr};
    if (is_ready) {
      source = {input_.operands[0].storage, nullptr, input_.operands[0].layout.offset};
    } else {
      backend_.map(input_, Operand::dense(*source.values, dtype(), input_.shape));
    }
    const std::int64_t most_rows = is_local ? room_ : std::min<std::int64_t>(room_ / 256, 2 * policy_.workgroups);
    const std::int64_t batch = order_.length * std::max<std::int64_t>(1, std::min(room_ / order_.length, most_rows));
    for (std::int64_t first = 0; first < total_; first += batch) {
      const Range rows{first, std::min(batch, total_ - first)};
      if (is_local) {
        sort_locally(source, out, rows);
        continue;
      }
      for (int pass = 0; pass < passes; ++pass)
        radix_pass(pass == 0 ? source : target(pass - 1), target(pass), rows, pass);
    }
  }

 private:
  [[nodiscard]] std::int64_t tile() const { return std::int64_t{threads_} * policy_.items; }
  [[nodiscard]] Lane lane() const { return input_.program.result_lane(); }

  [[nodiscard]] DType dtype() const { return dtype_of(lane()); }

  [[nodiscard]] Words bound(const Storage& storage, DType type, Range range, std::int64_t offset = 0) const {
    return bind_words(storage, offset + range.first, range.count, backend_.limits(), type);
  }

  // A kernel that reads `read` of the source. Its own numbers count from element `origin`.
  Launch reading(std::string_view path, std::string_view name, const Items& source, Range read, std::int64_t origin,
                 int pass) {
    Launch launch(backend_, path, name);
    const Words words = bound(*source.values, dtype(), read, source.offset);
    launch.add_input(words.binding);
    launch.set_value(lane())
        .pass_long("flip", order_.flip(lane()))
        .pass("nan_key", order_.nan_key() & UINT32_MAX)
        .pass("shift", 8 * (order_.first_byte + pass))
        .pass("length", order_.length)
        .pass("source_start", words.first - (read.first - origin));
    return launch;
  }

  void add_outputs(Launch& launch, const Items& out, Range written) const {
    const Words values = bound(*out.values, dtype(), written);
    launch.set_output(values.binding).set("INDICES", order_.with_indices).pass("out_start", values.first);
    if (!order_.with_indices) return;
    const Words indices = bound(*out.indices, int32, written);
    launch.add_output(indices.binding);
    launch.pass("out_indices_start", indices.first);
  }

  void set_tile(Launch& launch) const {
    launch.set("THREADS", threads_)
        .set("ITEMS", policy_.items)
        .set("TEAM_COUNT", threads_ / 16)
        .set("DIGITS", ceil_div(256, threads_));
  }

  void sort_locally(const Items& source, const Items& out, Range rows) {
    constexpr int tiny_threads = 256;
    const bool tiny = order_.length <= policy_.longest_tiny;
    // The row is one digit.
    const std::int64_t chunk =
        order_.length * std::min<std::int64_t>(256, (tiny ? tiny_threads : tile()) / order_.length);
    Launch launch = reading(tiny ? "gpu/kernels/sort/sort_tiny.wgsl" : "gpu/kernels/sort/sort_local.wgsl", "sort",
                            source, rows, rows.first, 0);
    add_outputs(launch, out, rows);
    if (tiny) {
      launch.set("THREADS", tiny_threads);
    } else {
      set_tile(launch);
    }
    launch.pass("count", rows.count)
        .pass("chunk", chunk)
        .pass("passes", order_.bytes)
        .run(ceil_div(rows.count, chunk), 32 * rows.count);
  }

  // How many elements of a row one workgroup takes.
  [[nodiscard]] std::int64_t chunk_for(std::int64_t rows) const {
    const std::int64_t most_chunks = room_ / (256 * rows);
    // Each workgroup takes 2 KiB of counts, so short input gets fewer.
    const std::int64_t groups =
        std::clamp<std::int64_t>(rows * order_.length / 16384, policy_.workgroups / 4, policy_.workgroups);
    const std::int64_t chunks = std::clamp<std::int64_t>(groups / rows, 1, std::max<std::int64_t>(1, most_chunks));
    const std::int64_t chunk = std::min(round_up(ceil_div(order_.length, chunks), tile()),
                                        std::max(room_ / tile() * tile(), std::min(room_, tile())));
    if (ceil_div(order_.length, chunk) > most_chunks) {
      fail<LimitError>("sort", "the limit of {} bytes on one binding is too low to sort rows of {} elements",
                       backend_.limits().max_binding_bytes, order_.length);
    }
    return chunk;
  }

  void radix_pass(const Items& source, const Items& out, Range batch, int pass) {
    const std::int64_t rows = batch.count / order_.length;
    const std::int64_t chunk = chunk_for(rows);
    const std::int64_t chunks = ceil_div(order_.length, chunk);
    const std::int64_t slots = rows * 256 * chunks;
    const auto counts = backend_.allocate(4 * slots);
    const auto starts = backend_.allocate(4 * slots);

    // A row that is larger than a binding is read in windows of whole chunks, once for each window of the output.
    const std::int64_t window = batch.count <= room_ ? batch.count : room_ / chunk * chunk;
    const auto for_each_window = [&](const auto& visit) {
      for (std::int64_t first = 0; first < batch.count; first += window)
        visit(Range{batch.first + first, std::min(window, batch.count - first)});
    };
    const auto run = [&](Launch& launch, Range read) {
      const std::int64_t first = (read.first - batch.first) / chunk;
      const std::int64_t groups = rows > 1 ? rows * chunks : ceil_div(read.count, chunk);
      launch.pass("chunk", chunk)
          .pass("chunks", chunks)
          .pass("first_group", first)
          .pass("end_group", first + groups)
          .run(groups, 12 * read.count);
    };

    for_each_window([&](Range read) {
      Launch launch = reading("gpu/kernels/sort/sort_count.wgsl", "sort: count", source, read, batch.first, pass);
      run(launch.set_output(webgpu::Binding::whole(*counts)), read);
    });
    scan_counts(backend_, *counts, *starts, slots, true);
    for_each_window([&](Range read) {
      for_each_window([&](Range written) {
        Launch launch = reading("gpu/kernels/sort/sort_move.wgsl", "sort: move", source, read, batch.first, pass);
        add_outputs(launch, out, written);
        set_tile(launch);
        // The first pass makes the indices up, and the binding only has to exist.
        const Words indices =
            source.indices != nullptr ? bound(*source.indices, int32, read) : Words{webgpu::Binding::whole(*starts)};
        launch.set("SOURCE_INDICES", order_.with_indices ? launch.add_input(indices.binding) : 0)
            .set("STARTS", launch.add_input(webgpu::Binding::whole(*starts)))
            .pass("has_indices", source.indices != nullptr)
            .pass("source_indices_start", indices.first - (read.first - batch.first))
            .pass("window_start", written.first - batch.first)
            .pass("window", written.count);
        run(launch, read);
      });
    });
  }

  Backend& backend_;
  const SortPolicy& policy_;
  const Sort& order_;
  const Expression& input_;
  std::int64_t total_;
  std::int64_t room_;  // Values in one binding.
  int threads_;
};

}  // namespace

void Backend::run(const Sort& order, const Work& work) {
  Sorter(*this, order, work.expression)
      .run({work.outputs[0].storage, order.with_indices ? work.outputs[1].storage : nullptr});
}

}  // namespace wgx::gpu
