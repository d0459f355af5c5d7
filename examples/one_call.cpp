// Your own kernel, on your own vector, in one call.
#include <iostream>
#include <wgx/wgx.hpp>

int main() {
  std::vector<float> data{1, 2, 3, 4};
  wgx::run_kernel(R"(
    @group(0) @binding(0) var<storage, read_write> data: array<f32>;
    @group(0) @binding(1) var<uniform> k: f32;

    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= k; })",
                  {{"data", data}, {"k", 10}});
  for (const float value : data) std::cout << value << '\n';
}
