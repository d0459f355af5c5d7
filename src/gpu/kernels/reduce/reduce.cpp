// Reductions.
#include <algorithm>
#include <bit>

#include "core/scalar.hpp"
#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/reduce/reduce.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::ReductionBox;
using ir::Reduction;

// How the reduced elements of each output are shared out.
struct Split {
  std::int64_t lanes;   // Threads in one workgroup.
  std::int64_t splits;  // Workgroups.
  std::int64_t chunk;   // Elements for each workgroup.
};

class Reducer {
 public:
  // A tail has the input's shape, and is constant along the reduced axes. Its operands follow the input's in a box.
  Reducer(Backend& backend, Reduction reduction, const Expression& input, const Expression* tail = nullptr)
      : backend_(backend),
        policy_(backend.policy.reduce),
        reduction_(reduction),
        input_(input),
        tail_(tail),
        both_(tail != nullptr ? Expression::joined(input, *tail) : Expression()) {}

  // With an output of the input for each. Their results lie alike, each in one binding.
  void run_several(const backend::Reductions& reductions, std::span<const Operand> outputs) {
    several_ = reductions.each;
    outputs_ = outputs;
    run(reduction_box(reduction_, input_, reductions.axes, outputs[0]));
  }

  void run(const ReductionBox& whole) {
    const Shape block = fitting_block(whole);
    Shape kept_block = whole.box.shape();  // Spans all the reduced elements.
    for (std::size_t axis = 0; axis < block.size(); ++axis) {
      if (!whole.is_reduced(axis)) kept_block[axis] = block[axis];
    }
    for_each_block(whole.box.shape(), kept_block,
                   [&](const Block& outputs) { reduce_outputs(part(whole, outputs), block); });
  }

 private:
  static ReductionBox part(ReductionBox box, const Block& block) {
    box.box = block.of(box.box);
    return box;
  }

  static ReductionBox first_part(const ReductionBox& box, Shape block) {
    Shape origin = block;
    for (std::size_t axis = 0; axis < block.size(); ++axis) {
      origin[axis] = 0;
      block[axis] = std::min(block[axis], box.box.shape()[axis]);
    }
    return part(box, {origin, block});
  }

  [[nodiscard]] std::int64_t part_bytes() const {
    if (!several_.empty()) return 4 * std::ssize(several_);
    return std::int64_t{4} *
           (total_words(reduction_, input_.program.result_lane()) + (gives_position(reduction_) ? 1 : 0));
  }

  // Blocks in which the operands fit a binding each, and so do the parts.
  [[nodiscard]] Shape fitting_block(const ReductionBox& whole) const {
    Shape block = block_shape(whole.box.operands, whole.box.shape(), backend_.limits());
    const auto room =
        static_cast<std::int64_t>(std::min(backend_.limits().max_binding_bytes, backend_.runtime().max_buffer_bytes()));
    for (std::size_t axis = 0; axis < block.size();) {
      const ReductionBox first = first_part(whole, block);
      const std::int64_t splits = choose_split(first).splits;
      const bool needs_parts = splits > 1 || first.reduced_count() < whole.reduced_count();
      if (!needs_parts || first.kept_count() * splits * part_bytes() <= room) break;
      // Fewer outputs first; only then fewer reduced elements.
      const bool allowed = !whole.is_reduced(axis) || first.kept_count() == 1;
      if (allowed && block[axis] > 1) {
        block[axis] = power_of_two_above(block[axis]) / 2;
        axis = 0;
      } else {
        ++axis;
      }
    }
    return block;
  }

  [[nodiscard]] std::int64_t tiles(const ReductionBox& box, std::int64_t lanes) const {
    return ceil_div(box.kept_count(), policy_.threads / lanes * (box.along_rows ? 1 : 4));
  }

