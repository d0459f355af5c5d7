#include <webgpu.h>

#include <iostream>
#include <wgx/webgpu.hpp>
#include <wgx/wgx.hpp>

int main() {
  wgx::Tensor x = wgx::ones(64, {.device = wgx::Device(wgx::DeviceOptions{.device = "gpu", .runtime = "wgpu"})});
  std::cout << wgpuBufferGetSize(wgx::webgpu_buffer(x)) << '\n';
}
