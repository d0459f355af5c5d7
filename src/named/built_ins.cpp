// The operations that wgx comes with: a table over the tensor functions.
#include "core/strings.hpp"
#include "named/definition.hpp"
#include "shader/inputs.hpp"
#include "tensor/rules.hpp"
#include "wgx/count.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/linear.hpp"
#include "wgx/make.hpp"
#include "wgx/reduce.hpp"
#include "wgx/views.hpp"

namespace wgx::named {
namespace {

using Role = Parameter::Role;
using Tensors = std::vector<Tensor>;

constexpr std::string_view form = "built-in";

struct Row {
  const char* name;
  const char* formula;
  const char* summary = "";  // Where the formula does not say it plainly.
};

// Functions stand for operators where plain numbers would otherwise follow Python's rules.
constexpr std::array rows = std::to_array<Row>({
    {"add", "add(a, b)"},
    {"subtract", "subtract(a, b)"},
    {"multiply", "multiply(a, b)"},
    {"divide", "divide(a, b)"},
    {"power", "pow(a, b)"},
    {"max", "maximum(a, b)"},
    {"min", "minimum(a, b)"},
    {"atan2", "atan2(a, b)"},
    {"hypot", "hypot(a, b)"},
    {"mod", "remainder(a, b)"},
    {"diff", "subtract(a, b)"},
    {"sum", "add(a, b)"},
    {"product", "multiply(a, b)"},
    {"max2", "maximum(a, b)"},
    {"min2", "minimum(a, b)"},
    // float16 cannot hold these two floors, and integers would wrap.
    {"pctChange", "x = a * ones((), float32); astype((b - x) / maximum(abs(x), 1e-10), divide(a, b).dtype)",
     "(b - a) / maximum(abs(a), 1e-10)"},
    {"normalize", "x = data * ones((), float32); astype(x / maximum(abs(x), 1e-7), divide(data, 1).dtype)",
     "data / maximum(abs(data), 1e-7)"},
    {"negate", "negative(data)"},
    {"copy", "asarray(data)"},
    {"scaleOffset", "multiply(data, scale) + offset"},
    {"clamp", "clip(data, minVal, maxVal)"},
    {"clampRange", "clip(data, low, high)"},
    {"smoothstep", "x = data; smoothstep(edge0, edge1, x)", "smoothstep(edge0, edge1, data)"},
    {"step", "x = data; step(edge, x)", "1 where data >= edge, else 0"},
    {"lerp", "lerp(a, b, t)", "a + (b - a) * t"},
    {"select", "x, y = a, b; where(cond > 0, y, x)", "b where cond > 0, else a"},
    {"ema", "p, x = prev, data; multiply(alpha, x) + multiply(1 - alpha, p)", "alpha * data + (1 - alpha) * prev"},
    {"reduce_sum", "sum(data)"},
    {"scan", "cumsum(data)", "The inclusive prefix sum of all elements"},
});

constexpr std::array same_names{"sqrt", "abs",  "sin",   "cos",  "tan",   "asin",       "acos",   "atan",  "exp",
                                "log",  "sign", "floor", "ceil", "round", "fract",      "cbrt",   "log2",  "log10",
                                "exp2", "tanh", "sinh",  "cosh", "trunc", "reciprocal", "square", "expm1", "log1p"};

constexpr std::array comparisons = std::to_array<Row>({{"equal", "equal", "=="},
                                                       {"notEqual", "not_equal", "!="},
                                                       {"greaterThan", "greater", ">"},
                                                       {"lessThan", "less", "<"},
                                                       {"greaterThanEqual", "greater_equal", ">="},
                                                       {"lessThanEqual", "less_equal", "<="}});

Tensor tensor(const Call& call, const std::string& name) {
  return shader::to_tensor(call.inputs.at(name), call.device, call.name, name);
}

// Unset if it was not given.
std::optional<double> number(const Call& call, const std::string& name) {
  const auto found = call.inputs.find(name);
  if (found == call.inputs.end()) return {};
  const bool single = element_count(shader::shape_of(found->second, call.name)) == 1;
  const auto numbers = single ? shader::numbers_in(found->second) : std::nullopt;
  if (!numbers)
    fail<ArgumentError>(call.name, "{} is one number, and was given {}", quote(name), shader::describe(found->second));
  return numbers->front().value();
}

std::optional<std::int64_t> size(const Call& call, const std::string& name) {
  const std::optional<double> value = number(call, name);
  if (!value) return {};
  if (*value < 0 || *value != std::trunc(*value))
    fail<ArgumentError>(call.name, "{} is a whole number that is not negative, and was given {}", quote(name), *value);
  return saturate<std::int64_t>(*value);
}

Tensors fill(const Call& call) {
  const std::optional<std::int64_t> count = size(call, "count");
  const bool has_data = call.inputs.contains("data");
  const std::map<std::string, Argument> arguments = call.arguments();
  const Argument& value = arguments.at("value");
  if (!count && !has_data && !call.options.shape)
    fail<ArgumentError>(call.name, "give 'count' or 'data', for the size");
  const Tensor data = has_data ? asarray(arguments.at("data"), {.device = call.device}) : Tensor();
  const Shape shape = count ? Shape(*count) : has_data ? data.shape() : call.options.shape.value_or(Shape());
  std::optional<DType> dtype = call.options.dtype;
  if (!dtype && value.number() != nullptr) dtype = has_data ? promote(data.dtype(), *value.number()) : float32;
  return {broadcast_to(asarray(value, {dtype, call.device}), shape)};
}

Tensors extreme(const Call& call, bool largest) {
  const Tensor data = tensor(call, "data");
  if (data.size() == 0) return {full({}, largest ? -HUGE_VAL : HUGE_VAL, {float_dtype(data.dtype()), call.device})};
  return {largest ? max(data) : min(data)};
}

Tensors extreme_and_index(const Call& call, bool largest) {
  const Tensor data = tensor(call, "data");
  const Tensor index = largest ? argmax(data) : argmin(data);
  return {largest ? max(data) : min(data), index};
}

Tensors count_in_bins(const Call& call) {
  const Tensor data = tensor(call, "data");
  HistogramOptions options{.bins = size(call, "numBins").value_or(0)};
  const std::optional<double> low = number(call, "min");
  const std::optional<double> high = number(call, "max");
  // The data's own end, but not past the one that was given.
  const auto end = [&](double other, bool largest) {
    if (data.size() == 0) return other;
    const Tensor finite = where(isfinite(data), astype(data, promoted(data.dtype(), float32)), other);
    return largest ? std::max(other, max(finite).item<double>()) : std::min(other, min(finite).item<double>());
  };
  if (low) options.range = {*low, high ? *high : end(*low, true)};
  if (high && !low) options.range = {end(*high, false), *high};
  return {histogram(data, options).counts};
}

Tensors multiply_matrices(const Call& call) {
  Tensor a = tensor(call, "A");
  Tensor b = tensor(call, "B");
  const auto m = size(call, "M");
  const auto n = size(call, "N");
  std::optional<std::int64_t> k = size(call, "K");
  if (!m && !n && !k) {
    if (a.ndim() == 1 && b.ndim() == 1) fail<ArgumentError>(call.name, "A and B are flat, so give M, N and K");
    return {matmul(a, b)};
  }
  const auto as_matrix = [&](const Tensor& x, const char* name, const Shape& shape) {
    const bool agrees = x.ndim() < 2 || (x.ndim() == 2 && (shape[0] < 0 || shape[0] == x.shape(0)) &&
                                         (shape[1] < 0 || shape[1] == x.shape(1)));
    if (!agrees) fail<ShapeError>(call.name, "{} has shape {}, and M, N and K make it {}", name, x.shape(), shape);
    return x.ndim() == 2 ? x : reshape(x, shape);
  };
  if (!k && !m) k = as_matrix(b, "B", {-1, n.value_or(-1)}).shape(0);
  a = as_matrix(a, "A", {m.value_or(-1), k.value_or(-1)});
  return {matmul(a, as_matrix(b, "B", {a.shape(1), n.value_or(-1)}))};
}

Registry make_built_ins() {
  Registry all;
  for (const auto& [name, formula, summary] : rows) all[name] = from_formula(formula, {.summary = summary}, form);
  for (const char* name : same_names) all[name] = from_formula(text("{}(data)", name), {}, form);
  for (const auto& [name, function, sign] : comparisons) {
    all[name] = from_formula(text("astype({}(a, b), a.dtype)", function),
                             {.summary = text("1 where a {} b, else 0, in the dtype of a", sign)}, form);
  }
  const auto add = [&](const char* name, std::vector<Parameter> parameters, std::vector<std::string> outputs,
                       const char* summary, auto run) {
    all[name] = finished({std::string(form), std::move(parameters), std::move(outputs), summary, run}, {});
  };
  add("fill", {{"value"}, {"count", Role::optional}, {"data", Role::optional}}, {"result"},
      "value, count times or in the shape of data", fill);
  for (const bool largest : {false, true}) {
    add(largest ? "reduce_max" : "reduce_min", {{"data"}}, {"result"},
        largest ? "max(data), or -inf of no elements" : "min(data), or inf of no elements",
        [=](const Call& call) { return extreme(call, largest); });
    add(largest ? "argmax" : "argmin", {{"data"}}, {"value", "index"},
        largest ? "The first largest value, and its index" : "The first smallest value, and its index",
        [=](const Call& call) { return extreme_and_index(call, largest); });
  }
  add("histogram", {{"data"}, {"numBins", Role::optional, 256}, {"min", Role::optional}, {"max", Role::optional}},
      {"result"}, "Counts in equal bins from min to max, which by default are the data's", count_in_bins);
  add("matmul", {{"A"}, {"B"}, {"M", Role::optional}, {"N", Role::optional}, {"K", Role::optional}}, {"result"},
      "(M, K) times (K, N); give the sizes where A and B are flat", multiply_matrices);
  return all;
}

}  // namespace

const Registry& built_ins() {
  static const auto* const all = new auto(make_built_ins());
  return *all;
}

}  // namespace wgx::named
