#include "formula/functions.hpp"

#include <algorithm>

#include "tensor/elementwise.hpp"
#include "wgx/wgx.hpp"

namespace wgx::formula {
namespace {

MakeOptions made(const Call& c, std::size_t dtype) { return {c[dtype].dtype(), c.device}; }

Value run_op(ir::Op op, const Call& c) {
  std::vector<Argument> arguments;
  std::vector<const Argument*> pointers;
  arguments.reserve(c.values.size());
  pointers.reserve(c.values.size());
  for (std::size_t i = 0; i < c.values.size(); ++i) pointers.push_back(&arguments.emplace_back(c[i].argument()));
  return apply(op, pointers, {}, c.device);
}

std::vector<PadWidth> pad_widths(const Converter& given) {
  const auto pair = [](const Converter& item) {
    const std::vector<std::int64_t> both = item.integers();
    if (both.empty() || both.size() > 2) item.refuse("a width, (before, after), or such a pair for each axis");
    return PadWidth{both.front(), both.back()};
  };
  const std::vector<Converter> items = given.items();
  if (items.empty() || items[0].value().as<Sequence>() == nullptr) return {pair(given)};
  std::vector<PadWidth> widths;
  std::ranges::transform(items, std::back_inserter(widths), pair);
  return widths;
}

PadMode pad_mode(const Converter& given) {
  constexpr std::array<std::string_view, 4> names{"constant", "edge", "reflect", "wrap"};
  const auto* const found = std::ranges::find(names, given.string());
  if (found == names.end()) given.refuse("'constant', 'edge', 'reflect' or 'wrap'");
  return static_cast<PadMode>(found - names.begin());
}

void add_make(Table& t) {
  t.family = "make";
  t.add("asarray", "x, dtype=None", "A tensor from a number or from nested lists",
        [](const Call& c) { return c[0].tensor(c[1].dtype()); });
  t.add("zeros", "shape, dtype=None", "All 0", [](const Call& c) { return zeros(c[0].integers(), made(c, 1)); });
  t.add("ones", "shape, dtype=None", "All 1", [](const Call& c) { return ones(c[0].integers(), made(c, 1)); });
  t.add("full", "shape, fill_value, dtype=None", "All one number",
        [](const Call& c) { return full(c[0].integers(), c[1].scalar(), made(c, 2)); });
  t.add("zeros_like", "x, dtype=None", "All 0, with the shape of x",
        [](const Call& c) { return zeros_like(c[0].tensor(), {c[1].dtype()}); });
  t.add("ones_like", "x, dtype=None", "All 1, with the shape of x",
        [](const Call& c) { return ones_like(c[0].tensor(), {c[1].dtype()}); });
  t.add("full_like", "x, fill_value, dtype=None", "All one number, with the shape of x",
        [](const Call& c) { return full_like(c[0].tensor(), c[1].scalar(), {c[2].dtype()}); });
  t.add("arange", "start, stop=None, step=1, dtype=None", "From start up to but without stop; arange(n) is 0 to n - 1",
        [](const Call& c) {
          if (c[1].value().is_none()) return arange(0, c[0].scalar(), c[2].scalar(), made(c, 3));
          return arange(c[0].scalar(), c[1].scalar(), c[2].scalar(), made(c, 3));
        });
  t.add("linspace", "start, stop, num=50, endpoint=True, dtype=None", "Evenly spaced values", [](const Call& c) {
    return linspace(c[0].real(), c[1].real(), c[2].integer(), {c[3].flag(), c[4].dtype(), c.device});
  });
  t.add("eye", "n_rows, n_cols=None, k=0, dtype=None", "Ones on a diagonal", [](const Call& c) {
    return eye(c[0].integer(), c[c[1].value().is_none() ? 0 : 1].integer(), {c[2].integer(), c[3].dtype(), c.device});
  });
  const auto random = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "shape, seed=0, offset=0, dtype=None", summary, [=](const Call& c) {
      return function(c[0].integers(), c[1].unsigned_integer(), c[2].unsigned_integer(), made(c, 3));
    });
  };
  random("uniform", "Random floats in [0, 1), the same on every device", uniform);
  random("normal", "Random floats from the standard normal distribution", normal);
}

