// Reading an Input, whatever it holds.
#pragma once

#include "tensor/access.hpp"
#include "wgx/input.hpp"

namespace wgx::shader {

using detail::HostArray;

template <class T>
const T* held(const Input& input) {
  return std::get_if<T>(&input.value());
}

// "float32 of shape (2, 3)", "a number" and so on.
std::string describe(const Input& input);

// For host data, with its -1 worked out.
Shape shape_of(const Input& input, std::string_view function);

// The numbers in it. It waits for a tensor. Unset for structs.
std::optional<std::vector<Scalar>> numbers_in(const Input& input);

// A tensor or a host array of numbers, in another dtype. An integer that does not fit raises, and to find out waits for
// a tensor's device.
Input converted(const Input& input, DType dtype, std::string_view function);

// Uploads it, or moves it from the CPU. `name` is for the error if it is structs. Plain numbers keep all their digits
// if they are `meant` for float64.
Tensor to_tensor(const Input& input, const Device& device, std::string_view function, std::string_view name,
                 std::optional<DType> meant = {});

// With its own copy of host data.
Input snapshot(const Input& input);

// Finds the device of a call.
class Placement {
 public:
  Placement(const std::optional<Device>& asked, std::string_view function)
      : device_(asked), asked_(asked.has_value()), function_(function) {}

  // Raises if it is on another device than the call, or that was lost.
  void add(const Tensor& tensor);

  [[nodiscard]] Device device() const { return device_ ? *device_ : default_device(); }
  [[nodiscard]] bool all_on_host() const { return all_on_host_; }

 private:
  std::optional<Device> device_;
  bool asked_;
  std::string_view function_;
  bool all_on_host_ = true;
  const backend::Backend* last_ = nullptr;
};

}  // namespace wgx::shader
