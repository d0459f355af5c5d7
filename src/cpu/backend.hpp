// The native back end. Its kernels run at once, on the calling thread and the shared pool.
#pragma once

#include <atomic>
#include <chrono>

#include "backend/backend.hpp"
#include "backend/profile.hpp"
#include "core/pool.hpp"
#include "platform/machine.hpp"

namespace wgx::cpu {

using backend::Expression;
using backend::Operand;

DeviceInfo describe(const DeviceOptions& options);

// Where an operand's storage starts. A whole vector can be read from any of its elements.
std::byte* memory_of(const backend::Storage& storage);

class Backend final : public backend::Backend {
 public:
  using Block = platform::Memory;

  explicit Backend(const DeviceOptions& options);
  ~Backend() override { pool_->close(); }

  std::shared_ptr<backend::Storage> allocate(std::uint64_t bytes) override;
  void map(const Expression& expression, const Operand& out) override;
  void reduce(backend::Reduction reduction, const Expression& input, backend::AxisSet axes,
              const backend::Storage& out) override;
  void matmul(const backend::Matrices& matrices, const Expression& tail, const Operand& out) override;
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
  std::unique_ptr<backend::Report> new_report() override;

  void upload(const backend::Storage& storage, std::span<const std::byte> bytes) override;
  void download(const backend::Storage& storage, std::uint64_t offset, std::span<std::byte> bytes) override;
  void synchronize() override { require_open(); }
  void throttle() override {}
  void close() override;
  void start_profile() override;
  Profile stop_profile() override;
  void reset_counters() override;
  [[nodiscard]] Counters counters() override;
  [[nodiscard]] DeviceStatus status() const override { return closed_ ? DeviceStatus::closed : DeviceStatus::open; }
  void require_open() const override;
  [[nodiscard]] std::size_t max_operands(std::size_t /*others*/) const override { return most_operands; }
  [[nodiscard]] std::uint64_t max_buffer_bytes() const override { return max_buffer_bytes_; }

  static constexpr std::size_t most_operands = 16;

  using Arrays = std::initializer_list<const backend::Storage*>;

  // Runs a kernel, counts it, and times it for a profile. `others` is what it uses beside the expression's operands.
  template <class Kernel>
  void launch(std::string_view name, const Expression& expression, Arrays others, Kernel kernel) {
    ++dispatches_;
    if (!recorder_) return kernel();
    const auto start = std::chrono::steady_clock::now();
    kernel();
    record(*recorder_, name, expression, others, start);
  }

 private:
  static void record(backend::Recorder& recorder, std::string_view name, const Expression& expression, Arrays others,
                     std::chrono::steady_clock::time_point start);

  std::uint64_t max_buffer_bytes_;
  std::shared_ptr<Pool<Block>> pool_;
  std::optional<backend::Recorder> recorder_;
  std::atomic<bool> closed_{false};
  std::uint64_t dispatches_ = 0;
  std::atomic<std::uint64_t> uploaded_{0};
  std::atomic<std::uint64_t> downloaded_{0};
};

}  // namespace wgx::cpu
