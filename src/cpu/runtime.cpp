#include "cpu/runtime.hpp"

#include <cstring>

#include "core/copy.hpp"
#include "core/parallel.hpp"
#include "cpu/simd.hpp"

namespace wgx::cpu {
namespace {

using Block = Runtime::Block;

class Memory : public backend::Storage {
 public:
  Memory(std::uint64_t bytes, std::byte* start) : Storage(bytes), start(start) {}

  std::byte* const start;
};

class Buffer final : public Memory {
 public:
  Buffer(std::shared_ptr<Pool<Block>> pool, std::uint64_t bytes, Block block)
      : Memory(bytes, block.get()), pool_(std::move(pool)), block_(std::move(block)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() override { pool_->give(bytes(), std::move(block_)); }

 private:
  std::shared_ptr<Pool<Block>> pool_;
  Block block_;
};

// Kernels have run by the time that it is sent.
class Report final : public backend::Report, public Memory {
 public:
  Report() : Memory(backend::Report::bytes, reinterpret_cast<std::byte*>(&words_)) {}

  [[nodiscard]] const Storage& storage() const override { return *this; }
  void send(std::size_t /*count*/) override {}
  [[nodiscard]] bool has_arrived() const override { return true; }
  std::span<const Slot> words() override { return words_; }

 private:
  std::array<Slot, slots> words_{};
};

Block new_block(std::uint64_t bytes) {
  constexpr std::size_t vector_bytes = max_lanes * sizeof(Word);
  Block block = platform::allocate_aligned(bytes + max_lanes * sizeof(LongWord), vector_bytes);
  if (!block) fail<OutOfMemoryError>("allocate", "the host has no room for {} bytes", bytes);
  return block;
}

std::uint64_t buffer_limit(const DeviceOptions& options) {
  constexpr std::uint64_t largest_tensor = itemsize(complex128) * (max_elements + 1);
  return std::min({options.max_buffer_bytes.value_or(largest_tensor), largest_tensor, most_host_bytes});
}

}  // namespace

DeviceInfo describe(const DeviceOptions& options) {
  return {.id = "cpu",
          .name = platform::processor_name(),
          .backend = "cpu",
          .kind = "cpu",
          .api = simd().name,
          .driver = text("{} thread{}", thread_count(), thread_count() == 1 ? "" : "s"),
          .limits = {.max_buffer_bytes = buffer_limit(options)}};
}

std::byte* memory_of(const backend::Storage& storage) { return static_cast<const Memory&>(storage).start; }

Runtime::Runtime(const DeviceOptions& options)
    : max_buffer_bytes_(buffer_limit(options)),
      pool_(std::make_shared<Pool<Block>>(max_buffer_bytes_, options.max_pool_bytes.value_or(std::uint64_t{1} << 30),
                                          options.max_memory_bytes)) {}

std::shared_ptr<backend::Storage> Runtime::allocate(std::uint64_t bytes) {
  return std::make_shared<Buffer>(pool_, bytes, pool_->take(bytes, new_block, [] {}));
}

void Runtime::fill_with_zeros(const backend::Storage& storage) { std::memset(memory_of(storage), 0, storage.bytes()); }

std::unique_ptr<backend::Report> Runtime::new_report() { return std::make_unique<Report>(); }

void Runtime::upload(const backend::Storage& storage, std::span<const std::byte> bytes) {
  parallel_copy(memory_of(storage), bytes.data(), bytes.size());
  uploaded_ += bytes.size();
}

void Runtime::download(const backend::Storage& storage, std::uint64_t offset, std::span<std::byte> bytes) {
  parallel_copy(bytes.data(), memory_of(storage) + offset, bytes.size());
  downloaded_ += bytes.size();
}

void Runtime::close() {
  closed_ = true;
  pool_->close();
}

void Runtime::require_open() const {
  if (closed_) fail<DeviceLostError>("device", "the tensor's device was closed (cpu)");
}

void Runtime::record(backend::Recorder& recorder, std::string_view name, const Expression& expression, Arrays others,
                     std::chrono::steady_clock::time_point start) {
  using Seconds = std::chrono::duration<double>;
  const Seconds time = std::chrono::steady_clock::now() - start;
  std::uint64_t bytes = 0;
  for (const backend::Storage* storage : others) bytes += storage != nullptr ? storage->bytes() : 0;
  for (const Operand& operand : expression.operands) {
    if (operand.storage != nullptr)
      bytes += std::min<std::uint64_t>(operand.storage->bytes(), operand.layout.count() * itemsize(operand.dtype));
  }
  recorder.time(recorder.add(expression.program.title(name), expression.program.listing(), bytes),
                Seconds(start.time_since_epoch()).count(), time.count());
}

void Runtime::start_profile() {
  const std::scoped_lock lock(mutex);
  if (!recorder_) recorder_.emplace();
}

Profile Runtime::stop_profile() {
  const std::scoped_lock lock(mutex);
  return std::exchange(recorder_, std::nullopt).value_or(backend::Recorder()).finish();
}

void Runtime::reset_counters() {
  const std::scoped_lock lock(mutex);
  dispatches_ = uploaded_ = downloaded_ = 0;
  pool_->reset_peak();
}

Counters Runtime::counters() {
  const std::scoped_lock lock(mutex);
  Counters counters{.dispatches = dispatches_, .bytes_uploaded = uploaded_, .bytes_downloaded = downloaded_};
  pool_->report(counters);
  return counters;
}

}  // namespace wgx::cpu
