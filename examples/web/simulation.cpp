// Two chemicals that spread and react, by a formula that the visitor edits. simulation.html is its page.
#include <emscripten/val.h>

#include <chrono>
#include <wgx/wgx.hpp>

namespace {

using emscripten::val;
using wgx::Tensor;

constexpr std::int64_t side = 256;
constexpr int steps_per_frame = 8;

struct Dish {
  Tensor u, v;
};

Dish seeded() {
  const Tensor spots = wgx::eval("repeat(repeat(uniform((32, 32)) < 0.04, n // 32, 0), n // 32, 1)", {{"n", side}});
  const Tensor half = 0.5 * wgx::astype(spots, wgx::float32);
  return {1 - half, half * wgx::uniform({side, side})};
}

// How much more a cell's neighbours have than it has. The edges wrap round.
Tensor spread(const Tensor& x) {
  return wgx::roll(x, 1, 0) + wgx::roll(x, -1, 0) + wgx::roll(x, 1, 1) + wgx::roll(x, -1, 1) - 4 * x;
}

Dish advanced(Dish dish, const std::string& formula) {
  const Tensor ramp = wgx::linspace(0, 1, side);
  // Kept in range, the dish recovers from any formula.
  const auto field = [](const Tensor& x) {
    const Tensor share = wgx::eval("clip(nan_to_num(astype(x, float32)), 0, 1)", {{"x", x}});
    return wgx::contiguous(wgx::broadcast_to(share, {side, side}));
  };
  for (int step = 0; step < steps_per_frame; ++step) {
    const std::vector<Tensor> next = wgx::eval_all(formula, {{"u", dish.u},
                                                             {"v", dish.v},
                                                             {"spread_u", spread(dish.u)},
                                                             {"spread_v", spread(dish.v)},
                                                             {"x", ramp},
                                                             {"y", wgx::expand_dims(ramp, 1)}});
    if (next.size() != 2) throw std::runtime_error("The last line must give two results: the next u, and the next v.");
    dish = {field(next[0]), field(next[1])};
  }
  return dish;
}

std::vector<std::uint8_t> pixels_of(const Dish& dish) {
  return wgx::eval(
             "t = clip(v * 2.8, 0, 1)[..., None]; astype(lerp([14, 18, 44, 255.0], [255, 226, 160, 255.0], t ** [1.8, "
             "1.1, 0.7, 1]), uint8)",
             {{"v", dish.v}})
      .to_vector<std::uint8_t>();
}

}  // namespace

// The page never calls in, since a call could arrive while this waits for the GPU.
int main() {
  const val page = val::global("page");
  Dish dish;
  std::string working;  // The last formula that had no mistake.
  std::string refused;
  for (bool is_seeded = false;;) {
    const val asked = page.call<val>("nextFrame").await();
    const std::string typed = asked["formula"].as<std::string>();
    const std::string formula = typed == refused ? working : typed;
    const auto start = std::chrono::steady_clock::now();
    try {
      if (!is_seeded || asked["restarts"].as<bool>()) dish = seeded();
      is_seeded = true;
      const Dish next = formula.empty() ? dish : advanced(dish, formula);
      const std::vector<std::uint8_t> pixels = pixels_of(next);
      dish = next;
      working = formula;
      const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
      const wgx::DeviceInfo device = dish.u.device().info();
      page.call<void>("show", val(emscripten::typed_memory_view(pixels.size(), pixels.data())),
                      device.backend == "cpu" ? std::string("the CPU") : "WebGPU, " + device.name, time.count());
      if (formula == typed) {
        refused.clear();
        page.call<void>("complain", std::string());
      }
    } catch (const std::exception& error) {
      refused = typed;
      page.call<void>("complain", std::string(error.what()));
    }
  }
}
