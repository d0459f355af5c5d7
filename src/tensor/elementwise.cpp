#include "wgx/elementwise.hpp"

#include "core/strings.hpp"
#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using ir::Op;
using ir::Rule;
using Arguments = std::span<const Argument* const>;

DType common_dtype(Arguments arguments, std::string_view function) {
  DType dtype = bool_;
  for (const Argument* argument : arguments) {
    if (const Tensor* tensor = argument->tensor()) dtype = promote(dtype, tensor->dtype(), function);
  }
  for (const Argument* argument : arguments) {
    if (const Scalar* number = argument->number()) dtype = promote(dtype, *number);
  }
  return dtype;
}

// The dtype that the arguments are cast to.
DType working_dtype(Rule rule, Arguments arguments, std::string_view function) {
  if (rule == Rule::logical) return bool_;
  // The result is a float, so int32 and uint32 need no dtype in common.
  const auto is_integer = [](const Argument* argument) {
    return argument->tensor() != nullptr && !is_floating(argument->tensor()->dtype());
  };
  if (rule == Rule::floating && std::ranges::all_of(arguments, is_integer)) return float32;
  const DType dtype = common_dtype(arguments.subspan(rule == Rule::choice ? 1 : 0), function);
  if (rule == Rule::no_bool && dtype == bool_) {
    fail<DTypeError>(function, "is not defined for bool; use a logical function, or cast with astype");
  }
  if ((rule == Rule::bits || rule == Rule::integer) && is_floating(dtype)) {
    fail<DTypeError>(function, "takes integers or bool, and was given {}", dtype);
  }
  if ((rule == Rule::floating || rule == Rule::float_test) && !is_floating(dtype)) return float32;
  return (rule == Rule::number || rule == Rule::integer) && dtype == bool_ ? int32 : dtype;
}

// What the arguments of an op come to.
struct Signature {
  Op op{};
  Shape shape;
  DType working{};
  DType result{};
  // That of the first tensor, if there is one.
  const BackendPtr* backend = nullptr;
};

Signature checked_signature(Op op, Arguments arguments, std::string_view function) {
  const Rule rule = ir::info(op).rule;
  const schedule::Node* first = nullptr;
  Shape shape;
  for (const Argument* argument : arguments) {
    if (argument->tensor() == nullptr) continue;
    const schedule::Node& node = *node_of(*argument->tensor(), function);
    if (first != nullptr) require_same_device(*first, node, function);
    shape = first == nullptr || node.shape == shape ? node.shape : broadcast_shapes(shape, node.shape, function);
    first = &node;
  }
  const DType dtype = working_dtype(rule, arguments, function);
  if (op == Op::bitwise_invert && dtype == bool_) op = Op::logical_not;
  if (op == Op::pow && !is_floating(dtype) && arguments[1]->number() != nullptr &&
      arguments[1]->number()->value() < 0) {
    fail<ArgumentError>(function, "integers have no negative powers; cast the base to a float");
  }
  DType result = rule == Rule::comparison || rule == Rule::float_test ? bool_ : dtype;
  if (rule == Rule::random) result = float32;
  return {op, shape, dtype, result, first != nullptr ? &first->backend : nullptr};
}

NodePtr operand(const Argument& argument, const BackendPtr& backend, DType dtype, const Shape& shape,
                std::string_view function) {
  if (const Scalar* number = argument.number())
    return prim::fill(backend, dtype, shape, value_as(*number, dtype, function));
  return as_dtype(broadcast(node_of(*argument.tensor(), function), shape), dtype);
}

void require_replacement(const Tensor& x, const Shape& shape, DType dtype, std::string_view function) {
  if (shape != x.shape())
    fail<ShapeError>(function, "the result has shape {}, and cannot replace a tensor of shape {}", shape, x.shape());
  if (!can_replace(x.dtype(), dtype))
    fail<DTypeError>(function, "the result is {}, and cannot replace a tensor of {}", dtype, x.dtype());
}

thread_local int map_depth = 0;

struct InsideMap {
  InsideMap() { ++map_depth; }
  InsideMap(const InsideMap&) = delete;
  InsideMap& operator=(const InsideMap&) = delete;
  ~InsideMap() { --map_depth; }
};

}  // namespace

void refuse_inside_map(std::string_view function) {
  if (map_depth == 0) return;
  // There, max(v, 0) reads as the larger of two numbers.
  const bool compares = function == "min" || function == "max";
  fail<ArgumentError>(function, "map's function works on elements and cannot reduce, scan or otherwise mix them{}",
                      compares ? "; to compare two values, use maximum or minimum" : "");
}

