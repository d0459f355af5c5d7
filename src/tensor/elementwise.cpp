#include "wgx/elementwise.hpp"

#include "tensor/compare.hpp"
#include "tensor/complex_math.hpp"
#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/make.hpp"
#include "wgx/reduce.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using ir::Op;
using ir::Rule;
using Arguments = std::span<const Argument* const>;

// `as` is applied to each tensor's dtype.
template <class As>
DType common_dtype(Arguments arguments, As as) {
  std::optional<DType> dtype;
  for (const Argument* argument : arguments) {
    if (const Tensor* tensor = argument->tensor()) dtype = promote(dtype.value_or(bool_), as(tensor->dtype()));
  }
  const bool has_tensor = dtype.has_value();
  for (const Argument* argument : arguments) {
    const Scalar* number = argument->number();
    if (number == nullptr) continue;
    dtype = has_tensor ? promote(dtype.value_or(bool_), *number) : promote(dtype.value_or(bool_), dtype_for(*number));
  }
  return dtype.value_or(bool_);
}

// The dtype that the arguments come to.
DType promoted_dtype(Op op, Arguments arguments, std::string_view function) {
  const Rule rule = ir::info(op).rule;
  if (rule == Rule::logical) return bool_;
  if (rule == Rule::comparison) {
    const Defaults exact(true);
    return common_dtype(arguments, std::identity());
  }
  const DType dtype = common_dtype(arguments.subspan(rule == Rule::choice ? 1 : 0), std::identity());
  if (rule == Rule::no_bool && dtype == bool_)
    fail<DTypeError>(function, "is not defined for bool; use a logical function, or cast with astype");
  if ((rule == Rule::bits || rule == Rule::integer) && is_inexact(dtype))
    fail<DTypeError>(function, "takes integers or bool, and its arguments come to {}", dtype);
  if (is_complex(dtype) && !takes_complex(op)) require_real(dtype, function);
  if (is_inexact(dtype)) return dtype;
  if (op == Op::divide) return quotient_dtype(dtype);
  if (rule == Rule::floating) return float_dtype(common_dtype(arguments, float_dtype));
  if (rule == Rule::float_test) return float32;
  return (rule == Rule::number || rule == Rule::integer) && dtype == bool_ ? int8 : dtype;
}

// A finite number must not become infinite on its way in, so the op may have to work in a wider dtype.
DType with_room_for(Arguments arguments, DType dtype) {
  for (const Argument* argument : arguments) {
    const Scalar* number = argument->number();
    if (number != nullptr && is_inexact(dtype) && !fits_in(dtype, *number))
      dtype = promoted(dtype, fits_in(float32, *number) ? float32 : float64);
  }
  return dtype;
}

// What the arguments of an op come to.
struct Signature {
  Op op{};
  Shape shape;
  DType promoted{};
  DType working{};  // What they are cast to.
  // That of the first tensor, if there is one.
  const BackendPtr* backend = nullptr;

  // What the op gives for arguments of that dtype.
  [[nodiscard]] DType result(DType dtype) const {
    const Rule rule = ir::info(op).rule;
    if (rule == Rule::comparison || rule == Rule::float_test) return bool_;
    return op == Op::uniform || op == Op::normal ? float32 : op == Op::abs ? real_dtype(dtype) : dtype;
  }
};

// To look into a tensor takes a wait, which only NumPy's refusal is worth.
bool is_negative(const Argument& exponent) {
  if (exponent.number() != nullptr) return exponent.number()->value() < 0;
  const Tensor& x = *exponent.tensor();
  return Defaults::are_wide() && kind_of(x.dtype()) == DTypeKind::signed_ && any(x < 0).item<bool>();
}

// A small whole exponent, where multiplying is as accurate as NumPy's power and much faster than ours.
std::optional<int> small_exponent(const Signature& signature, Arguments arguments) {
  const Scalar* number = signature.op == Op::pow ? arguments[1]->number() : nullptr;
  if (number == nullptr || arguments[0]->tensor() == nullptr || number->imag() != 0) return {};
  const double value = number->value();
  const bool is_small = is_complex(signature.working) ? std::abs(value) < 100
                                                      : signature.working == float64 && (value == 2 || value == 3);
  return is_small && value == std::trunc(value) ? std::optional(static_cast<int>(value)) : std::nullopt;
}

// NumPy takes the square root for this power, which differs from C's at -inf.
bool is_square_root(Op op, const Argument& exponent) {
  const Scalar* number = exponent.number();
  return op == Op::pow && number != nullptr && number->value() == 0.5 && number->imag() == 0;
}

