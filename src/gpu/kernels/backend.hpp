// The WebGPU back end: the runtime, and a kernel for each family of routines.
#pragma once

#include "gpu/kernels/policy.hpp"
#include "gpu/runtime/runtime.hpp"

namespace wgx::gpu {

using backend::Expression;
using backend::Matrices;
using backend::Operand;

class Backend final : public webgpu::Runtime {
 public:
  Backend(const webgpu::Adapter& adapter, const DeviceOptions& options)
      : Runtime(adapter, options), policy(adapter.is_software() ? Policy::for_software() : Policy()) {}

  static Backend& of(backend::Backend& backend) { return static_cast<Backend&>(backend); }

  void map(const Expression& expression, const Operand& out) override;
  Readback map_to_host(const Expression& expression, DType dtype) override;
  void reduce(backend::Reduction reduction, const Expression& input, backend::AxisSet axes,
              const backend::Storage& out) override;
  void matmul(const Matrices& matrices, const Expression& tail, const Operand& out) override;
  void convolve(const backend::Convolution& given, const Expression& tail, const Operand& out) override;
  bool normalize(const backend::Normalization& how, const Expression& input, const Operand& out) override;
  void scan(const backend::Scan& scan, const Expression& input, const Operand& out) override;
  void count(const backend::Bins& bins, const Expression& input, const backend::Storage& out) override;
  backend::Tally count_selected(const Expression& masked) override;
  void select(const Expression& masked, const backend::Tally& tally, std::span<const std::uint32_t> totals,
              const Operand& out) override;
  void gather(const backend::Lookup& lookup, const Expression& indices, const Operand& out) override;
  void scatter_add(const backend::Storage& indices, const Expression& values, const Operand& out) override;
  void sort(const backend::Order& order, const Expression& input, const backend::Storage& values,
            const backend::Storage* indices) override;

  // The running sum of the counts that another routine has made. There are few, so its tiles are small.
  void scan_counts(const backend::Storage& counts, const backend::Storage& out, std::int64_t count, bool exclusive);

  [[nodiscard]] std::size_t max_operands(std::size_t others) const override {
    return std::min<std::size_t>(16, limits().max_storage_buffers - others);
  }

  Policy policy;

  // Where the workgroups of a scan publish their totals. It is made on first use.
  struct ScanStates {
    std::unique_ptr<webgpu::Buffer> buffer;
    std::uint16_t stamp = 0;  // The last that was used.
  } scan_states;

 private:
  void scan_rows(const backend::Scan& scan, const Expression& input, const Operand& out, int most_quads);
  // Sums the last axis of `terms` and runs a tail on the sums, which are words. Gives false, with nothing done, if the
  // tail cannot take their shape.
  bool sum_with_tail(const Expression& terms, const Expression& tail, const backend::Storage& out);
  void scan_columns(const backend::Scan& scan, const Expression& input, const Operand& out);
};

}  // namespace wgx::gpu
