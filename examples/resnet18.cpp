// Classifies a photograph with the model.safetensors of huggingface.co/timm/resnet18.a1_in1k.
// check_networks.py compares the result with PyTorch's.
#include "resnet18.hpp"

#include <iostream>

namespace {

constexpr std::int64_t side = 224;
// The shorter side is scaled to this, and the middle cut out, as when the model was evaluated.
constexpr std::int64_t scaled_side = 235;

// The matrix that scales an axis from `size` to `scaled` with a bicubic filter, and keeps the middle.
wgx::Tensor resampler(std::int64_t size, std::int64_t scaled) {
  const std::int64_t margin = (scaled - side) / 2;
  const double step = static_cast<double>(size) / static_cast<double>(scaled);
  const wgx::Tensor centres = (wgx::reshape(wgx::arange(side), {side, 1}) + margin + 0.5) * step;
  const wgx::Tensor d = wgx::abs(wgx::arange(size) + 0.5 - centres) / std::max(step, 1.0);
  const wgx::Tensor cubic =
      wgx::where(d < 1, (1.5 * d - 2.5) * d * d + 1, wgx::where(d < 2, ((2.5 - 0.5 * d) * d - 4) * d + 2, 0));
  return cubic / wgx::sum(cubic, 1, {.keepdims = true});
}

// From (height, width, channels) of 8 or 16 bits to what the model takes.
wgx::Tensor prepared(const wgx::Tensor& photo) {
  const std::int64_t height = photo.shape(0);
  const std::int64_t width = photo.shape(1);
  const std::int64_t shorter = std::min(height, width);
  const int white = photo.dtype() == wgx::uint16 ? 65535 : 255;
  // Alpha is dropped, and grey broadcasts to three channels.
  const wgx::Tensor planes =
      wgx::permute_dims(photo, {2, 0, 1}).index({wgx::Slice{0, photo.shape(2) < 3 ? 1 : 3}}) / white;
  const wgx::Tensor small = wgx::matmul(wgx::matmul(resampler(height, scaled_side * height / shorter), planes),
                                        resampler(width, scaled_side * width / shorter).T());
  return (small - wgx::asarray({0.485, 0.456, 0.406}, {1, 3, 1, 1})) /
         wgx::asarray({0.229, 0.224, 0.225}, {1, 3, 1, 1});
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3 && count != 4) {
    std::cerr << "usage: example_resnet18 model.safetensors photo.jpg [logits.npy]\n";
    return 2;
  }
  try {
    const ResNet18 model(wgx::load_all(arguments[1]));
    const wgx::Tensor logits = model(prepared(wgx::load(arguments[2]))).index({0});
    const auto [chances, classes] = wgx::topk(wgx::softmax(logits), 5);
    std::cout << "ImageNet classes " << classes << "\nwith chances " << chances << '\n';
    if (count == 4) wgx::save(arguments[3], logits);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
