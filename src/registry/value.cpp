#include "registry/value.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "tensor/rules.hpp"
#include "wgx/detail/defaults.hpp"
#include "wgx/formula.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx {

detail::Sequence::Sequence(std::vector<Value> values, bool is_tuple) : is_tuple(is_tuple) {
  for (const Value& value : values) {
    const auto* inner = value.as<Sequence>();
    depth = std::max(depth, inner != nullptr ? inner->depth + 1 : 1);
    leaves += inner != nullptr ? std::max<std::size_t>(inner->leaves, 1) : 1;
  }
  if (depth > max_formula_depth)
    fail<LimitError>("eval", "lists are nested deeper than the limit of {}", max_formula_depth);
  // They can double in each line of a formula. A flat one may be a long one of Python's.
  if (depth > 1 && leaves > max_formula_bytes)
    fail<LimitError>("eval", "a list has {} items, and the limit is {}", leaves, max_formula_bytes);
  items = std::make_shared<const std::vector<Value>>(std::move(values));
}

std::string detail::Value::description() const {
  if (const auto* word = as<std::string>()) return quote(*word);
  if (as<Sequence>() != nullptr) return "a list or tuple";
  return std::array{"None", "a bool", "an integer", "a float", "a number", "a tensor", "", "a dtype", "a slice", "..."}
      .at(index());
}

}  // namespace wgx

