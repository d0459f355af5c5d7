// The memory and the counters of the native back end.
#pragma once

#include <atomic>
#include <chrono>

#include "backend/profile.hpp"
#include "backend/runtime.hpp"
#include "core/pool.hpp"
#include "platform/machine.hpp"

namespace wgx::cpu {

using backend::Expression;
using backend::Operand;

DeviceInfo describe(const DeviceOptions& options);

// Where an operand's storage starts. A whole vector can be read from any of its elements.
std::byte* memory_of(const backend::Storage& storage);

class Runtime final : public backend::Runtime {
 public:
  using Block = platform::Memory;

  explicit Runtime(const DeviceOptions& options);
  ~Runtime() override { pool_->close(); }

  std::shared_ptr<backend::Storage> allocate(std::uint64_t bytes) override;
  void fill_with_zeros(const backend::Storage& storage) override;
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
  [[nodiscard]] std::uint64_t max_buffer_bytes() const override { return max_buffer_bytes_; }

  [[nodiscard]] std::byte* host_memory(const backend::Storage& storage) const override { return memory_of(storage); }

  struct Arrays : std::span<const backend::Storage* const> {
    using span::span;
    Arrays(std::initializer_list<const backend::Storage*> list) : span(list.begin(), list.size()) {}
  };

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
