// The native back end. Its kernels run at once, on the calling thread and the shared pool.
#pragma once

#include "backend/backend.hpp"
#include "cpu/runtime.hpp"

namespace wgx::cpu {

using backend::Work;

class Backend final : public backend::Backend {
 public:
  static constexpr std::size_t most_operands = 16;

  explicit Backend(const DeviceOptions& options) : backend::Backend(std::make_unique<Runtime>(options)) {}

  [[nodiscard]] Runtime& runtime() const { return static_cast<Runtime&>(backend::Backend::runtime()); }

  using backend::Backend::map;
  using backend::Backend::run;
  void map(const Expression& expression, std::span<const Operand> outputs) override;
#define WGX_RUN(Routine) void run(const ir::Routine&, const Work&) override;
  WGX_ROUTINES(WGX_RUN)
#undef WGX_RUN
  [[nodiscard]] bool supports(const ir::Normalize& how, const Work& work) const override;
  [[nodiscard]] bool supports(const ir::Attention& how, const Work& work) const override;
  backend::Tally count_selected(const Expression& masked) override;
  void select(const Expression& masked, const backend::Tally& tally, std::span<const std::uint32_t> totals,
              const Operand& out) override;

  [[nodiscard]] std::size_t max_operands(std::size_t /*others*/) const override { return most_operands; }
};

}  // namespace wgx::cpu
