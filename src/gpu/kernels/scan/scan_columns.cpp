// Scans along an axis that is not the last.
#include <algorithm>
#include <bit>
#include <cmath>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/scan/scan.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Box;
using backend::Scan;

class ColumnScan {
 public:
  ColumnScan(Backend& backend, const Scan& scan, const Expression& input, const Operand& out)
      : backend_(backend),
        policy_(backend.policy.scan),
        scan_(scan),
        input_(input),
        whole_{input.operands},
        axis_(input.shape.size() - 1) {
    whole_.operands.push_back(out);
    while (out.layout.strides[axis_] != scan.width || input.shape[axis_] == 1) --axis_;
  }

  void run() {
    const Shape block = fitting_block();
    Shape columns = block;
    columns[axis_] = scan_.length;
    for_each_block(whole_.shape(), columns, [&](const Block& part) { scan_columns(part, block[axis_]); });
  }

 private:
  // How a block's columns and rows are shared out.
  struct Plan {
    std::int64_t gap;  // Between the columns of a quad.
    std::int64_t quads_across;
    std::int64_t quads;
    std::int64_t lanes = 1;
    std::int64_t tiles = 1;
    std::int64_t splits = 1;
    std::int64_t chunk = 0;
  };

  // Whether memory sets the pace, and the columns are so few that they are split.
  [[nodiscard]] bool is_tall() const {
    const std::int64_t count = element_count(input_.shape);
    return count >= policy_.tall_elements && count / scan_.length < 8 * policy_.workgroups &&
           input_.program.cost() <= cheap_program && !backend_.is_emulated(input_.program.result_lane());
  }
  // Few rows at a step for a program that is not cheap, since each has a copy of it.
  [[nodiscard]] std::int64_t rows() const {
    if (input_.program.cost() > 4 * cheap_program || backend_.is_emulated(input_.program.result_lane())) return 2;
    if (scan_.width < 8) return policy_.narrow_rows;
    return is_tall() ? policy_.tall_rows : policy_.rows;
  }
  [[nodiscard]] std::int64_t plane_words(const Plan& plan) const {
    return 4 * plan.quads * total_words(scan_.reduction, input_.program.result_lane());
  }

  [[nodiscard]] Box arranged(const Block& block) const {
    Box box = block.of(whole_);
    Shape outer;
    Shape inner;
    for (std::size_t axis = 0; axis < box.rank(); ++axis)
      (axis <= axis_ ? outer : inner).push_back(static_cast<std::int64_t>(axis));
    box.arrange(outer, inner);
    return box;
  }

  [[nodiscard]] Plan plan_for(const Shape& shape) const {
    const std::int64_t length = shape[axis_];
    const std::int64_t width = Layout::dense(shape).strides[axis_];
    // Where rows are not aligned for vectors, neighbouring threads take neighbouring columns instead.
    const std::int64_t gap = scan_.width % 4 != 0 && width >= 32
                                 ? std::min<std::int64_t>(policy_.unaligned_gap, power_of_two_above(width + 1) / 8)
                                 : 1;
    const std::int64_t across = ceil_div(width, 4 * gap) * gap;
    Plan plan{gap, across, element_count(shape) / (length * width) * across};

    // Eight quads side by side fill a cache line.
    const std::int64_t most_lanes =
        std::min(policy_.column_threads / std::max(gap, std::min<std::int64_t>(8, power_of_two_above(across))),
                 power_of_two_above(ceil_div(length, rows())));
    const auto tiles = [&] { return ceil_div(plan.quads * plan.lanes, policy_.column_threads); };
    while (plan.lanes < most_lanes && (across < 8 || tiles() < policy_.workgroups)) plan.lanes *= 2;
    // Workgroups would share the cache lines of short rows that start anywhere, so each takes whole rows.
    if (is_tall() && width % 32 != 0 && 2 * across <= policy_.column_threads)
      plan.lanes = std::min(plan.lanes, policy_.column_threads / power_of_two_above(across));
    plan.tiles = tiles();

    // Splitting reads the input twice. With 256 rows to a chunk, the parts take under 2% of even a narrow one.
    const std::int64_t step = plan.lanes * rows();
    const std::int64_t room = std::max<std::int64_t>(1, binding_words(backend_.limits()) / plane_words(plan) - 2);
    const std::int64_t wanted = plan.tiles < policy_.workgroups / 4 ? policy_.workgroups / plan.tiles : 1;
    // Mesa 22 silently ends a thread after 65535 turns of its loops.
    const std::int64_t longest =
        step * std::clamp<std::int64_t>(16384 / (rows() * (input_.program.cost() + 1)), 1, 1024);
    plan.chunk =
        std::min(longest, round_up(std::max<std::int64_t>(256, ceil_div(length, std::min(wanted, room))), step));
    plan.splits = std::min(room, ceil_div(length, plan.chunk));
    return plan;
  }