Tensor as_replacement(const Tensor& x, const Tensor& result, std::string_view function) {
  require_replacement(x, result.shape(), result.dtype(), function);
  return astype(result, x.dtype());
}

Tensor& update(Tensor& x, Op op, const Argument& value, std::string_view function) {
  // The second handle of x is gone before it is bound, so that it can be written in place.
  const auto check = [&](const Argument& own) { return checked_signature(op, std::array{&own, &value}, function); };
  const Signature signature = check(x);
  const NodePtr& target = node_of(x, function);
  const NodePtr other = operand(value, target->backend, signature.working, signature.shape, function);
  require_replacement(x, signature.shape, signature.result, function);
  return x = wrap(bind_one(ir::Combine{signature.op}, {target, other}));
}

Tensor apply(Op op, Arguments arguments, std::string_view function, const std::optional<Device>& device) {
  if (function.empty()) function = ir::info(op).name;
  const Signature signature = checked_signature(op, arguments, function);
  const BackendPtr opened = signature.backend != nullptr ? nullptr : open(device);
  std::array<NodePtr, ir::max_arity> nodes;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const DType wanted = ir::info(op).rule == Rule::choice && i == 0 ? bool_ : signature.working;
    nodes[i] = operand(*arguments[i], opened ? opened : *signature.backend, wanted, signature.shape, function);
  }
  const std::array<schedule::Input, ir::max_arity> inputs{nodes[0], nodes[1], nodes[2], nodes[3]};
  return wrap(prim::apply(signature.op, signature.result, BoundInputs(inputs.data(), arguments.size())));
}

#define WGX_ARGUMENTS_1 a
#define WGX_ARGUMENTS_2 a, b
#define WGX_ARGUMENTS_3 a, b, c
#define WGX_OP(name, arity, ...) \
  Tensor name(WGX_PARAMETERS_##arity) { return apply_to(Op::name, {}, WGX_ARGUMENTS_##arity); }
#include "wgx/detail/ops.def"
#undef WGX_OP

Tensor clip(const Argument& x, const std::optional<Argument>& min, const std::optional<Argument>& max) {
  const Tensor raised = min ? apply_to(Op::maximum, "clip", x, *min) : asarray(x);
  return max ? apply_to(Op::minimum, "clip", raised, *max) : raised;
}

Tensor gelu(const Argument& x, std::string_view approximate) {
  if (approximate != "none" && approximate != "tanh") {
    fail<ArgumentError>("gelu", "approximate is {}, and must be 'none' or 'tanh'", quote(approximate));
  }
  return apply_to(approximate == "tanh" ? Op::gelu_tanh : Op::gelu, "gelu", x);
}

Tensor& operator+=(Tensor& x, const Argument& value) { return update(x, Op::add, value, "+="); }
Tensor& operator-=(Tensor& x, const Argument& value) { return update(x, Op::subtract, value, "-="); }
Tensor& operator*=(Tensor& x, const Argument& value) { return update(x, Op::multiply, value, "*="); }
Tensor& operator/=(Tensor& x, const Argument& value) { return update(x, Op::divide, value, "/="); }
Tensor& operator%=(Tensor& x, const Argument& value) { return update(x, Op::remainder, value, "%="); }
Tensor& operator&=(Tensor& x, const Argument& value) { return update(x, Op::bitwise_and, value, "&="); }
Tensor& operator|=(Tensor& x, const Argument& value) { return update(x, Op::bitwise_or, value, "|="); }
Tensor& operator^=(Tensor& x, const Argument& value) { return update(x, Op::bitwise_xor, value, "^="); }
Tensor& operator<<=(Tensor& x, const Argument& value) { return update(x, Op::bitwise_left_shift, value, "<<="); }
Tensor& operator>>=(Tensor& x, const Argument& value) { return update(x, Op::bitwise_right_shift, value, ">>="); }

Tensor detail::map(const std::vector<Tensor>& inputs, const std::function<Argument()>& body) {
  Shape shape;
  for (const Tensor& input : inputs) shape = broadcast_shapes(shape, node_of(input, "map")->shape, "map");
  const InsideMap inside;
  const Argument result = body();
  const Tensor value = result.tensor() != nullptr ? *result.tensor() : asarray(result, {.device = inputs[0].device()});
  if (!broadcasts_to(value.shape(), shape)) {
    fail<ShapeError>("map", "the function gave shape {} for inputs of shape {}", value.shape(), shape);
  }
  return broadcast_to(value, shape);
}

}  // namespace wgx
