// wgx bench
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "commands.hpp"
#include "json.hpp"
#include "workloads.hpp"

namespace cli {
namespace {

constexpr int samples = 9;
// A GPU lowers its clock while the host checks a result, and takes a while to raise it again.
constexpr double warm_up_seconds = 0.5;

// The median time of one call, out of several that are queued together and waited for.
double measure(const bench::Job& job, int calls, const wgx::Device& device) {
  const auto sample = [&] {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) job.call();
    job.device.value_or(device).synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  // Nobody compares a software adapter's times, and they are long.
  if (device.info().kind == "software") return sample() / calls;
  sample();  // The GPU idles while the first call compiles.
  for (double spent = 0; spent < warm_up_seconds;) spent += sample();
  std::vector<double> times(samples);
  for (double& time : times) time = sample() / calls;
  std::ranges::sort(times);
  return times[samples / 2];
}

// The most that one call holds at once: its result and its scratch.
std::uint64_t measure_memory(const bench::Job& job, const wgx::Device& usual) {
  const wgx::Device device = job.device.value_or(usual);
  device.reset_counters();
  const std::uint64_t before = device.counters().live_bytes;
  job.call();
  return device.counters().peak_bytes - before;
}

}  // namespace

void run_bench(const BenchArguments& arguments) {
  const wgx::Device device = wgx::default_device();
  const std::vector<bench::Workload> workloads = bench::workloads(device.info());
  for (const std::string& row : arguments.only) {
    if (std::ranges::count(workloads, row, &bench::Workload::row) == 0)
      throw UsageError("there is no workload '" + row + "'");
  }
  if (!arguments.json) std::cout << device.info().name << '\n';
  Json results = Json::array();
  for (const bench::Workload& workload : workloads) {
    const bool chosen = arguments.only.empty() || std::ranges::count(arguments.only, workload.row) > 0;
    if (!chosen || (!workload.variant.empty() && !arguments.with_near_shapes)) continue;
    const std::string id = workload.row + (workload.variant.empty() ? "" : "/") + workload.variant;
    const bench::Job job = workload.prepare();
    if (!job.check()) throw std::runtime_error("the result of " + id + " is wrong");
    const double seconds = measure(job, workload.calls, device);
    const std::uint64_t memory = measure_memory(job, device);
    results.push_back({{"id", id},
                       {"seconds", seconds},
                       {"shape", std::vector(workload.shape.begin(), workload.shape.end())},
                       {"calls", workload.calls},
                       {"bytes", job.bytes},
                       {"flops", job.flops},
                       {"peak_bytes", memory}});
    if (arguments.json) continue;
    const std::string rate = job.flops > 0 ? fmt::format("{:8.2f} TFLOP/s", job.flops / seconds / 1e12)
                                           : fmt::format("{:8.1f} GB/s", job.bytes / seconds / 1e9);
    std::cout << fmt::format("{:<22} {:<20} {:12.2f} us {}\n", id, to_string(workload.shape), seconds * 1e6, rate)
              << std::flush;
  }
  if (arguments.json)
    std::cout << to_text({{"device", device.info().name},
                          {"backend", device.info().backend},
                          {"runtime", device.info().runtime},
                          {"has_matrix_units", device.info().has_matrix_units},
                          {"has_native_float64", device.info().has_native_float64},
                          {"results", results}})
              << '\n';
}

}  // namespace cli