  // Blocks in which the operands fit a binding each, and so do the parts.
  [[nodiscard]] Shape fitting_block() const {
    Shape block = block_shape(whole_.operands, whole_.shape(), backend_.limits());
    for (std::size_t axis = 0;;) {
      const Plan plan = plan_for(block);
      block[axis_] = std::min(block[axis_], plan.splits * plan.chunk);
      if (block[axis_] == scan_.length || 3 * plane_words(plan) <= binding_words(backend_.limits())) return block;
      while (axis == axis_ || block[axis] == 1) ++axis;
      block[axis] = power_of_two_above(block[axis]) / 2;
    }
  }

  // Scans some columns from end to end, `most_rows` at a time.
  void scan_columns(Block block, std::int64_t most_rows) {
    block.shape[axis_] = most_rows;
    Plan plan = plan_for(block.shape);
    const bool has_parts = plan.splits > 1 || most_rows < scan_.length;
    const auto parts = backend_.allocate(has_parts ? 4 * plane_words(plan) * (2 + plan.splits) : 16);
    const std::int64_t most_done = plan.splits * plan.chunk;
    for (std::int64_t done = 0, carry = 0; done < scan_.length; done += block.shape[axis_], carry = 1 - carry) {
      const std::int64_t length = std::min({most_rows, most_done, scan_.length - done});
      block.shape[axis_] = length;
      block.start[axis_] = scan_.reverse ? scan_.length - done - length : done;
      plan.splits = ceil_div(length, plan.chunk);
      // A chunk's total takes longer to load than a span's, which is in workgroup memory.
      const std::int64_t span =
          std::max<std::int64_t>(ceil_div(plan.splits, plan.lanes), std::lround(std::sqrt(plan.splits) / 2));
      for (int writes = plan.splits > 1 ? 0 : 1; writes <= 1; ++writes) {
        Box box = arranged(block);
        Launch launch(backend_, "gpu/kernels/scan/scan_columns.wgsl", scan_.name(), box, input_,
                      {.aligned = plan.gap == 1, .gap = static_cast<std::uint32_t>(plan.gap)});
        launch.set_total(scan_.reduction, input_.program.result_lane())
            .set("THREADS", policy_.column_threads)
            .set("ROWS", rows())
            .set("GAP", plan.gap)
            .set("ROUNDS", is_float(input_.program.result_lane()) && scan_.reduction < ir::Reduction::min)
            .set("EXCLUSIVE", scan_.exclusive)
            .set("PARTS", launch.add_output(webgpu::Binding::whole(*parts)))
            .pass_long("neutral", scan_.neutral(whole_.operands.back().dtype))
            .pass("length", length)
            .pass("first_row", scan_.reverse ? length - 1 : 0)
            .pass("row_step", scan_.reverse ? -1 : 1)
            .pass("width", box.inner_count())
            .pass("quads", plan.quads)
            .pass("quads_across", plan.quads_across)
            .pass("lane_bits", std::countr_zero(static_cast<std::uint64_t>(plan.lanes)))
            .pass("tiles", plan.tiles)
            .pass("splits", plan.splits)
            .pass("span", span)
            .pass("chunk", plan.chunk)
            .pass("writes", writes)
            .pass("continues", done > 0)
            .pass("hands_on", done + length < scan_.length)
            .pass("carry", carry)
            .run(plan.tiles * plan.splits, element_count(block.shape) * (4 + input_.weight()));
      }
    }
  }

  Backend& backend_;
  const ScanPolicy& policy_;
  const Scan& scan_;
  const Expression& input_;
  Box whole_;
  std::size_t axis_;
};

}  // namespace

void scan_columns(Backend& backend, const Scan& scan, const Expression& input, const Operand& out) {
  ColumnScan(backend, scan, input, out).run();
}

}  // namespace wgx::gpu
