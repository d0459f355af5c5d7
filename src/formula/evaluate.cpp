// Runs a formula's syntax tree.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/host_data.hpp"
#include "core/strings.hpp"
#include "formula/scope.hpp"
#include "formula/syntax.hpp"
#include "tensor/elementwise.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/formula.hpp"
#include "wgx/views.hpp"

namespace wgx::formula {
namespace {

using Kind = Syntax::Kind;
using registry::all_functions;
using registry::find_function;
using registry::Function;

std::string_view function_for(std::string_view op) {
  static const auto* const table = new std::map<std::string_view, std::string_view>{{"+", "add"},
                                                                                    {"-", "subtract"},
                                                                                    {"*", "multiply"},
                                                                                    {"/", "divide"},
                                                                                    {"//", "floor_divide"},
                                                                                    {"%", "remainder"},
                                                                                    {"**", "pow"},
                                                                                    {"@", "matmul"},
                                                                                    {"==", "equal"},
                                                                                    {"!=", "not_equal"},
                                                                                    {"<", "less"},
                                                                                    {"<=", "less_equal"},
                                                                                    {">", "greater"},
                                                                                    {">=", "greater_equal"},
                                                                                    {"&", "bitwise_and"},
                                                                                    {"|", "bitwise_or"},
                                                                                    {"^", "bitwise_xor"},
                                                                                    {"<<", "bitwise_left_shift"},
                                                                                    {">>", "bitwise_right_shift"}};
  return table->at(op);
}

bool is_tuple(const Value& value) { return value.as<Sequence>() != nullptr && value.as<Sequence>()->is_tuple; }

// A float that a function makes of plain numbers is plain too, so `x * sqrt(2)` loses no digit for any x. So is
// an integer that would wrap as int32.
std::optional<Value> on_numbers(const Function& function, const std::vector<Value>& numbers) {
  const detail::Defaults exact(true);
  const auto result = std::get<Tensor>(function(numbers, Device("cpu")));
  if (is_complex(result.dtype())) return Scalar(result.item<std::complex<double>>());
  if (is_floating(result.dtype())) return result.item<double>();
  const Integer whole = result.dtype() == uint64 ? Integer{result.item<std::uint64_t>()} : result.item<std::int64_t>();
  return whole < INT32_MIN || whole > INT32_MAX ? std::optional<Value>(whole) : std::nullopt;
}

class Evaluator {
 public:
  Evaluator(std::string_view source, const Device& device) : source_(source), device_(device) {}

  Values names = constants();

  std::vector<Tensor> results() {
    const std::vector<Syntax> statements = parse(source_);
    const Syntax& last = statements.back();
    if (last.kind == Kind::assignment)
      fail_at(source_, last.at, "a formula must end in an expression, which is its result");
    Value value;
    for (const Syntax& statement : statements) value = evaluate(statement);
    return at(last, [&] {
      return is_tuple(value) ? convert(value, "a result").tensors()
                             : std::vector{convert(value, "the result").tensor()};
    });
  }

 private:
  // Shows the place of a node under any error from `work`, which evaluates no other node.
  template <class Work>
  std::invoke_result_t<Work> at(const Syntax& node, Work work) {
    try {
      return work();
    } catch (Error& error) {
      reword(error, error.what() + excerpt(source_, node.at));
      throw;
    }
  }

  [[nodiscard]] Converter convert(const Value& value, std::string_view what) const {
    return {value, device_, "eval", what};
  }

  Value run(std::string_view function, const std::vector<Value>& values) {
    return (*find_function(function))(values, device_);
  }

  std::vector<Value> evaluate_all(const std::vector<Syntax>& nodes) {
    std::vector<Value> values;
    values.reserve(nodes.size());
    for (const Syntax& node : nodes) values.push_back(evaluate(node));
    return values;
  }

