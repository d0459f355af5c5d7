// What surrounds each call of a kernel or an operation: the device's journal, and the fallback to the CPU.
#pragma once

#include <chrono>

#include "wgx/device.hpp"
#include "wgx/error.hpp"

namespace wgx::shader {

// One call in a device's journal. It is timed while this lives.
class Call {
 public:
  Call(const Device& device, std::string_view name) : device_(device), name_(name) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // Gives work(device), or if that fails, what recover() gives.
  template <class Work>
  auto attempt(bool can_use_cpu, Work work) {
    try {
      return work(device_);
    } catch (const std::exception&) {
      return recover(can_use_cpu, work);
    }
  }

  // In a handler: gives work(cpu) if the device was at fault and its policy allows. Else it notes the error and raises
  // it.
  template <class Work>
  auto recover(bool can_use_cpu, Work work) {
    const Device cpu = fall_back(can_use_cpu);
    try {
      return work(cpu);
    } catch (const std::exception&) {
      rethrow();
    }
  }

  // In a handler: notes the error and raises it.
  [[noreturn]] void rethrow();

 private:
  Device fall_back(bool can_use_cpu);

  Device device_;
  std::string name_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace wgx::shader
