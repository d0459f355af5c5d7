// The workloads that are one layer of a network.
#include <algorithm>

#include "inputs.hpp"

namespace bench {
namespace {

// Of (images, channels, height, width, filters, kernel height, kernel width, groups), with "same" padding.
template <wgx::DType dtype>
Job conv(const Shape& sizes) {
  const std::int64_t height = sizes[2];
  const std::int64_t width = sizes[3];
  const std::int64_t filters = sizes[4];
  const std::int64_t groups = sizes[7];
  const Shape kernel{filters, sizes[1] / groups, sizes[5], sizes[6]};
  const std::int64_t depth = kernel[1] * kernel[2] * kernel[3];
  const Tensor x = input({sizes[0], sizes[1], height, width}, Form::dense, 1, dtype);
  const Tensor w = input(kernel, Form::dense, 2, dtype);
  const auto work = [=] {
    if (height > 1) return wgx::conv2d(x, w, {.padding = "same", .groups = groups});
    return wgx::conv1d(wgx::squeeze(x, 2), wgx::squeeze(w, 2), {.padding = "same", .groups = groups});
  };
  const auto check = [=] {
    const Floats samples = x.to_vector<float>();
    const Floats weights = w.to_vector<float>();
    return agrees(work(), dtype == wgx::float16 ? 0.05 : 1e-3, [&](std::int64_t i) {
      const std::int64_t plane = i / (height * width);
      double total = 0;
      for (std::int64_t k = 0; k < depth; ++k) {
        const std::int64_t channel = plane / (filters / groups) * kernel[1] + k / (kernel[2] * kernel[3]);
        const std::int64_t row = i / width % height + k / kernel[3] % kernel[2] - kernel[2] / 2;
        const std::int64_t column = i % width + k % kernel[3] - kernel[3] / 2;
        if (row < 0 || row >= height || column < 0 || column >= width) continue;
        total += double{weights[plane % filters * depth + k]} * samples[(channel * height + row) * width + column];
      }
      return total;
    });
  };
  const auto outputs = static_cast<double>(sizes[0] * filters * height * width);
  return {[=] { wgx::compute(work()); }, check, 4 * (outputs + static_cast<double>(x.size())),
          groups > 1 ? 0 : 2 * outputs * static_cast<double>(depth)};
}

Job softmax(const Shape& shape) {
  const Tensor x = input(shape);
  const auto check = [=] {
    const Floats values = x.to_vector<float>();
    return agrees(wgx::softmax(x), 1e-5 / static_cast<double>(shape[1]), [&](std::int64_t i) {
      double total = 0;
      for (std::int64_t j = 0; j < shape[1]; ++j) total += std::exp(double{values[i - i % shape[1] + j]});
      return std::exp(double{values[i]}) / total;
    });
  };
  return {[=] { wgx::softmax(x); }, check, 8.0 * static_cast<double>(x.size())};
}

}  // namespace

void add_layers(std::vector<Workload>& list, const wgx::DeviceInfo& device) {
  const bool software = device.kind == "software";
  const bool cpu = device.kind == "cpu";
  const auto add = [&](const char* row, const char* variant, auto make, Shape shape) {
    const bool is_rows = shape.size() == 2;
    // Each of these is a new kernel, which a software adapter is slow to compile.
    if ((software && *variant != 0) || (cpu && std::string_view(row).ends_with("_f16"))) return;
    if (software || (cpu && is_rows)) shape[0] = std::max<std::int64_t>(1, shape[0] / (software ? 64 : 4));
    if (software && !is_rows) shape[3] /= 4;
    list.push_back({row, variant, shape, software || cpu ? 1 : 20, [=] { return make(shape); }});
  };
  add("conv2d", "", conv<wgx::float32>, {32, 64, 56, 56, 64, 3, 3, 1});
  add("conv2d", "odd", conv<wgx::float32>, {31, 63, 55, 57, 61, 3, 3, 1});
  add("conv2d", "wide", conv<wgx::float32>, {32, 128, 28, 28, 128, 3, 3, 1});
  add("conv2d", "uneven", conv<wgx::float32>, {16, 48, 80, 80, 96, 3, 3, 1});
  add("conv2d", "1x1", conv<wgx::float32>, {32, 256, 56, 56, 128, 1, 1, 1});
  add("conv2d", "5x5", conv<wgx::float32>, {32, 32, 56, 56, 64, 5, 5, 1});
  add("conv1d", "", conv<wgx::float32>, {16, 256, 1, 4096, 256, 1, 3, 1});
  add("conv1d", "odd", conv<wgx::float32>, {15, 251, 1, 4099, 249, 1, 3, 1});
  add("conv1d", "7_taps", conv<wgx::float32>, {16, 128, 1, 8192, 128, 1, 7, 1});
  add("conv1d", "long_filter", conv<wgx::float32>, {4, 1, 1, cpu ? 1 << 17 : 1 << 20, 1, 1, 1025, 1});
  add("depthwise", "", conv<wgx::float32>, {32, 144, 56, 56, 144, 3, 3, 144});
  add("depthwise", "odd", conv<wgx::float32>, {31, 143, 55, 57, 143, 3, 3, 143});
  add("depthwise", "small", conv<wgx::float32>, {32, 576, 28, 28, 576, 3, 3, 576});
  add("depthwise", "picture", conv<wgx::float32>, {2, 3, 1080, 1920, 3, 3, 3, 3});
  add("conv2d_f16", "", conv<wgx::float16>, {32, 64, 56, 56, 64, 3, 3, 1});
  add("conv2d_f16", "odd", conv<wgx::float16>, {31, 63, 55, 57, 61, 3, 3, 1});
  add("conv2d_f16", "wide", conv<wgx::float16>, {32, 128, 28, 28, 128, 3, 3, 1});
  add("conv2d_f16", "uneven", conv<wgx::float16>, {16, 48, 80, 80, 96, 3, 3, 1});
  add("conv2d_f16", "1x1", conv<wgx::float16>, {32, 256, 56, 56, 128, 1, 1, 1});
  add("conv2d_f16", "5x5", conv<wgx::float16>, {32, 32, 56, 56, 64, 5, 5, 1});
  add("softmax", "", softmax, {65536, 1024});
  add("softmax", "odd", softmax, {65537, 1023});
  add("softmax", "short", softmax, {524288, 128});
  add("softmax", "long", softmax, {16384, 4096});
}

}  // namespace bench