  Value evaluate(const Syntax& node) {
    switch (node.kind) {
      case Kind::literal: return node.value;
      case Kind::name: return look_up(node);
      case Kind::call: return call(node, {});
      case Kind::keyword: return evaluate(node.children[0]);
      case Kind::comparisons: return compare(node);
      case Kind::assignment: return assign(node);
      case Kind::chain: {
        Value value = evaluate(node.children[0]);
        for (std::size_t i = 1; i < node.children.size(); ++i) value = follow(value, node.children[i]);
        return value;
      }
      default: break;
    }
    std::vector<Value> values = evaluate_all(node.children);
    return at(node, [&]() -> Value {
      if (node.kind == Kind::unary) return unary(node.text, values[0]);
      if (node.kind == Kind::slice) return run("slice", values);
      return Sequence(std::move(values), node.kind == Kind::tuple);
    });
  }

  Value& look_up(const Syntax& node) {
    if (const auto found = names.find(node.text); found != names.end()) return found->second;
    if (find_function(node.text) != nullptr)
      fail_at(source_, node.at, text("{0} is a function: call it as {0}(...)", node.text));
    std::vector<std::string> known;
    for (const auto& [name, value] : names) known.push_back(name);
    fail_at(source_, node.at, text("unknown name {}{}", quote(node.text), suggestion(node.text, known)));
  }

  Value unary(std::string_view op, const Value& value) {
    if (!value.is_number())
      return op == "+" ? convert(value, "the operand").tensor()
                       : run(op == "-" ? "negative" : "bitwise_invert", {value});
    if (value.as<Scalar>() != nullptr) return binary(op == "~" ? "^" : "*", value, Integer{op == "+" ? 1 : -1});
    if (op == "~")
      return value.as<bool>() != nullptr ? Value(!*value.as<bool>()) : combine_numbers("^", value, Integer{-1});
    // Multiplying would leave a NaN's sign as it is.
    if (const double* number = value.as<double>(); number != nullptr && op == "-") return -*number;
    return combine_numbers("*", value, Integer{op == "-" ? -1 : 1});
  }

  Value binary(std::string_view op, const Value& a, const Value& b) {
    if (a.is_number() && b.is_number() && op != "@") {
      if (a.as<Scalar>() == nullptr && b.as<Scalar>() == nullptr) return combine_numbers(op, a, b);
      if (std::optional<Value> plain = on_numbers(*find_function(function_for(op)), {a, b})) return *std::move(plain);
    }
    if (op == "+" && is_tuple(a) && is_tuple(b)) {
      std::vector<Value> items = *a.as<Sequence>()->items;
      std::ranges::copy(*b.as<Sequence>()->items, std::back_inserter(items));
      if (items.size() > max_formula_bytes)
        fail<LimitError>("eval", "a tuple has {} items, and the limit is {}", items.size(), max_formula_bytes);
      return Sequence(std::move(items), true);
    }
    if ((is_tuple(a) || is_tuple(b)) && a.as<Tensor>() == nullptr && b.as<Tensor>() == nullptr) {
      fail<ArgumentError>("eval", "{} does not take a tuple; write a list to get a tensor", op);
    }
    return run(function_for(op), {a, b});
  }

  // a < b < c is (a < b) & (b < c).
  Value compare(const Syntax& node) {
    Value left = evaluate(node.children[0]);
    Value all;
    for (std::size_t i = 1; i < node.children.size(); ++i) {
      const Syntax& link = node.children[i];
      Value right = evaluate(link.children[0]);
      all = at(link, [&] {
        return i == 1 ? binary(link.text, left, right) : binary("&", all, binary(link.text, left, right));
      });
      left = std::move(right);
    }
    return all;
  }

