// One dispatch of a kernel that is a .wgsl template round a Walk.
#pragma once

#include "gpu/backend.hpp"
#include "wgsl/text.hpp"
#include "wgsl/walk.hpp"

namespace wgx::gpu {

class Launch {
 public:
  // Binds the operands of `box`, which fit. `name` is for profiles. The arguments must outlive this.
  Launch(Backend& backend, std::string_view path, std::string_view name, backend::Box& box,
         const Expression& expression, wgsl::Walk::Options options);

  // A template variable. Each distinct set of them is compiled once.
  Launch& set(const char* name, std::int64_t value, int index = -1);
  // A run-time parameter.
  Launch& pass(const char* name, std::int64_t value, std::size_t first = 0xffff, std::size_t second = 0xffff) {
    parameters_.add(name, value, first, second);
    return *this;
  }
  // Gives its number.
  std::int64_t add_binding(const webgpu::Binding& binding);
  // For a kernel that declares binding 0 itself.
  void set_output(const webgpu::Binding& binding) { bindings_[0] = binding; }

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
  const Expression& expression_;
  std::vector<webgpu::Binding> bindings_;
  wgsl::Walk walk_;
  wgsl::Parameters parameters_;
  std::vector<Setting> settings_;
};

}  // namespace wgx::gpu
