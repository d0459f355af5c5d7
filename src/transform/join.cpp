// Fusing launches that a plain call has made before it sees what follows.
#include <algorithm>

#include "backend/box.hpp"
#include "transform/tape.hpp"

namespace wgx::transform {
namespace {

using backend::Reductions;
using ir::Reduction;
using Buffer = Tape::Buffer;
using Step = Tape::Step;

// How many steps one may move back.
constexpr std::size_t reach = 32;

bool is_same(const Operand& a, const Operand& b) {
  return a.storage == b.storage && a.dtype == b.dtype && a.source == b.source && a.layout == b.layout;
}

// The outputs of both, with what they have in common done once. Neither has loads. Where the second reads what the
// first has `written`, it takes the value.
Expression merged(const Expression& first, const Expression& second, std::span<const Operand> written = {}) {
  Expression both{.shape = first.shape};
  std::vector<ir::Value> results;
  // By its bits, or for a parameter by its number.
  std::vector<std::pair<std::tuple<Lane, bool, std::uint64_t>, ir::Value>> scalars;
  const auto scalar = [&](const Expression& from, const ir::Step& step) {
    const auto parameter = std::ranges::find(from.parameters, step.number, &backend::Parameter::word);
    const bool is_open = parameter != from.parameters.end();
    const std::uint64_t high = is_long(step.lane) ? from.scalars[step.number + 1] : 0;
    const std::tuple key{step.lane, is_open, is_open ? parameter->number : high << 32U | from.scalars[step.number]};
    for (const auto& [known, value] : scalars) {
      if (known == key) return value;
    }
    if (is_open) both.parameters.push_back({both.scalars.size(), parameter->words, parameter->number});
    return scalars.emplace_back(key, both.constant(std::get<2>(key), dtype_of(step.lane))).second;
  };
  for (const Expression* from : {&first, &second}) {
    std::vector<ir::Value> values;
    for (ir::Step step : from->program.steps()) {
      for (std::size_t k = 0; k < step.arity; ++k) step.arguments[k] = values[step.arguments[k]];
      if (step.kind == ir::Step::Kind::operand) {
        const Operand& operand = from->operands[step.number];
        const auto made = std::ranges::find_if(written, [&](const Operand& each) { return is_same(each, operand); });
        if (made != written.end()) {
          values.push_back(results[made - written.begin()]);
          continue;
        }
        const auto found =
            std::ranges::find_if(both.operands, [&](const Operand& each) { return is_same(each, operand); });
        step.number = static_cast<std::uint16_t>(found - both.operands.begin());
        if (found == both.operands.end()) both.operands.push_back(operand);
      }
      if (step.kind == ir::Step::Kind::output) {
        results.push_back(step.arguments[0]);
      } else {
        values.push_back(step.kind == ir::Step::Kind::scalar ? scalar(*from, step) : both.program.share(step));
      }
    }
  }
  for (const ir::Value result : results) both.program.output(result);
  return both;
}

// Unset if it is none, or has a tail.
std::optional<Reductions> reductions_of(const Step& step) {
  if (const auto* one = std::get_if<ir::Reduce>(&step.action)) return Reductions{{one->reduction}, one->axes};
  const auto* several = std::get_if<Reductions>(&step.action);
  return several != nullptr && !several->tail ? std::optional(*several) : std::nullopt;
}

bool takes_one_word(const Reductions& reductions, const Expression& input) {
  const Reduction first = reductions.each[0];
  return first != Reduction::prod && !gives_position(first) && !is_long(input.program.result_lane());
}

bool is_whole(const Operand& operand) {
  return operand.layout.is_dense() &&
         std::cmp_equal(operand.layout.count() * itemsize(operand.dtype), operand.storage->bytes());
}

bool reads(const Step& step, const backend::Storage* storage) {
  return std::ranges::count(step.expression.operands, storage, &Operand::storage) > 0;
}

class Joiner {
 public:
  Joiner(Tape& tape, const backend::Backend& backend) : tape_(tape), backend_(backend) {}

  // join(earlier, step) is tried on each step that another can be moved back to, the nearest first.
  template <class Suits, class Join>
  void move_back(Suits suits, Join join) {
    std::vector<Step> kept;
    kept.reserve(tape_.steps.size());
    for (Step& step : tape_.steps) {
      bool is_joined = false;
      const std::size_t most = suits(step) ? std::min(reach, kept.size()) : 0;
      for (std::size_t back = 1; back <= most && !is_joined; ++back) {
        Step& earlier = kept[kept.size() - back];
        is_joined = join(earlier, step);
        if (std::ranges::any_of(earlier.outputs, [&](const Operand& out) { return reads(step, out.storage); })) break;
      }
      if (!is_joined) kept.push_back(std::move(step));
    }
    tape_.steps = std::move(kept);
  }

