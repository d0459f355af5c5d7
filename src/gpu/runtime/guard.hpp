// For tests: finds the indices in our own kernels that would only be right by the compiler's clamps, which they run
// without. WGX_DEBUG_KERNELS=guarded turns it on.
//
// - Kernels are compiled with every check.
// - New memory is full of guard values, and so is a margin after each buffer. A load from outside an input, on either
//   side, is led to that margin, so a result that uses it is wrong.
// - A store outside a buffer, and any index outside a workgroup's or a thread's array, is noted, and check() raises.
#pragma once

#include "gpu/runtime/transfers.hpp"

namespace wgx::webgpu {

// The caller holds the device's mutex, except for check().
class Guard {
 public:
  static constexpr std::uint64_t margin = 16;
  static bool is_wanted();

  explicit Guard(Context& context);

  // The kernel, with one more buffer at `binding`.
  std::string instrument(const std::string& source, const std::string& name, std::size_t binding);
  // The bindings of such a kernel. `written` has a bit for each.
  [[nodiscard]] std::vector<Binding> bindings(std::span<const Binding> given, std::uint32_t written) const;
  // The buffer has room for the margin.
  void fill(const Buffer& buffer, Stream& stream) const;
  // Waits for the device.
  void check(Transfers& transfers);

 private:
  Context& context_;
  BufferHandle values_;
  OwnBuffer report_;
  std::mutex mutex_;
  std::vector<std::string> sites_;  // The report holds 1 more than the number of one of these, or 0.
};

}  // namespace wgx::webgpu
