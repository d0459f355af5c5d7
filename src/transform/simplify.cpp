#include "transform/simplify.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/numbers.hpp"
#include "cpu/simd.hpp"

namespace wgx::transform {
namespace {

using ir::Equation;
using ir::Op;
using ir::Variable;

// Whatever else may raise or print needs the host, and so is in no stretch.
bool has_effect(const Equation& equation) { return ir::is_one_of<ir::Check>(equation.primitive); }

// Only ops that every device rounds alike are folded.
std::optional<std::uint64_t> folded(const ir::Elementwise& how, std::span<const ir::Fill* const> arguments) {
  constexpr std::array exact{Op::add, Op::subtract, Op::multiply, Op::negative, Op::abs, Op::square};
  if (std::ranges::count(exact, how.op) == 0 || how.dtype != widened(how.dtype) || is_complex(how.dtype)) return {};
  const Lane lane = lane_of(how.dtype);
  return cpu::with_word(lane, [&]<class Word>(Word /*type*/) -> std::uint64_t {
    std::array<std::array<Word, cpu::max_lanes>, ir::max_arity + 1> vectors{};
    std::array<cpu::Run, ir::max_arity> runs{};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      vectors.at(i)[0] = static_cast<Word>(arguments[i]->bits);
      runs.at(i) = {cpu::as_words(vectors.at(i).data()), 0};
    }
    cpu::simd().loop(how.op, lane)(runs.data(), cpu::as_words(vectors.back().data()), 1);
    return vectors.back()[0];
  });
}

class Numbering {
 public:
  explicit Numbering(ir::Function& function)
      : function_(function), same_(function.types.size()), source_(function.types.size()) {
    std::iota(same_.begin(), same_.end(), 0);
    kept_.reserve(function.equations.size());  // So that pointers to them last.
    for (Equation& equation : function.equations) add(std::move(equation));
    for (Variable& output : function.outputs) output = same_[output];
    function.equations = std::move(kept_);
  }

 private:
  void add(Equation equation) {
    for (Variable& input : equation.inputs) input = same_[input];
    fold(equation);
    if (changes_nothing(equation)) {
      same_[equation.outputs[0]] = equation.inputs[0];
      return;
    }
    // Checks too: a second one of the same indices can find nothing new.
    const std::size_t key = hash(equation);
    for (auto [entry, end] = known_.equal_range(key); entry != end; ++entry) {
      if (!merge(*entry->second, equation)) continue;
      for (std::size_t i = 0; i < equation.outputs.size(); ++i) same_[equation.outputs[i]] = entry->second->outputs[i];
      return;
    }
    Equation& kept = kept_.emplace_back(std::move(equation));
    for (const Variable output : kept.outputs) source_[output] = &kept;
    known_.emplace(key, &kept);
  }

  void fold(Equation& equation) const {
    SmallVector<const ir::Fill*, ir::max_arity> fills;
    for (const Variable input : equation.inputs) {
      fills.push_back(source_[input] != nullptr ? std::get_if<ir::Fill>(&source_[input]->primitive) : nullptr);
      if (fills[fills.size() - 1] == nullptr) return;
    }
    std::optional<std::uint64_t> bits;
    if (ir::is_one_of<ir::View, ir::Roll>(equation.primitive)) bits = fills[0]->bits;
    if (const auto* how = std::get_if<ir::Elementwise>(&equation.primitive)) bits = folded(*how, fills);
    if (!bits) return;
    const ir::Type& type = function_.types[equation.outputs[0]];
    equation.primitive = ir::Fill{type.dtype, type.shape, *bits};
    equation.inputs.clear();
  }

  // A copy stays where it keeps a write from a caller's tensor, or lets go of a larger one.
  [[nodiscard]] bool changes_nothing(const Equation& equation) const {
    if (equation.inputs.size() != 1 || equation.outputs.size() != 1) return false;
    const ir::Type& type = function_.types[equation.inputs[0]];
    if (const auto* view = std::get_if<ir::View>(&equation.primitive))
      return view->layout.shape == type.shape && view->layout.offset == 0 && view->layout.is_dense();
    const Equation* source = source_[equation.inputs[0]];
    return equation.primitive == ir::Primitive(ir::Elementwise{ir::cast_to(type.dtype), type.dtype}) &&
           source != nullptr &&
           ir::is_one_of<ir::Fill, ir::Elementwise, ir::Matmul, ir::Reduce, ir::Gather>(source->primitive);
  }

  [[nodiscard]] std::size_t hash(const Equation& equation) const {
    std::uint64_t key = equation.primitive.index();
    const auto mix = [&](std::uint64_t value) { key = (key ^ value) * 0x9e3779b97f4a7c15 + (key >> 32U); };
    for (const Variable input : equation.inputs) mix(input);
    mix(element_count(function_.types[equation.outputs[0]].shape));
    const auto mix_parameters = [&](const auto& each) {
      if constexpr (requires { each.bits; }) mix(each.bits);
      if constexpr (requires { each.shift; }) mix(each.shift);
      if constexpr (requires { each.layout; }) mix(each.layout.offset);
      if constexpr (requires { each.where.offset; }) mix(each.where.offset);
    };
    std::visit(mix_parameters, equation.primitive);
    return key;
  }

  // Whether the first can stand for the second.
  static bool merge(Equation& first, const Equation& second) {
    if (first.inputs != second.inputs || first.device != second.device) return false;
    auto* a = std::get_if<ir::Reduce>(&first.primitive);
    const auto* b = std::get_if<ir::Reduce>(&second.primitive);
    if (a == nullptr || b == nullptr) return first.primitive == second.primitive;
    if (a->reduction != b->reduction || a->axes != b->axes) return false;
    a->again = a->again || b->again;
    return true;
  }

  const ir::Function& function_;
  // By variable.
  std::vector<Variable> same_;
  std::vector<const Equation*> source_;
  std::vector<Equation> kept_;
  std::unordered_multimap<std::size_t, Equation*> known_;
};

}  // namespace

ir::Function without_dead_work(ir::Function function) {
  std::vector<bool> needed(function.types.size());
  for (const Variable output : function.outputs) needed[output] = true;
  std::vector<Equation> kept;
  std::ranges::reverse(function.equations);
  for (Equation& equation : function.equations) {
    if (!has_effect(equation) && std::ranges::none_of(equation.outputs, [&](Variable v) { return needed[v]; }))
      continue;
    for (const Variable input : equation.inputs) needed[input] = true;
    kept.push_back(std::move(equation));
  }
  std::ranges::reverse(kept);
  function.equations = std::move(kept);
  return function;
}

ir::Function without_repeated_work(ir::Function function) {
  const Numbering numbering(function);
  return function;
}

}  // namespace wgx::transform
