// What a device implements. Arguments have been checked, and nothing here is given an empty array.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "backend/convolution.hpp"
#include "backend/matrices.hpp"
#include "backend/routines.hpp"
#include "wgx/device_info.hpp"
#include "wgx/profile.hpp"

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

  // The same for a convolution.
  virtual void convolve(const Convolution& conv, const Expression& tail, const Operand& out) = 0;
  // The input is float32, and `out` dense. Gives false, with nothing done, for rows that one kernel cannot take.
  virtual bool normalize(const Normalization& how, const Expression& input, const Operand& out) = 0;
  // `out` is dense, with the input's shape and lane.
  virtual void scan(const Scan& scan, const Expression& input, const Operand& out) = 0;
  // Writes an int32 for each bin. Values that lie in none are left out.
  virtual void count(const Bins& bins, const Expression& input, const Storage& out) = 0;
  // The last op of `masked` is Op::paired, of a mask and values. The second takes the first's tally, with its totals,
  // which end above 0. It writes the selected elements to `out`, which is dense.
  virtual Tally count_selected(const Expression& masked) = 0;
  virtual void select(const Expression& masked, const Tally& tally, std::span<const std::uint32_t> totals,
                      const Operand& out) = 0;
  // `indices` and `out`, which is dense, have one shape.
  virtual void gather(const Lookup& lookup, const Expression& indices, const Operand& out) = 0;
  // out[a, indices[j], b] += values[a, j, b]. The indices are dense and in range, and `out` is dense in the values'
  // lane.
  virtual void scatter_add(const Storage& indices, const Expression& values, const Operand& out) = 0;
  // Writes dense values in the input's lane and, unless that is null, each one's int32 index in its row.
  virtual void sort(const Order& order, const Expression& input, const Storage& values, const Storage* indices) = 0;
  virtual std::unique_ptr<Report> new_report() = 0;

  // Waits for a result and copies it out. It is called once, without `mutex`.
  using Readback = std::function<void(std::span<std::byte>)>;
  // As map(), for a result that only the host wants. Empty, with nothing done, where map() and download() are as fast.
  virtual Readback map_to_host(const Expression& /*expression*/, DType /*dtype*/) { return {}; }

  // These may wait for the device. The caller does not hold `mutex`.

  // Fills new storage.
  virtual void upload(const Storage& storage, std::span<const std::byte> bytes) = 0;
  virtual void download(const Storage& storage, std::uint64_t offset, std::span<std::byte> bytes) = 0;
  // As download(), in two halves, so that the caller can queue other work meanwhile. The storage must stay as it is.
  virtual Readback start_download(const Storage& storage, std::uint64_t offset, std::uint64_t /*bytes*/) {
    return [this, &storage, offset](std::span<std::byte> out) { download(storage, offset, out); };
  }
  virtual void synchronize() = 0;
  // Waits if too much is queued, so that a loop that never reads cannot queue without bound.
  virtual void throttle() = 0;
  // Called without the mutex, by one who is about to submit and then wait.
  virtual void await_turn() {}
  virtual void close() = 0;
  virtual void start_profile() = 0;
  virtual Profile stop_profile() = 0;
  virtual void reset_counters() = 0;
  [[nodiscard]] virtual Counters counters() = 0;

  [[nodiscard]] virtual DeviceStatus status() const = 0;
  // Raises DeviceLostError unless it is open.
  virtual void require_open() const = 0;
  // The most operands of one Expression, for a kernel that has `others` buffers of its own. A product counts twice.
  [[nodiscard]] virtual std::size_t max_operands(std::size_t others) const = 0;
  [[nodiscard]] virtual std::uint64_t max_buffer_bytes() const = 0;

  // Guards the device's kernels and its pending tensors.
  std::mutex mutex;
  // The Device that opened it, which its tensors keep alive.
  std::weak_ptr<void> owner;
  // Where the next ticket comes from.
  std::shared_ptr<TicketPage> ticket_page;
};

// `storage` gets what keeps the copy.
inline Operand dense_copy(Backend& backend, const Operand& operand, DType dtype, std::shared_ptr<Storage>& storage) {
  storage = backend.allocate(operand.layout.count() * itemsize(dtype));
  const Operand copy = Operand::dense(*storage, dtype, operand.layout.shape);
  backend.map(Expression::of(operand), copy);
  return copy;
}

// Runs a product's tail as a kernel of its own. multiply(storage) writes the dense product.
template <class Multiply>
void multiply_then_map(Backend& backend, DType dtype, const Expression& tail, const Operand& out, Multiply multiply) {
  const bool in_place = out.dtype == dtype;
  const auto scratch = in_place ? nullptr : backend.allocate(out.layout.count() * itemsize(dtype));
  const Storage& product = in_place ? *out.storage : *scratch;
  multiply(product);
  if (!in_place || !tail.is_plain()) backend.map(tail.reading_product_from(product), out);
}

}  // namespace wgx::backend
