// Users' own kernels, and batches. Each is judged beside another row, not beside a peer.
#include "inputs.hpp"

namespace bench {
namespace {

constexpr const char* doubling = R"(
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> k: f32;
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) { y[id.x] = x[id.x] * k; })";

Job kernel(const Shape& shape, const char* bounds = "raise") {
  const wgx::Kernel kernel(doubling, {.bounds = bounds});
  const Tensor x = input(shape);
  const auto y = std::make_shared<Tensor>();
  const auto call = [=] { kernel({{"x", x}, {"y", *y}, {"k", 2}}); };
  const auto check = [=] {
    call();
    const Floats values = x.to_vector<float>();
    return agrees(*y, 0, [&](std::int64_t i) { return 2 * values[i]; });
  };
  return {call, check, 8.0 * static_cast<double>(x.size())};
}

// Both ways go from vectors to tensors on the CPU, and keep every result.
Job many(const Shape& shape, bool batched) {
  const auto data = std::make_shared<std::vector<Floats>>();
  for (std::int64_t i = 0; i < shape[0]; ++i) data->push_back(input(shape[1], Form::dense, i).to_vector<float>());
  const auto call = [=] {
    std::vector<wgx::Inputs> items;
    for (const Floats& values : *data) items.push_back({{"data", values}, {"scale", 2}, {"offset", 0}});
    std::vector<Tensor> results;
    if (batched) {
      for (const wgx::Outcome& outcome : wgx::run_batch("scaleOffset", items)) results.push_back(outcome.results());
    } else {
      for (const wgx::Inputs& item : items) results.push_back(wgx::to_device(wgx::run("scaleOffset", item), "cpu"));
    }
    return results;
  };
  const auto check = [=] {
    return std::ranges::equal(call(), *data, [](const Tensor& result, const Floats& values) {
      return agrees(result, 0, [&](std::int64_t i) { return 2 * values[i]; });
    });
  };
  return {call, check, 8.0 * static_cast<double>(shape[0] * shape[1])};
}

}  // namespace

void add_calls(std::vector<Workload>& list, const wgx::DeviceInfo& device) {
  if (device.backend == "cpu") return;
  list.push_back({"kernel", "", 1024, 1000, [] { return kernel(1024); }});
  const Shape large = device.kind == "software" ? 1 << 12 : 1 << 26;
  list.push_back({"kernel_checked", "", large, 20, [=] { return kernel(large); }});
  list.push_back({"kernel_clamped", "", large, 20, [=] { return kernel(large, "clamp"); }});
  const Shape shape{64, device.kind == "software" ? 1 << 12 : 1 << 22};
  list.push_back({"run_batch", "", shape, 1, [=] { return many(shape, true); }});
  list.push_back({"run_loop", "", shape, 1, [=] { return many(shape, false); }});
}

}  // namespace bench
