// The WebGPU back end: the runtime, and a kernel for each family of routines.
#pragma once

#include "gpu/policy.hpp"
#include "webgpu/runtime.hpp"

namespace wgx::gpu {

using backend::Expression;
using backend::Matrices;
using backend::Operand;

class Backend final : public webgpu::Runtime {
 public:
  using Runtime::Runtime;

  void map(const Expression& expression, const Operand& out) override;
  Readback map_to_host(const Expression& expression, DType dtype) override;
  void reduce(backend::Reduction reduction, const Expression& input, backend::AxisSet axes,
              const backend::Storage& out) override;
  void matmul(const Matrices& matrices, const Expression& tail, const Operand& out) override;

  // One binding is the output, and one is spare for kernels that report bad indices.
  [[nodiscard]] std::size_t max_operands() const override {
    return std::min<std::size_t>(16, limits().max_storage_buffers - 2);
  }

  Policy policy;
};

}  // namespace wgx::gpu
