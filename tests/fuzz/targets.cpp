// libFuzzer's targets: one for each parser that wgx has. `./dev fuzz` runs them. A wgx::Error is a right answer.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <utility>

#include "gpu/kernels/tuning_cache.hpp"
#include "io/formats.hpp"
#include "shader/arguments.hpp"
#include "shader/rewrite/rewrite.hpp"
#include "shader/wgsl/rules.hpp"
#include "video/complete.hpp"
#include "video/pass.hpp"
#include "video/reader.hpp"
#include "video/y4m.hpp"
#include "wgx/wgx.hpp"

namespace {

using namespace wgx;

const Device& small_cpu() {
  static const Device device(DeviceOptions{.device = "cpu", .max_memory_bytes = 1U << 20U});
  return device;
}

void read_all(const io::Contents& contents) {
  for (const auto& [name, read] : contents) compute(io::to_tensor(read(), small_cpu()));
}

InputFile as_file(std::string_view bytes) { return InputFile(std::as_bytes(std::span(bytes))); }

void npy(std::string_view bytes) {
  const InputFile file = as_file(bytes);
  compute(io::to_tensor(io::read_npy(io::in_order(file), file.size()), small_cpu()));
}

void npz(std::string_view bytes) { read_all(io::read_npz(as_file(bytes))); }

void safetensors(std::string_view bytes) {
  if (io::is_shard_index(bytes)) return static_cast<void>(io::read_shards(as_file(bytes), "."));
  read_all(io::read_safetensors(as_file(bytes)));
}

void formula(std::string_view text) {
  const Tensor x = reshape(arange(24, {float32, small_cpu()}), {2, 3, 4});
  for (const Tensor& result : eval_all(text, {{"x", x}, {"k", 2}})) to_string(result);
}

void user_shader(std::string_view text) {
  if (text.find("pixel") != std::string_view::npos)
    static_cast<void>(video::Pass(video::complete_shader("filter", text, {})).names());
  const shader::Shader shader(wgsl::Source().add("kernel", text), {});
  const wgsl::Analysis known(shader.module, wgsl::Overrides());
  check_rules(known);
  shader::plain_text(shader, known, {{}, {wgsl::Longs::native}});
  std::vector<float> data(12);
  const shader::Arguments arguments(shader, KernelArguments{data, data, 1});
}

void y4m(std::string_view bytes) {
  static const auto path = std::filesystem::temp_directory_path() / text("wgx-fuzz-{}", getpid());
  std::ofstream(path, std::ios::binary) << bytes;
  const std::shared_ptr<void> remove(nullptr, [](void*) { std::filesystem::remove(path); });
  video::FrameReader reader(path, {.size = FrameSize{2, 2}});
  if (reader.container == video::Container::y4m) video::resized_y4m(reader.header, {{3, 3}});
  while (reader.format.bytes() < 1U << 20U && reader.next()) continue;
}

void tuning(std::string_view text) { gpu::parse_tuning(text, "device"); }

void (*target)(std::string_view) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const std::map<std::string_view, decltype(target)> targets{
      {"npy", npy}, {"npz", npz},      {"safetensors", safetensors}, {"formula", formula}, {"wgsl", user_shader},
      {"y4m", y4m}, {"tuning", tuning}};
  const char* name = std::getenv("WGX_FUZZ_TARGET");
  target = targets.at(name != nullptr ? name : "");
  set_log_callback([](LogLevel, std::string_view) {});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