  Value follow(const Value& value, const Syntax& link) {
    if (link.kind == Kind::method) return call(link, {value});
    if (link.kind == Kind::attribute)
      return at(link, [&] { return attribute(convert(value, "what has attributes").tensor(), link.text); });
    const Value right = evaluate(link.children[0]);
    return at(link, [&]() -> Value {
      if (link.kind == Kind::binary) return binary(link.text, value, right);
      if (!is_tuple(value)) return convert(value, "what is indexed").tensor().index(convert(right, "an index").index());
      const std::vector<Value>& items = *value.as<Sequence>()->items;
      const std::int64_t i = convert(right, "the index of a tuple").integer();
      if (i < -std::ssize(items) || i >= std::ssize(items))
        fail<IndexError>("eval", "index {} is out of range for a tuple of {}", i, items.size());
      return items[i < 0 ? i + std::ssize(items) : i];
    });
  }

  static Value attribute(const Tensor& x, std::string_view name) {
    if (name == "T") return x.T();
    if (name == "real") return real(x);
    if (name == "imag") return imag(x);
    if (name == "size") return Integer{x.size()};
    if (name == "ndim") return Integer{x.ndim()};
    if (name == "dtype") return x.dtype();
    if (name != "shape")
      fail<ArgumentError>("eval", "a tensor has the attributes T, real, imag, shape, size, ndim and dtype, and not {}",
                          quote(name));
    std::vector<Value> sizes;
    for (const std::int64_t size : x.shape()) sizes.emplace_back(Integer{size});
    return Sequence(std::move(sizes), true);
  }

  // `values` holds the object of a method.
  Value call(const Syntax& node, std::vector<Value> values) {
    const Function* function = &function_at(source_, node);
    const auto is_keyword = [](const Syntax& child) { return child.kind == Kind::keyword; };
    const auto keywords = std::ranges::find_if(node.children, is_keyword);
    for (auto child = node.children.begin(); child != keywords; ++child) values.push_back(evaluate(*child));
    if (node.kind == Kind::method && node.text == "reshape" && values.size() > 2) {
      values = {values[0],
                at(node, [&] { return Sequence({values.begin() + 1, values.end()}, true); })};  // x.reshape(2, 3)
    }
    const std::vector<Value> bound = bind(node, function->signature, values, {keywords, node.children.end()});
    return at(node, [&] {
      const bool are_numbers = function->signature.is_ufunc && std::ranges::all_of(bound, &Value::is_number);
      const std::optional<Value> plain = are_numbers ? on_numbers(*function, bound) : std::nullopt;
      return plain ? *plain : (*function)(bound, device_);
    });
  }

  std::vector<Value> bind(const Syntax& node, const registry::Signature& info, const std::vector<Value>& positional,
                          std::span<const Syntax> keywords) {
    std::vector<std::string> parameters;
    parameters.reserve(info.shared);
    for (std::size_t i = 0; i < info.shared; ++i) parameters.push_back(info.parameters[i].name);
    const std::string signature = text("{}({})", info.name, join(parameters));
    if (positional.size() > parameters.size())
      fail_at(source_, node.at, text("{} was given {} arguments", signature, positional.size()));
    std::vector<std::optional<Value>> given(positional.begin(), positional.end());
    given.resize(info.parameters.size());
    for (const Syntax& keyword : keywords) {
      const auto i = static_cast<std::size_t>(std::ranges::find(parameters, keyword.text) - parameters.begin());
      if (i == parameters.size())
        fail_at(source_, keyword.at,
                text("{} has no parameter {}{}", signature, quote(keyword.text), suggestion(keyword.text, parameters)));
      if (given[i]) fail_at(source_, keyword.at, text("{} was given {} twice", signature, quote(keyword.text)));
      given[i] = evaluate(keyword);
    }
    std::vector<Value> bound;
    for (std::size_t i = 0; i < given.size(); ++i) {
      const std::optional<std::string>& fallback = info.parameters[i].default_value;
      if (const std::optional<Value>& value = given[i]) {
        bound.push_back(*value);
      } else if (fallback) {
        bound.push_back(Evaluator(*fallback, device_).evaluate(parse(*fallback)[0]));
      } else {
        fail_at(source_, node.at, text("{} is missing {}", signature, quote(parameters[i])));
      }
    }
    return bound;
  }