Signature checked_signature(Op op, Arguments arguments, std::string_view function) {
  const schedule::Node* first = nullptr;
  Shape shape;
  for (const Argument* argument : arguments) {
    if (argument->tensor() == nullptr) continue;
    const schedule::Node& node = *node_of(*argument->tensor(), function);
    if (first != nullptr) require_same_device(*first, node, function);
    shape = first == nullptr || node.shape == shape ? node.shape : broadcast_shapes(shape, node.shape, function);
    first = &node;
  }
  const DType dtype = promoted_dtype(op, arguments, function);
  if (op == Op::bitwise_invert && dtype == bool_) op = Op::logical_not;
  if (op == Op::pow && !is_inexact(dtype) && is_negative(*arguments[1]))
    fail<ArgumentError>(function, "integers have no negative powers; cast the base to a float");
  return {op, shape, dtype, with_room_for(arguments, dtype), first != nullptr ? &first->backend : nullptr};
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

}  // namespace

Tensor as_replacement(const Tensor& x, const Tensor& result, std::string_view function) {
  require_replacement(x, result.shape(), result.dtype(), function);
  return astype(result, x.dtype());
}

Tensor& update(Tensor& x, Op op, const Argument& value, std::string_view function, const std::optional<Layout>& where) {
  // Any second handle of x is gone before it is bound, so that it can be written in place.
  const auto checked = [&](const Argument& own) {
    const Signature signature = checked_signature(op, std::array{&own, &value}, function);
    require_replacement(*own.tensor(), signature.shape, signature.result(signature.promoted), function);
    return signature;
  };
  const auto picked = [&] { return where ? wrap(bind_one(ir::View{*where}, {node_of(x, function)})) : x; };
  const Signature signature = checked(picked());
  const NodePtr& target = node_of(x, function);
  if (is_square_root(op, value)) {
    const Tensor roots = contiguous(sqrt(picked()));
    return x = where ? wrap(bind_one(ir::Update{*where}, {target, node_of(roots, function)})) : roots;
  }
  const NodePtr other = operand(value, target->backend, signature.working, signature.shape, function);
  return x = wrap(bind_one(ir::Combine{signature.op, where}, {target, other}));
}

Tensor apply(Op op, Arguments arguments, std::string_view function, const std::optional<Device>& device) {
  if (function.empty()) function = ir::info(op).name;
  const Signature signature = checked_signature(op, arguments, function);
  if (ir::info(op).rule == Rule::comparison) {
    if (std::optional<Tensor> exact = compare_exactly(op, *arguments[0], *arguments[1])) return *std::move(exact);
  }
  if (const std::optional<int> exponent = small_exponent(signature, arguments))
    return whole_power(astype(*arguments[0]->tensor(), signature.working), *exponent);
  if (is_square_root(op, *arguments.back()) && arguments[0]->tensor() != nullptr)
    return sqrt(astype(*arguments[0]->tensor(), signature.working));
  const BackendPtr opened = signature.backend != nullptr ? nullptr : open(device);
  std::array<NodePtr, ir::max_arity> nodes;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const DType wanted = ir::info(op).rule == Rule::choice && i == 0 ? bool_ : signature.working;
    nodes[i] = operand(*arguments[i], opened ? opened : *signature.backend, wanted, signature.shape, function);
  }
  const std::array<schedule::Input, ir::max_arity> inputs{nodes[0], nodes[1], nodes[2], nodes[3]};
  NodePtr result =
      prim::apply(signature.op, signature.result(signature.working), BoundInputs(inputs.data(), arguments.size()));
  return wrap(signature.working == signature.promoted ? std::move(result)
                                                      : as_dtype(result, signature.result(signature.promoted)));
}

#define WGX_ARGUMENTS_1 a
#define WGX_ARGUMENTS_2 a, b
#define WGX_ARGUMENTS_3 a, b, c
#define WGX_OP(name, arity, ...) \
  Tensor name(WGX_PARAMETERS_##arity) { return apply_to(Op::name, {}, WGX_ARGUMENTS_##arity); }
#include "wgx/detail/ops.def"
#undef WGX_OP

Tensor clip(const Argument& x, const std::optional<Argument>& min, const std::optional<Argument>& max) {
  const Tensor given = asarray(x);
  // An integer beyond the dtype's own end clips nothing.
  const auto bound = [&](const Argument& limit, double side) -> Argument {
    const Scalar* number = limit.number();
    const bool is_beyond = number != nullptr && is_integer(given.dtype()) && !fits_in(given.dtype(), *number) &&
                           number->value() * side > 0;
    return is_beyond ? cast_to(given.dtype(), *number) : limit;
  };
  const Tensor raised = min ? apply_to(Op::maximum, "clip", given, bound(*min, -1)) : given;
  return max ? apply_to(Op::minimum, "clip", raised, bound(*max, 1)) : raised;
}

Tensor gelu(const Argument& x, std::string_view approximate) {
  const bool is_exact = choice_of(approximate, {"none", "tanh"}, "gelu", "approximate") == 0;
  return apply_to(is_exact ? Op::gelu : Op::gelu_tanh, "gelu", x);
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

}  // namespace wgx
