// What a device implements. Arguments have been checked, and nothing here is given an empty array.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "backend/matrices.hpp"
#include "wgx/device_info.hpp"

namespace wgx::backend {

// One opening of a device.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  // Kernels and allocate() only queue work. The caller holds `mutex`.

  // The contents are undefined.
  virtual std::shared_ptr<Storage> allocate(std::uint64_t bytes) = 0;
  // Writes each element of `out`. An operand may share its storage only if it has its dtype and layout too.
  virtual void map(const Expression& expression, const Operand& out) = 0;
  // `out` is dense over the kept axes, in the input's lane, or int32 for a position.
  virtual void reduce(Reduction reduction, const Expression& input, AxisSet axes, const Storage& out) = 0;
  // out = tail(a @ b). `tail` and `out`, which is dense, have any one shape with the product's number of elements.
  virtual void matmul(const Matrices& matrices, const Expression& tail, const Operand& out) = 0;

  // Waits for a result and copies it out. It is called once, without `mutex`.
  using Readback = std::function<void(std::span<std::byte>)>;
  // As map(), for a result that only the host wants. Empty, with nothing done, where map() and download() are as fast.
  virtual Readback map_to_host(const Expression& /*expression*/, DType /*dtype*/) { return {}; }

  // These may wait for the device. The caller does not hold `mutex`.

  // Fills new storage.
  virtual void upload(const Storage& storage, std::span<const std::byte> bytes) = 0;
  virtual void download(const Storage& storage, std::uint64_t offset, std::span<std::byte> bytes) = 0;
  virtual void synchronize() = 0;
  // Waits if too much is queued, so that a loop that never reads cannot queue without bound.
  virtual void throttle() = 0;
  virtual void close() = 0;
  virtual void start_profile() = 0;
  virtual std::vector<KernelProfile> stop_profile() = 0;
  virtual void reset_counters() = 0;
  [[nodiscard]] virtual Counters counters() = 0;

  [[nodiscard]] virtual DeviceStatus status() const = 0;
  // Raises DeviceLostError unless it is open.
  virtual void require_open() const = 0;
  // The most operands of one Expression. A product counts twice.
  [[nodiscard]] virtual std::size_t max_operands() const = 0;
  [[nodiscard]] virtual std::uint64_t max_buffer_bytes() const = 0;

  // Guards the device's kernels and its pending tensors.
  std::mutex mutex;
  // The Device that opened it, which its tensors keep alive.
  std::weak_ptr<void> owner;
};

// Runs a matmul's tail as a kernel of its own. multiply(storage) writes the dense product.
template <class Multiply>
void multiply_then_map(Backend& backend, DType dtype, const Expression& tail, const Operand& out, Multiply multiply) {
  const bool in_place = out.dtype == dtype;
  const auto scratch = in_place ? nullptr : backend.allocate(out.layout.count() * itemsize(dtype));
  const Storage& product = in_place ? *out.storage : *scratch;
  multiply(product);
  if (!in_place || !tail.is_plain()) backend.map(tail.reading_product_from(product), out);
}

}  // namespace wgx::backend
