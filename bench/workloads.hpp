// What `wgx bench` times. bench/compare.py has the same work for PyTorch and NumPy.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "wgx/wgx.hpp"

namespace bench {

// A workload with its inputs in place.
struct Job {
  // Queues the work once, allocation included.
  std::function<void()> call;
  // Does the work, and compares it with a reference in doubles.
  std::function<bool()> check;
  // The least that one call must move or compute.
  double bytes = 0;
  double flops = 0;
  // Where it runs, if not on the default device.
  std::optional<wgx::Device> device{};
};

struct Workload {
  std::string row;
  // Empty for the row itself, else what is different about this shape near it.
  std::string variant;
  wgx::Shape shape;
  // How many are queued before each wait.
  int calls;
  std::function<Job()> prepare;
};

// Sized for the kind of device.
std::vector<Workload> workloads(const wgx::DeviceInfo& device);

// The rows from cumsum to sort, for inputs of `side` by `side` elements.
void add_routines(std::vector<Workload>& list, std::int64_t side, bool gpu);

// The rows from conv2d to softmax, and the networks.
void add_layers(std::vector<Workload>& list, const wgx::DeviceInfo& device);
void add_networks(std::vector<Workload>& list, const wgx::DeviceInfo& device);

// The rows in float64.
void add_wide(std::vector<Workload>& list, std::int64_t side, const wgx::DeviceInfo& device);
// The rows in float16 that are not layers or networks. They need WebGPU.
void add_half(std::vector<Workload>& list, const wgx::DeviceInfo& device);
// These have no peer, and need WebGPU.
void add_calls(std::vector<Workload>& list, const wgx::DeviceInfo& device);
void add_video(std::vector<Workload>& list, const wgx::DeviceInfo& device);

}  // namespace bench