void add_views(Table& t) {
  t.family = "shape";
  const auto along = [&](std::string_view name, std::string_view parameters, std::string_view summary, auto* function) {
    t.add(name, parameters, summary, [=](const Call& c) { return function(c[0].tensor(), c[1].axes()); });
  };
  t.add("reshape", "x, shape", "The same elements in another shape; one size may be -1",
        [](const Call& c) { return reshape(c[0].tensor(), c[1].integers()); });
  along("permute_dims", "x, axes=None", "The axes in another order", permute_dims);
  t.add("broadcast_to", "x, shape", "Repeated to a shape",
        [](const Call& c) { return broadcast_to(c[0].tensor(), c[1].integers()); });
  along("expand_dims", "x, axis=0", "With new axes of size 1", expand_dims);
  along("squeeze", "x, axis=None", "Without axes of size 1", squeeze);
  along("flip", "x, axis=None", "Reversed along axes", flip);
  t.add("concat", "tensors, axis=0", "Joined along an axis, or flattened and joined for None", [](const Call& c) {
    std::vector<Tensor> parts = c[0].tensors();
    if (!c[1].value().is_none()) return concat(parts, c[1].axis());
    for (Tensor& part : parts) part = reshape(part, -1);
    return concat(parts);
  });
  t.add("stack", "tensors, axis=0", "Joined along a new axis",
        [](const Call& c) { return stack(c[0].tensors(), c[1].axis()); });
  t.add("roll", "x, shift, axis=None", "Moved along axes, wrapping round",
        [](const Call& c) { return roll(c[0].tensor(), c[1].integers(), c[2].axes()); });
  t.add("pad", "x, pad_width, mode='constant', constant_values=0",
        "With margins: 'constant', 'edge', 'reflect' or 'wrap'",
        [](const Call& c) { return pad(c[0].tensor(), pad_widths(c[1]), {pad_mode(c[2]), c[3].scalar()}); });
  t.add("astype", "x, dtype", "Cast; float to integer truncates and saturates", [](const Call& c) {
    const std::optional<DType> dtype = c[1].dtype();
    if (!dtype) c[1].refuse("a dtype");
    return c[0].value().is_number() ? c[0].tensor(dtype) : astype(c[0].tensor(), *dtype);
  });
  t.add("contiguous", "x", "As dense row-major data", [](const Call& c) { return contiguous(c[0].tensor()); });
  t.add("compute", "x", "Computed now, and not fused into what uses it", [](const Call& c) {
    const Tensor x = c[0].tensor();
    compute(x);
    return x;
  });
  t.add("slice_update", "x, index, value", "A copy of x with x[index] = value",
        [](const Call& c) { return slice_update(c[0].tensor(), c[1].index(), c[2].argument()); });
  t.add("slice", "start, stop, step=None", "start:stop:step, for slice_update", [](const Call& c) {
    const auto bound = [&](std::size_t i) {
      return c[i].value().is_none() ? std::nullopt : std::optional(c[i].integer());
    };
    return Slice{bound(0), bound(1), bound(2).value_or(1)};
  });
}

void add_elementwise(Table& t) {
  for (auto op = ir::Op{}; ir::is_public(op); op = static_cast<ir::Op>(static_cast<int>(op) + 1)) {
    const ir::OpInfo& row = ir::info(op);
    t.family = op < ir::Op::negative ? "operators" : "math";
    t.add(row.name, row.parameters, row.summary, [op](const Call& c) { return run_op(op, c); });
  }
  t.add("clip", "x, min=None, max=None", "Kept between bounds; NaN wins",
        [](const Call& c) { return clip(c[0].tensor(), c[1].optional_argument(), c[2].optional_argument()); });
  t.add("gelu", "x, approximate='none'", "x times the normal distribution function of x, or its 'tanh' form",
        [](const Call& c) { return gelu(c[0].tensor(), c[1].string()); });
}

void add_reductions(Table& t) {
  t.family = "reduce";
  const auto plain = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, axis=None, keepdims=False", summary,
          [=](const Call& c) { return function(c[0].tensor(), c[1].axes(), {c[2].flag()}); });
  };
  const auto spread = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, axis=None, correction=0, keepdims=False", summary,
          [=](const Call& c) { return function(c[0].tensor(), c[1].axes(), {c[3].flag(), c[2].real()}); });
  };
  plain("sum", "The sum", sum);
  plain("prod", "The product", prod);
  plain("min", "The smallest; NaN wins", min);
  plain("max", "The largest; NaN wins", max);
  plain("mean", "The mean", mean);
  spread("var", "The variance; correction=1 gives that of a sample", var);
  spread("std", "The standard deviation", wgx::std);
  plain("any", "Whether any is not zero", any);
  plain("all", "Whether all are not zero", all);
  plain("count_nonzero", "How many are not zero", count_nonzero);
  plain("argmin", "The position of the first NaN, else of the first smallest", argmin);
  plain("argmax", "The position of the first NaN, else of the first largest", argmax);
  t.add("allclose", "a, b, rtol=1e-5, atol=1e-8, equal_nan=False",
        "Whether abs(a - b) <= atol + rtol * abs(b) everywhere", [](const Call& c) {
          return allclose(c[0].tensor(), c[1].argument(), {c[2].real(), c[3].real(), c[4].flag()});
        });
}

void add_linear(Table& t) {
  t.family = "linear";
  t.add("matmul", "a, b", "a @ b, with vectors, batches and broadcasting",
        [](const Call& c) { return matmul(c[0].tensor(), c[1].tensor()); });
}

std::vector<Function> make_table() {
  Table table;
  add_make(table);
  add_views(table);
  add_elementwise(table);
  add_reductions(table);
  add_routines(table);
  add_linear(table);
  add_nets(table);
  return std::move(table.functions);
}

}  // namespace

const std::vector<Function>& all_functions() {
  static const auto* const table = new auto(make_table());
  return *table;
}

const Function* find_function(std::string_view name) {
  const auto found = std::ranges::find(
      all_functions(), name, [](const Function& function) -> const std::string& { return function.info.name; });
  return found == all_functions().end() ? nullptr : &*found;
}

}  // namespace wgx::formula

std::vector<wgx::FunctionInfo> wgx::functions() {
  std::vector<FunctionInfo> list;
  for (const formula::Function& function : formula::all_functions()) list.push_back(function.info);
  return list;
}
