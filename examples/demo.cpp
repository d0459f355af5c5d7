// Draws a Julia set, smoothly shaded and with four samples to a pixel, and says how long the device took.
#include <chrono>
#include <iostream>
#include <wgx/wgx.hpp>

namespace {

using wgx::newaxis;
using wgx::Tensor;

constexpr int width = 1280;
constexpr int height = 720;
constexpr int iterations = 300;

Tensor picture() {
  Tensor x = wgx::linspace(-1.6, 1.6, 2 * std::int64_t{width});
  Tensor y = wgx::linspace(0.9, -0.9, 2 * std::int64_t{height}).index({wgx::Slice{}, newaxis});
  Tensor steps = wgx::zeros({2 * height, 2 * width});
  for (int i = 1; i <= iterations; ++i) {
    // z = z^2 + c. A point that has escaped stays where it is.
    const Tensor inside = x * x + y * y < 256;
    const Tensor next_x = where(inside, x * x - y * y - 0.7269, x);
    y = where(inside, 2 * x * y + 0.1889, y);
    x = next_x;
    steps = steps + inside;
    if (i % 3 == 0) wgx::compute(x, y, steps);
  }
  // How far a point overshot makes the count continuous.
  const Tensor smooth = steps - log2(maximum(log2(x * x + y * y) / 8, 1));
  const Tensor depth = sqrt(relu(smooth) / iterations).index({wgx::ellipsis, newaxis});
  const Tensor colour = (0.5 - 0.5 * cos(9 * depth + wgx::asarray({-0.9, -0.3, 0.5}))) * smoothstep(0, 0.3, depth);
  const Tensor pixels = wgx::mean(wgx::reshape(colour, {height, 2, width, 2, 3}), {1, 3});
  return wgx::astype(round(pixels * 255), wgx::uint8);
}

double seconds_to_draw(Tensor& result) {
  const auto start = std::chrono::steady_clock::now();
  result = picture();
  wgx::compute(result);
  wgx::synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const char* path = argc > 1 ? argv[1] : "demo.png";
    Tensor result;
    const double first = seconds_to_draw(result);
    const double again = seconds_to_draw(result);
    wgx::save(path, result);
    const wgx::DeviceInfo device = wgx::default_device().info();
    std::cout.precision(3);
    std::cout << "Wrote " << path << ": " << iterations << " iterations of " << 4 * width * height << " points.\n"
              << "Device: " << device.name << " (" << device.id << ")\n"
              << "Time: " << again << " s (" << first << " s the first time, with start-up)\n";
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
