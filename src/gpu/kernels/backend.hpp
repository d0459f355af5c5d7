// The WebGPU back end: a runtime, and a kernel for each family of routines, which has a folder here.
#pragma once

#include "backend/backend.hpp"
#include "gpu/codegen/text.hpp"
#include "gpu/kernels/policy.hpp"
#include "gpu/kernels/probe/probe.hpp"
#include "gpu/runtime/runtime.hpp"

namespace wgx::gpu {

using backend::Expression;
using backend::Operand;
using backend::Work;

class Backend final : public backend::Backend {
 public:
  Backend(const webgpu::Adapter& adapter, const DeviceOptions& options)
      : backend::Backend(std::make_unique<webgpu::Runtime>(adapter, options)),
        policy(adapter.is_software() ? Policy::for_software() : Policy()),
        arithmetic(trusted_arithmetic(runtime(), adapter)) {}

  static Backend& of(backend::Backend& backend) { return static_cast<Backend&>(backend); }

  [[nodiscard]] webgpu::Runtime& runtime() const { return static_cast<webgpu::Runtime&>(backend::Backend::runtime()); }
  [[nodiscard]] const DeviceLimits& limits() const { return runtime().limits(); }

  [[nodiscard]] wgsl::Longs longs() const { return arithmetic.longs; }
  [[nodiscard]] const webgpu::MatrixUnits& matrix_units() const { return runtime().context().capabilities().matrices; }
  // Whether each sum or product in that lane is a hundred instructions, which kernels should not unroll.
  [[nodiscard]] bool is_emulated(Lane lane) const { return lane == Lane::f64 && longs() != wgsl::Longs::native; }

  using backend::Backend::map;
  void map(const Expression& expression, std::span<const Operand> outputs) override;
  backend::Readback map_to_host(const Expression& expression, DType dtype) override;
#define WGX_RUN(Routine) void run(const ir::Routine&, const Work&) override;
  WGX_ROUTINES(WGX_RUN)
#undef WGX_RUN
  void run(const backend::Reductions& reductions, const Work& work) override;
  std::unique_ptr<backend::Prepared> prepare(std::span<const backend::Storage* const> buffers,
                                             const std::function<void()>& launch) override;
  [[nodiscard]] bool supports(const ir::Normalize& how, const Work& work) const override;
  [[nodiscard]] bool supports(const ir::Attention& how, const Work& work) const override;
  backend::Tally count_selected(const Expression& masked) override;
  void select(const Expression& masked, const backend::Tally& tally, std::span<const std::uint32_t> totals,
              const Operand& out) override;

  [[nodiscard]] bool shares_work_of_outputs() const override { return true; }
  [[nodiscard]] bool unrolls_thin_products() const override { return true; }
  [[nodiscard]] std::size_t max_operands(std::size_t others) const override {
    return std::min<std::size_t>(16, limits().max_storage_buffers - others);
  }

  Policy policy;
  wgsl::Arithmetic arithmetic;

  // Where the workgroups of a scan publish their totals. It is made on first use.
  struct ScanStates {
    std::unique_ptr<webgpu::Buffer> buffer;
    std::uint16_t stamp = 0;  // The last that was used.
  } scan_states;
  // See ReducePolicy::meeting_words. It is zeros between dispatches.
  std::unique_ptr<webgpu::Buffer> meeting_place;
};

}  // namespace wgx::gpu
