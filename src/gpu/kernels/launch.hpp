// One dispatch of a kernel that is a .wgsl template, usually round a Walk.
#pragma once

#include "gpu/codegen/text.hpp"
#include "gpu/codegen/walk.hpp"
#include "gpu/kernels/backend.hpp"

namespace wgx::gpu {

class Launch {
 public:
  // `name` is for profiles. The arguments must outlive this.
  Launch(Backend& backend, std::string_view path, std::string_view name);
  // Binds the operands of `box`, which fit.
  Launch(Backend& backend, std::string_view path, std::string_view name, backend::Box& box,
         const Expression& expression, wgsl::Walk::Options options);

  // A template variable. Each distinct set of them is compiled once.
  Launch& set(const char* name, std::int64_t value, int index = -1);
  // The variables of value.wgsl, and of total.wgsl.
  Launch& set_value(Lane lane);
  Launch& set_total(ir::Reduction reduction, Lane lane);
  // A run-time parameter.
  Launch& pass(const char* name, std::int64_t value, std::size_t first = 0xffff, std::size_t second = 0xffff) {
    parameters_.add(name, value, first, second);
    return *this;
  }
  // As the two parameters `name0` and `name1`.
  Launch& pass_long(const char* name, std::uint64_t value) {
    return pass(name, value & UINT32_MAX, 0).pass(name, value >> 32U, 1);
  }
  // These give the binding's number. One buffer cannot be among both kinds.
  std::int64_t add_input(const webgpu::Binding& binding);
  std::int64_t add_output(const webgpu::Binding& binding);
  // For a kernel that declares binding 0 itself.
  Launch& set_output(const webgpu::Binding& binding);

  // Compiles it, if that has not been done.
  std::shared_ptr<const webgpu::Pipeline> pipeline();
  // `weight` is about how many bytes it moves.
  void run(std::int64_t workgroups, std::int64_t weight);

 private:
  struct Setting {
    const char* name;
    int index;
    std::int64_t value;
  };

  Backend& backend_;
  std::string_view path_;
  std::string_view name_;
  const Expression* expression_ = nullptr;
  std::vector<webgpu::Binding> bindings_;
  std::uint32_t written_ = 1;
  std::optional<wgsl::Walk> walk_;
  wgsl::Parameters parameters_;
  std::vector<Setting> settings_;
};

// The words of total.wgsl's Total.
constexpr int total_words(ir::Reduction reduction, Lane lane) {
  return words_in(lane) * (reduction == ir::Reduction::prod && is_float(lane) ? 2 : 1);
}

}  // namespace wgx::gpu