  void join_reductions() {
    const auto suits = [](const Step& step) {
      const std::optional<Reductions> own = reductions_of(step);
      return own && takes_one_word(*own, step.expression);
    };
    move_back(suits, [&](Step& earlier, const Step& step) {
      if (!std::holds_alternative<ir::Reduce>(step.action)) return false;
      std::optional<Reductions> both = suits(earlier) ? reductions_of(earlier) : std::nullopt;
      const auto& own = std::get<ir::Reduce>(step.action);
      const Expression& input = earlier.expression;
      if (!both || both->axes != own.axes || both->each.size() == Reductions::most ||
          input.shape != step.expression.shape ||
          input.program.result_lane() != step.expression.program.result_lane() ||
          std::ranges::any_of(earlier.outputs, [&](const Operand& out) { return reads(step, out.storage); }))
        return false;
      Expression joined = merged(input, step.expression);
      if (joined.operands.size() == input.operands.size() + step.expression.operands.size() ||
          joined.operands.size() > backend_.max_operands(both->each.size() + 2) || joined.scalars.size() > most_scalars)
        return false;
      both->each.push_back(own.reduction);
      earlier.action = *std::move(both);
      earlier.expression = std::move(joined);
      earlier.outputs.push_back(step.outputs[0]);
      return true;
    });
  }

  // A small map costs little more than its launch.
  void join_maps() {
    const std::vector<int> writes = count_writes();
    const auto suits = [&](const Step& step) {
      return element_count(step.expression.shape) <= small_map && fills_new_buffers(step, writes) &&
             std::ranges::none_of(step.expression.operands, [](const Operand& each) {
               return each.layout.rank() > 1 && backend::transposed_axis(each).has_value();
             });
    };
    move_back(suits, [&](Step& earlier, const Step& step) {
      if (earlier.expression.shape != step.expression.shape || !suits(earlier)) return false;
      const std::size_t outputs = earlier.outputs.size() + step.outputs.size();
      Expression joined = merged(earlier.expression, step.expression, earlier.outputs);
      const auto is_read = [&](const Operand& out) {
        return std::ranges::count(joined.operands, out.storage, &Operand::storage) > 0;
      };
      if (outputs > backend::max_outputs || std::ranges::any_of(earlier.outputs, is_read) ||
          joined.operands.size() > backend_.max_operands(outputs + 1) || joined.scalars.size() > most_scalars ||
          joined.program.steps().size() > most_steps)
        return false;
      earlier.expression = std::move(joined);
      earlier.outputs.insert(earlier.outputs.end(), step.outputs.begin(), step.outputs.end());
      return true;
    });
  }

  void join_tails() {
    // How many operands and results lie in each buffer.
    std::vector<int> uses(tape_.buffers.size());
    const std::vector<int> writes = count_writes();
    for (Step& step : tape_.steps) {
      for (const Operand* operand : step.operands()) ++uses[Buffer::of(*operand)];
    }
    for (const Tape::Output& output : tape_.outputs) ++uses[output.buffer];
    const auto suits = [&](const Step& step) { return step.outputs.size() == 1 && fills_new_buffers(step, writes); };
    move_back(suits, [&](Step& earlier, Step& step) {
      std::optional<Reductions> reduction = reductions_of(earlier);
      if (!reduction || reduction->each.size() > 1 || gives_position(reduction->each[0])) return false;
      const Operand result = earlier.outputs[0];
      Expression& tail = step.expression;
      const auto read = std::ranges::find(tail.operands, result.storage, &Operand::storage);
      if (read == tail.operands.end() || uses[Buffer::of(result)] != 2 || !is_whole(*read) ||
          step.outputs[0].dtype != result.dtype ||
          tail.scalars.size() + earlier.expression.scalars.size() > most_scalars ||
          tail.operands.size() + earlier.expression.operands.size() > backend_.max_operands(2))
        return false;
      *read = Operand::product(result.dtype, tail.shape);
      reduction->tail = std::move(tail);
      earlier.action = *std::move(reduction);
      earlier.outputs = step.outputs;
      return true;
    });
  }

 private:
  static constexpr std::size_t most_scalars = 400;
  static constexpr std::size_t most_steps = 200;
  static constexpr std::int64_t small_map = 1 << 20;

  // By buffer.
  [[nodiscard]] std::vector<int> count_writes() const {
    std::vector<int> writes(tape_.buffers.size());
    for (const Step& step : tape_.steps) {
      for (const Operand& out : step.outputs) ++writes[Buffer::of(out)];
    }
    return writes;
  }

  // Whether it is a map with no loads, and all that ever writes its outputs.
  [[nodiscard]] bool fills_new_buffers(const Step& step, const std::vector<int>& writes) const {
    const auto is_new = [&](const Operand& out) {
      return Buffer::of(out) >= tape_.inputs.size() && writes[Buffer::of(out)] == 1 && is_whole(out);
    };
    return std::holds_alternative<Tape::Map>(step.action) && !step.expression.has_loads() &&
           std::ranges::all_of(step.outputs, is_new);
  }

  Tape& tape_;
  const backend::Backend& backend_;
};

}  // namespace

void join_steps(Tape& tape, const backend::Backend& backend) {
  Joiner joiner(tape, backend);
  joiner.join_reductions();
  joiner.join_tails();
}

void join_maps(Tape& tape, const backend::Backend& backend) { Joiner(tape, backend).join_maps(); }

}  // namespace wgx::transform
