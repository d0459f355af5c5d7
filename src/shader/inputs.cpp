#include "shader/inputs.hpp"

#include <utility>

#include "core/host_data.hpp"
#include "core/strings.hpp"
#include "tensor/rules.hpp"
#include "wgx/make.hpp"
#include "wgx/reduce.hpp"
#include "wgx/views.hpp"

namespace wgx::shader {

std::string describe(const Input& input) {
  if (const auto* tensor = held<Tensor>(input)) return text("{} of shape {}", tensor->dtype(), tensor->shape());
  if (const auto* list = held<std::vector<Scalar>>(input)) return text("{} numbers", list->size());
  const auto* array = held<HostArray>(input);
  if (array == nullptr) return "a number";
  if (!array->type)
    return text("{} struct{} of {} bytes", array->count, array->count == 1 ? "" : "s", array->item_bytes);
  return text("{} of shape {}", name(*array->type), array->shape.value_or(Shape(array->count)));
}

Shape shape_of(const Input& input, std::string_view function) {
  if (const auto* tensor = held<Tensor>(input)) return node_of(*tensor, function)->shape;
  if (const auto* list = held<std::vector<Scalar>>(input)) return list->size();
  const auto* array = held<HostArray>(input);
  if (array == nullptr) return {};
  return resolve_shape(array->shape.value_or(Shape(-1)), static_cast<std::int64_t>(array->count), function);
}

std::optional<std::vector<Scalar>> numbers_in(const Input& input) {
  if (const auto* number = held<Scalar>(input)) return std::vector{*number};
  if (const auto* list = held<std::vector<Scalar>>(input)) return *list;
  if (const auto* tensor = held<Tensor>(input)) {
    std::vector<std::byte> bytes(tensor->size() * itemsize(tensor->dtype()));
    detail::to_host(*tensor, bytes.data(), tensor->size(), tensor->dtype(), "read");
    return read_numbers(bytes.data(), tensor->dtype(), tensor->size());
  }
  const auto& array = std::get<HostArray>(input.value());
  return array.type ? std::optional(read_numbers(array.data, *array.type, array.count)) : std::nullopt;
}

Input converted(const Input& input, DType dtype, std::string_view function) {
  if (const auto* tensor = held<Tensor>(input)) {
    if (is_integer(dtype) && promoted(tensor->dtype(), dtype) != dtype && tensor->size() > 0) {
      const std::vector<Scalar> ends = numbers_in(stack({min(*tensor), max(*tensor)})).value_or(std::vector<Scalar>());
      for (const Scalar end : ends) value_as(end, dtype, function);
    }
    return astype(*tensor, dtype);
  }
  const auto& array = std::get<HostArray>(input.value());
  const auto bytes = std::make_shared<std::vector<std::byte>>(array.count * itemsize(dtype));
  import_values(array.data, array.type.value_or(dtype), bytes->data(), dtype, array.count, function);
  return Input(HostArray{bytes->data(), array.count, itemsize(dtype), dtype, false, array.shape, bytes});
}

Tensor to_tensor(const Input& input, const Device& device, std::string_view function, std::string_view name,
                 std::optional<DType> meant) {
  if (const auto* tensor = held<Tensor>(input)) return to_device(*tensor, device);
  const MakeOptions options{meant == float64 ? meant : std::nullopt, device};
  if (const auto* number = held<Scalar>(input)) return asarray(*number, options);
  if (const auto* list = held<std::vector<Scalar>>(input))
    return detail::from_numbers(*list, list->size(), options, function);
  const auto& array = std::get<HostArray>(input.value());
  if (!array.type) fail<DTypeError>(function, "{} takes numbers, and was given {}", quote(name), describe(input));
  return detail::from_host(array.data, array.count, *array.type, shape_of(input, function), {.device = device});
}

Input snapshot(const Input& input) {
  const auto* array = held<HostArray>(input);
  if (array == nullptr || (array->owner && !array->writable)) return input;
  const auto* first = static_cast<const std::byte*>(array->data);
  const auto bytes = std::make_shared<const std::vector<std::byte>>(first, first + array->bytes());
  return Input(HostArray{bytes->data(), array->count, array->item_bytes, array->type, false, array->shape, bytes});
}

void Placement::add(const Tensor& tensor) {
  const backend::Backend& backend = *node_of(tensor, function_)->backend;
  if (&backend == std::exchange(last_, &backend)) return;
  backend.runtime().require_open();
  const Device own = device_of(backend);
  all_on_host_ = all_on_host_ && is_cpu(own);
  if (!device_) device_ = own;
  if (own == *device_ || (asked_ && is_cpu(own))) return;
  fail<ArgumentError>(function_, "a tensor is on the device {}, and the call is on another, {}; move it with to_device",
                      own.info().id, device_->info().id);
}

}  // namespace wgx::shader