namespace wgx::registry {

void Converter::refuse(std::string_view wanted) const {
  fail<ArgumentError>(function_, "{} must be {}, not {}", what_, wanted, value_.description());
}

Scalar Converter::scalar() const {
  if (const auto* flag = value_.as<bool>()) return *flag;
  if (const auto* real = value_.as<double>()) return *real;
  if (const auto* other = value_.as<Scalar>()) return *other;
  const auto* whole = value_.as<Integer>();
  if (whole == nullptr) refuse("a number");
  return *whole >= INT64_MIN && *whole <= UINT64_MAX ? to_scalar(*whole)
                                                     : Scalar::huge_integer(static_cast<double>(*whole));
}

double Converter::real() const {
  const Scalar number = scalar();
  if (number.kind() == Scalar::Kind::complex) refuse("a real number");
  return number.value();
}

std::int64_t Converter::integer() const {
  const auto* whole = value_.as<Integer>();
  if (whole == nullptr) refuse("an integer");
  if (*whole < INT64_MIN || *whole > INT64_MAX) fail<ArgumentError>(function_, "{} does not fit in 64 bits", what_);
  return static_cast<std::int64_t>(*whole);
}

int Converter::axis() const {
  const std::int64_t axis = integer();
  if (axis != static_cast<int>(axis)) fail<AxisError>(function_, "axis {} is out of range", axis);
  return static_cast<int>(axis);
}

std::uint64_t Converter::unsigned_integer() const {
  const auto* whole = value_.as<Integer>();
  if (whole == nullptr) refuse("an integer");
  if (*whole < 0 || *whole > UINT64_MAX) fail<ArgumentError>(function_, "{} must be from 0 to 2**64 - 1", what_);
  return static_cast<std::uint64_t>(*whole);
}

bool Converter::flag() const {
  // A float is some other argument in the wrong place.
  if (!value_.is_number() || value_.as<double>() != nullptr) refuse("True or False");
  return real() != 0;
}

const std::string& Converter::string() const {
  if (value_.as<std::string>() == nullptr) refuse("a string");
  return *value_.as<std::string>();
}

DType Converter::dtype() const {
  if (const auto* dtype = value_.as<DType>()) return *dtype;
  const auto named =
      value_.as<std::string>() != nullptr ? dtype_with(&detail::DTypeInfo::name, string()) : std::nullopt;
  if (named) return *named;
  std::vector<std::string> names;
  for (const DType each : std::span(dtypes).first(dtypes.size() - 1)) names.emplace_back(name(each));
  refuse(text("{} or {}", join(names), dtypes.back()));
}

std::vector<Converter> Converter::items() const {
  const auto* sequence = value_.as<Sequence>();
  if (sequence == nullptr) return {*this};
  std::vector<Converter> result;
  for (const Value& item : *sequence->items) result.emplace_back(item, device_, function_, what_, others_);
  return result;
}

namespace {

bool holds_doubles(const Value& value) {
  if (const auto* sequence = value.as<Sequence>()) return std::ranges::any_of(*sequence->items, holds_doubles);
  return value.as<Tensor>() != nullptr && lane_of(value.as<Tensor>()->dtype()) == Lane::f64;
}

}  // namespace

// False unless it is plain numbers in lists of just this shape.
bool Converter::gather_numbers(const Shape& shape, std::size_t axis, std::vector<Scalar>& numbers) const {
  if (axis == shape.size()) {
    if (value_.is_number()) numbers.push_back(scalar());
    return value_.is_number();
  }
  const auto* sequence = value_.as<Sequence>();
  return sequence != nullptr && std::ssize(*sequence->items) == shape[axis] &&
         std::ranges::all_of(items(),
                             [&](const Converter& item) { return item.gather_numbers(shape, axis + 1, numbers); });
}

Tensor Converter::from_sequence(std::optional<DType> dtype) const {
  Shape shape;
  for (const auto* level = value_.as<Sequence>(); level != nullptr;) {
    shape.push_back(std::ssize(*level->items));
    level = level->items->empty() ? nullptr : level->items->front().as<Sequence>();
  }
  std::vector<Scalar> numbers;
  if (!gather_numbers(shape, 0, numbers)) {
    const Tensor stacked = stack(tensors());
    return astype(stacked, dtype.value_or(stacked.dtype()));
  }
  const detail::Defaults defaults(detail::Defaults::are_wide() || std::ranges::any_of(others_, holds_doubles));
  return detail::from_numbers(numbers, shape, {dtype, device_}, function_);
}

Tensor Converter::tensor(std::optional<DType> dtype) const {
  if (const auto* tensor = value_.as<Tensor>()) return astype(*tensor, dtype.value_or(tensor->dtype()));
  if (value_.is_number()) {
    const detail::Defaults defaults(detail::Defaults::are_wide() || std::ranges::any_of(others_, holds_doubles));
    return asarray(scalar(), {dtype, device_});
  }
  if (value_.as<Sequence>() == nullptr) refuse("a tensor, a number or a list");
  return from_sequence(dtype);
}

Argument Converter::argument() const { return value_.is_number() ? Argument(scalar()) : Argument(tensor()); }

Argument Converter::argument_for(DType dtype) const {
  return value_.as<Sequence>() != nullptr ? Argument(from_sequence(dtype)) : argument();
}

std::vector<Tensor> Converter::tensors() const {
  if (value_.as<Sequence>() == nullptr) refuse("a list or tuple of tensors");
  std::vector<Tensor> result;
  for (const Converter& item : items()) result.push_back(item.tensor());
  return result;
}

std::vector<std::int64_t> Converter::integers() const {
  std::vector<std::int64_t> result;
  for (const Converter& item : items()) result.push_back(item.integer());
  return result;
}

Axes Converter::axes() const {
  if (value_.is_none()) return {};
  const std::vector<std::int64_t> list = integers();
  return list.empty() ? Axes::none() : Axes(list);
}

std::vector<Index> Converter::index() const {
  const auto* sequence = value_.as<Sequence>();
  std::vector<Index> result;
  for (const Converter& item : sequence != nullptr && sequence->is_tuple ? items() : std::vector{*this}) {
    if (const auto* slice = item.value_.as<Slice>()) {
      result.emplace_back(*slice);
    } else if (item.value_.is_none()) {
      result.emplace_back(newaxis);
    } else if (item.value_.as<Ellipsis>() != nullptr) {
      result.emplace_back(ellipsis);
    } else if (item.value_.as<Integer>() != nullptr) {
      result.emplace_back(item.integer());
    } else if (item.value_.as<Tensor>() != nullptr || item.value_.as<Sequence>() != nullptr) {
      result.emplace_back(item.tensor());
    } else {
      item.refuse("an integer, a slice, None, ... or an array");
    }
  }
  return result;
}

}  // namespace wgx::registry