  [[nodiscard]] Split choose_split(const ReductionBox& box) const {
    const std::int64_t width = box.along_rows ? 4 : 1;
    const std::int64_t steps = ceil_div(box.reduced_count(), width);
    const std::int64_t quads = power_of_two_above(ceil_div(box.kept_count(), 4));
    // Short rows are cut at cache lines, which leaves each output more lanes and fewer parts.
    const std::int64_t beside = box.along_rows ? 1 : std::min<std::int64_t>(quads > 32 ? policy_.columns : 8, quads);
    const std::int64_t most_lanes = std::min(policy_.threads / beside, power_of_two_above(steps));
    // Eight lanes read a cache line between them. More only add rounds of merging, unless the GPU would be idle.
    std::int64_t lanes = std::min(
        most_lanes, std::max<std::int64_t>(box.along_rows ? 8 : 1, power_of_two_above(steps) / policy_.min_steps));
    // A round of merging emulated totals costs as much as a step. Four lanes read a line of them.
    if (box.along_rows && backend_.is_emulated(input_.program.result_lane()))
      lanes = std::min(most_lanes, std::max<std::int64_t>(4, power_of_two_above(steps) / policy_.min_steps / 4));
    // Where that would leave each lane a load or two, fewer keep more loads on their way.
    if (box.along_rows) lanes = std::min(lanes, power_of_two_above(ceil_div(steps, policy_.unroll)));
    while (lanes < most_lanes && tiles(box, lanes) < policy_.workgroups / 4) lanes *= 2;

    // The most is for accuracy, and because Mesa 22 silently ends a thread after 65535 turns of its loops.
    const std::int64_t most_steps = std::clamp(8192 / (input_.program.cost() + 1), 1, 512);
    const std::int64_t wanted =
        ceil_div(steps, lanes * std::max<std::int64_t>(1, policy_.workgroups / tiles(box, lanes)));
    // With 512 elements to a part, the parts take under 2% of even a bool input.
    const bool is_split_anyway = steps > lanes * policy_.min_steps && policy_.meeting_words > 0;
    const std::int64_t fewest =
        std::max<std::int64_t>(is_split_anyway ? 1 : policy_.min_steps, ceil_div<std::int64_t>(512, lanes * width));
    const std::int64_t chunk = std::min(round_up(std::max(wanted, fewest), policy_.unroll), most_steps) * lanes * width;
    return {lanes, ceil_div(box.reduced_count(), chunk), chunk};
  }

  [[nodiscard]] std::int64_t meeting_words() const {
    return std::min<std::int64_t>(policy_.meeting_words, binding_words(backend_.limits()) / 4 * 4);
  }

  // Whether the last workgroup of each tile can merge its parts, and in few turns. Down many columns that is slower
  // than a second dispatch.
  [[nodiscard]] bool can_meet(const ReductionBox& box, const Split& split) const {
    return tiles(box, split.lanes) + box.kept_count() * split.splits * part_bytes() / 2 <= meeting_words() &&
           split.splits <= (box.along_rows ? 4 : 2) * split.lanes &&
           (box.along_rows || box.kept_count() <= policy_.meeting_columns);
  }

  // Reduces everything for a set of outputs, a block at a time.
  void reduce_outputs(const ReductionBox& box, const Shape& block) {
    const ReductionBox first = first_part(box, block);
    const Split split = choose_split(first);
    const bool direct = (split.splits == 1 || can_meet(first, split)) && first.reduced_count() == box.reduced_count();
    const auto parts = direct ? nullptr : backend_.allocate(box.kept_count() * split.splits * part_bytes());
    bool continues = false;
    for_each_block(box.box.shape(), block, [&](const Block& elements) {
      ReductionBox piece = part(box, elements);
      Launch launch = prepare(piece, tail_ != nullptr ? both_ : input_, split, false, direct);
      if (parts) launch.set_output(webgpu::Binding::whole(*parts));
      launch.pass("continues", std::exchange(continues, true));
      launch.run(tiles(piece, split.lanes) * split.splits, element_count(elements.shape) * input_.weight());
    });
    merge_parts(box, parts.get(), split.splits);
  }

  // Without parts it only compiles, so that a longer input later compiles nothing.
  void merge_parts(const ReductionBox& box, const backend::Storage* parts, std::int64_t splits) {
    Shape kept;
    for (std::size_t axis = 0; axis < box.box.rank(); ++axis) {
      if (!box.is_reduced(axis)) kept.push_back(static_cast<std::int64_t>(axis));
    }
    ReductionBox merge{.box = {{box.box.operands.end() - 1 - (tail_ != nullptr ? std::ssize(tail_->operands) : 0),
                                box.box.operands.end()},
                               kept.size()}};
    for (Operand& operand : merge.box.operands) {
      operand.layout = operand.layout.select(kept);
      operand.layout.add_axis(splits, 0);
    }
    const Split split{std::min<std::int64_t>(policy_.threads, power_of_two_above(ceil_div(splits, 4))), 1, splits};
    const Expression nothing;
    Launch launch = prepare(merge, tail_ != nullptr ? *tail_ : nothing, split, true, true);
    launch.set("PARTS", launch.add_input(
                            webgpu::Binding::whole(parts != nullptr ? *parts : *merge.box.operands.back().storage)));
    launch.pass("continues", 0);
    if (parts == nullptr) {
      launch.pipeline();
    } else {
      launch.run(tiles(merge, split.lanes), static_cast<std::int64_t>(parts->bytes()));
    }
  }