  Value assign(const Syntax& node) {
    const Syntax& target = node.children[0];
    Value value = evaluate(node.children[1]);
    if (node.text != "=") {
      const Value before = evaluate(target);
      value = at(node, [&] {
        const Value result = binary(node.text.substr(0, node.text.size() - 1), before, value);
        const auto* tensor = before.as<Tensor>();
        return tensor != nullptr ? as_replacement(*tensor, std::get<Tensor>(result), node.text) : result;
      });
    }
    store(target, value);
    return {};
  }

  void store(const Syntax& target, const Value& value) {
    const std::vector<Syntax>& parts = target.children;
    if (target.kind == Kind::name && target.text != "True" && target.text != "False" && target.text != "None") {
      names[std::string(target.text)] = value;
    } else if (target.kind == Kind::tuple) {
      const auto* sequence = value.as<Sequence>();
      if (sequence == nullptr || sequence->items->size() != parts.size())
        fail_at(source_, target.at, text("these names need a tuple of {} values", parts.size()));
      for (std::size_t i = 0; i < parts.size(); ++i) store(parts[i], (*sequence->items)[i]);
    } else if (target.kind == Kind::chain && parts.size() == 2 && parts[0].kind == Kind::name &&
               parts[1].kind == Kind::index) {
      const Value index = evaluate(parts[1].children[0]);
      Value& named = look_up(parts[0]);
      at(parts[1], [&] {
        named = convert(named, "what is indexed").tensor();
        auto& x = std::get<Tensor>(named);
        x.assign(convert(index, "an index").index(), convert(value, "the value").argument_for(x.dtype()));
      });
    } else {
      fail_at(source_, target.at, "only a name, a tuple of names or name[index] can be assigned to");
    }
  }

  std::string_view source_;
  const Device& device_;
};

Value from_number(Scalar number) {
  if (number.kind() == Scalar::Kind::boolean) return number.value() != 0;
  if (number.kind() == Scalar::Kind::complex || std::abs(number.value()) > 0x1p64) return number;
  return number.kind() == Scalar::Kind::integer ? Value(detail::Access::integer(number)) : Value(number.value());
}

}  // namespace

Values constants() {
  Values names{{"True", true},    {"False", false},      {"None", None{}},
               {"inf", HUGE_VAL}, {"nan", std::nan("")}, {"pi", std::numbers::pi}};
  for (const DType dtype : dtypes) names.emplace(name(dtype), dtype);
  return names;
}

const Function& function_at(std::string_view source, const Syntax& call) {
  if (const Function* function = find_function(call.text)) return *function;
  std::vector<std::string> known;
  for (const Function& other : all_functions()) known.push_back(other.signature.name);
  fail_at(source, call.at, text("unknown function {}{}", quote(call.text), suggestion(call.text, known)));
}

}  // namespace wgx::formula

namespace wgx {

std::vector<Tensor> eval_all(std::string_view formula, const std::map<std::string, Argument>& values,
                             const EvalOptions& options) {
  std::optional<Device> device = options.device;
  for (const auto& [name, value] : values) {
    if (!device && value.tensor() != nullptr) device = value.tensor()->device();
  }
  if (!device) device = default_device();
  formula::Evaluator evaluator(formula, *device);
  for (const auto& [name, value] : values)
    evaluator.names[name] = value.tensor() != nullptr ? *value.tensor() : formula::from_number(*value.number());
  return evaluator.results();
}

Tensor eval(std::string_view formula, const std::map<std::string, Argument>& values, const EvalOptions& options) {
  const std::vector<Tensor> results = eval_all(formula, values, options);
  if (results.size() != 1) fail<ArgumentError>("eval", "the formula has {} results; call eval_all", results.size());
  return results[0];
}

}  // namespace wgx
