#include "shader/attempt.hpp"

#include "core/fail.hpp"
#include "device/device_state.hpp"

namespace wgx::shader {
namespace {

template <class... Kinds>
bool is_any(const std::exception& error) {
  return (... || (dynamic_cast<const Kinds*>(&error) != nullptr));
}

}  // namespace

Call::~Call() {
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
  try {
    state_of(device_).journal.add_call(name_, time.count());
  } catch (const std::bad_alloc&) {
    return;  // The call itself is not harmed.
  }
}

void Call::rethrow() {
  try {
    throw;
  } catch (const std::exception& error) {
    state_of(device_).journal.add_failure(name_, error.what(), false);
    throw;
  }
}

Device Call::fall_back(bool can_use_cpu) {
  detail::DeviceState& state = state_of(device_);
  try {
    throw;
  } catch (const std::exception& error) {
    const bool device_failed = is_any<NoDeviceError, DeviceLostError, OutOfMemoryError, TooLargeError>(error);
    if (!device_failed || !can_use_cpu || state.options.fallback == Fallback::never ||
        (is_cpu(device_) && !stands_in_for_gpu(device_)))
      rethrow();
    state.journal.add_failure(name_, error.what(), true);
    log_message(LogLevel::warning, text("{} runs on the CPU, because: {}", name_, error.what()));
  }
  return is_cpu(device_) ? detail::Access::device(detail::Access::state(device_), false) : Device("cpu");
}

}  // namespace wgx::shader