  Launch prepare(ReductionBox& box, const Expression& expression, const Split& split, bool merges, bool is_last) {
    const auto output = std::ssize(box.box.operands) - 1;
    const DType dtype = box.box.operands.back().dtype;
    const Lane lane = input_.program.result_lane();
    const bool unrolls = (merges || input_.program.cost() <= cheap_program) && !backend_.is_emulated(lane);
    const int unroll = std::max(2, policy_.unroll / std::max<int>(1, (merges ? 0 : std::ssize(input_.operands)) / 2));
    const std::string_view title = merges ? "merge parts" : several_.empty() ? name(reduction_) : "reductions";
    Launch launch(backend_, "gpu/kernels/reduce/reduce.wgsl", title, box.box, expression,
                  {.stores = 0, .together = !merges && !several_.empty()});
    const bool meets = !merges && meeting_words() > 0;
    if (meets && !backend_.meeting_place) backend_.meeting_place = backend_.runtime().new_state(4 * meeting_words());
    launch.set("MEETING", meets ? launch.add_output(webgpu::Binding::whole(*backend_.meeting_place)) : 0);
    launch.set_total(reduction_, lane).set("SEVERAL", std::ssize(several_));
    launch.set("WORDS", several_.empty() ? total_words(reduction_, lane) : std::ssize(several_));
    for (int i = 0; i < std::ssize(several_); ++i) {
      launch.set("ADDS", several_[i] == Reduction::sum, i).set("IS_MIN", several_[i] == Reduction::min, i);
      launch.set("RESULT", i == 0 ? 0 : launch.add_output(webgpu::Binding::whole(*outputs_[i].storage)), i);
    }
    launch.set("THREADS", policy_.threads)
        .set("UNROLL", unrolls ? unroll : 0)
        .set("ALONG_ROWS", box.along_rows)
        .set("MERGES_PARTS", merges)
        .set("TAIL", tail_ != nullptr)
        .set("HALF", is_last && itemsize(dtype) == 2)
        .set("BRAIN_FLOAT", dtype == bfloat16)
        .set("LOCATES", gives_position(reduction_) && !merges)
        .set("POSITIONS", output - 1)
        .set("OUTPUT", output)
        .pass_long("neutral", lane_bits(reduction_ == Reduction::prod ? 1 : 0, dtype_of(lane)))
        .pass("is_last", is_last)
        .pass("kept", box.kept_count())
        .pass("reduced", box.reduced_count())
        .pass("tiles", tiles(box, split.lanes))
        .pass("lane_bits", std::countr_zero(static_cast<std::uint64_t>(split.lanes)))
        .pass("splits", split.splits)
        .pass("chunk", split.chunk);
    return launch;
  }

  Backend& backend_;
  const ReducePolicy& policy_;
  Reduction reduction_;
  const Expression& input_;
  const Expression* tail_;
  Expression both_;
  std::span<const Reduction> several_;
  std::span<const Operand> outputs_;
};

}  // namespace

void Backend::run(const ir::Reduce& reduce, const Work& work) {
  Reducer(*this, reduce.reduction, work.expression)
      .run(reduction_box(reduce.reduction, work.expression, reduce.axes, work.outputs[0]));
}

void Backend::run(const backend::Reductions& reductions, const Work& work) {
  const Operand& out = work.outputs[0];
  if (reductions.tail) {
    if (reduce_with_tail(*this, {reductions.each[0], reductions.axes}, work.expression, *reductions.tail, out)) return;
  } else if (round_up(out.storage->bytes(), 16) <= limits().max_binding_bytes) {
    return Reducer(*this, Reduction::sum, work.expression).run_several(reductions, work.outputs);
  }
  backend::Backend::run(reductions, work);
}

bool reduce_with_tail(Backend& backend, const ir::Reduce& reduce, const Expression& terms, const Expression& tail,
                      const Operand& out) {
  Shape kept = terms.shape;
  for (std::size_t axis = 0; axis < kept.size(); ++axis) kept[axis] = ir::has_axis(reduce.axes, axis) ? 1 : kept[axis];
  std::optional<Expression> spread = tail.reshaped(kept);
  if (!spread) return false;
  spread->shape = terms.shape;
  for (Operand& operand : spread->operands) operand.layout = operand.layout.broadcast(terms.shape);
  Reducer(backend, reduce.reduction, terms, &*spread)
      .run(reduction_box(reduce.reduction, terms, reduce.axes, out, spread->operands));
  return true;
}

}  // namespace wgx::gpu
