// Heat spreading through a plate whose top edge is hot: a stencil written with slices.
// Each step is two kernels, a copy and the update, and memory stays constant however many steps there are.
#include <iostream>
#include <wgx/wgx.hpp>

int main() {
  try {
    const wgx::Slice inner{1, -1};
    const wgx::Slice before{0, -2};
    const wgx::Slice after{2};
    wgx::Tensor plate = wgx::slice_update(wgx::zeros({128, 128}), {0}, 100.0);
    for (int step = 0; step < 10000; ++step) {
      const wgx::Tensor neighbours = plate.index({before, inner}) + plate.index({after, inner}) +
                                     plate.index({inner, before}) + plate.index({inner, after});
      plate = wgx::slice_update(plate, {inner, inner}, 0.25 * neighbours);
    }
    const float middle = plate.index({64, 64}).item<float>();
    const wgx::Counters counters = wgx::default_device().counters();
    std::cout << "The middle is at " << middle << " degrees, after " << counters.dispatches << " dispatches of "
              << counters.compiles << " compiled kernels, in " << counters.peak_bytes << " bytes.\n";
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
