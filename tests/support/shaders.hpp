// For tests of WGSL text. The names of their suites start with Gpu, and the runs on the CPU back end leave them out.
#pragma once

#include <filesystem>
#include <fstream>
#include <numeric>

#include "support/array.hpp"

namespace test {

using Floats = std::vector<float>;
using Words = std::vector<std::uint32_t>;

// Its default device is WebGPU, with bindings that hold any array of a test.
class OnWebGpu : public testing::Test {
 protected:
  static wgx::DeviceOptions gpu_options() { return {.device = "gpu", .max_binding_bytes = 1U << 27U}; }

  void SetUp() override {
    static const wgx::Device shared(gpu_options());
    wgx::set_default_device(shared);
  }
  void TearDown() override { wgx::set_default_device(before_); }

 private:
  wgx::Device before_ = wgx::default_device();
};

// A shader with a thread for each `i`.
inline std::string shader(const std::string& declarations, const std::string& body) {
  return declarations + "\n@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n" +
         "let i = id.x;\n" + body + "\n}\n";
}

inline const std::string in_place = "@group(0) @binding(0) var<storage, read_write> data: array<f32>;\n";
inline const std::string in_and_out =
    "@group(0) @binding(0) var<storage, read> a: array<f32>;\n"
    "@group(0) @binding(1) var<storage, read_write> b: array<f32>;\n";
inline const std::string doubling = shader(in_place, "data[i] *= 2;");

inline void double_on_cpu(const wgx::CpuCall& call) {
  for (float& value : call.output<float>("data")) value *= 2;
}

inline Floats counting(std::size_t count, float first = 0) {
  Floats values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// The warnings that are logged while it lives.
class Warnings {
 public:
  Warnings() {
    wgx::set_log_callback([this](wgx::LogLevel level, std::string_view message) {
      if (level == wgx::LogLevel::warning) text_.append(message).append("\n");
    });
  }
  Warnings(const Warnings&) = delete;
  Warnings& operator=(const Warnings&) = delete;
  ~Warnings() { wgx::set_log_callback({}); }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directories(path); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  void write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path / name, std::ios::binary) << bytes;
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    std::ifstream file(path / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / std::string("wgx-").append(std::to_string(std::random_device()()));
};

}  // namespace test

#define EXPECT_CONTAINS(text, words) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, text)
