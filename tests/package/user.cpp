#include <iostream>
#include <wgx/wgx.hpp>

int main() {
  try {
    const wgx::Tensor x = wgx::asarray({1.0, 2.0, 3.0, 4.0}, {2, 2});
    wgx::save("both.npz", {{"x", x}, {"square", wgx::matmul(x, x)}});
    wgx::save("both.safetensors", wgx::load_all("both.npz"));
    const auto both = wgx::load_all("both.safetensors");
    std::cout << wgx::sum(both.at("square") - wgx::load("both.npz", "x"), {0}) << '\n';
    static_cast<void>(wgx::reshape(x, 3));
  } catch (const wgx::ShapeError& error) {
    std::cout << error.what() << '\n';
  }
}
