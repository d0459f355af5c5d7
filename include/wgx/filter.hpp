/// Video frames through shaders. docs/video.md says how to write those.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <stop_token>

#include "wgx/frame.hpp"
#include "wgx/input.hpp"

namespace wgx {

namespace detail {
struct FilterState;
}

/// The name of a shader that wgx ships, or WGSL text.
struct WGX_API FrameShader {
  FrameShader(std::string text, std::string name = "filter") : text(std::move(text)), name(std::move(name)) {}
  FrameShader(const char* text) : FrameShader(std::string(text != nullptr ? text : "")) {}
  static FrameShader load(const std::filesystem::path& path);

  std::string text;
  /// What errors call the text.
  std::string name;
};

struct FilterInfo {
  std::string name;
  std::string summary;
  /// With their defaults.
  std::map<std::string, std::vector<double>> parameters{};
};

/// The shaders that wgx ships.
WGX_API std::vector<FilterInfo> filters();

struct FilterOptions {
  /// For uniforms, overrides and arrays: "NAME" for each shader that has it, "2.NAME" for the second alone.
  Inputs values{};
  /// By default the input's.
  std::optional<FrameSize> out_size{};
  /// Frames a second, for `frame.time`.
  double fps = 25;
  /// Of the frames that set_second() will get, if a shader reads `second`.
  std::optional<FrameFormat> second{};
  /// By default default_device(): see shader_device().
  std::optional<Device> device{};
  /// By default the input's.
  std::optional<ColorMatrix> out_matrix{};
  /// As KernelOptions::bounds.
  std::string bounds{};
};

/// A frame that the device is working on. It may outlive its filter, and go to another thread.
class WGX_API PendingFrame {
 public:
  PendingFrame(const PendingFrame&) = delete;
  PendingFrame& operator=(const PendingFrame&) = delete;
  PendingFrame(PendingFrame&& other) noexcept;
  PendingFrame& operator=(PendingFrame&& other) noexcept;
  ~PendingFrame() = default;

  /// Waits, and writes it to `frame`, which has the output format's bytes. It can be taken once.
  void take(std::span<std::byte> frame);

 private:
  friend class FrameFilter;
  PendingFrame(std::function<void(void*)> read, std::size_t bytes) : read_(std::move(read)), bytes_(bytes) {}

  std::function<void(void*)> read_;
  std::size_t bytes_;
};

/// A chain of shaders over one stream of frames. Copies are the same filter, and any thread may call it.
/// After its device is lost or closed, it raises DeviceLostError.
class WGX_API FrameFilter {
 public:
  /// Compiles the shaders, and raises if they or their values are wrong.
  FrameFilter(const std::vector<FrameShader>& shaders, const FrameFormat& format, const FilterOptions& options = {});

  // No move, so that a FrameFilter always holds one.
  FrameFilter(const FrameFilter&) = default;
  FrameFilter& operator=(const FrameFilter&) = default;
  ~FrameFilter() = default;

  [[nodiscard]] const FrameFormat& input_format() const;
  [[nodiscard]] const FrameFormat& output_format() const;

  /// Copies the next frame, and queues its work. Keep two or three pending, and the host's work overlaps the GPU's.
  [[nodiscard]] PendingFrame submit(std::span<const std::byte> frame);
  void operator()(std::span<const std::byte> frame, std::span<std::byte> result) { submit(frame).take(result); }

  /// What `second` holds for the frames that follow.
  void set_second(std::span<const std::byte> frame);
  /// Changes these values for the frames that follow.
  void set(const Inputs& values);

 private:
  std::shared_ptr<detail::FilterState> state_;
};

struct StreamOptions {
  /// Raw frames, y4m, or one PNG or JPEG. By default stdin and stdout.
  std::filesystem::path input{};
  std::filesystem::path output{};
  /// A stream or a picture for `second`. Its last frame stays.
  std::filesystem::path second{};
  /// Of raw frames: see FrameFormat::named. By default 1920x1080 "bgra".
  std::optional<FrameSize> size{};
  std::string format{};
  /// These three come before the input's header.
  std::optional<ColorMatrix> matrix{};
  std::optional<bool> full_range{};
  std::optional<double> fps{};
  /// As in FilterOptions.
  Inputs values{};
  std::optional<FrameSize> out_size{};
  std::optional<Device> device{};
  std::string bounds{};
  /// Told how many frames have been read.
  std::function<void(std::uint64_t)> progress{};
  std::stop_token stop{};
};

/// What `wgx filter` does. It gives the number of frames written, when the input ends or the output's reader has gone.
/// If the input is cut off, it writes the whole frames and then raises FileError. Whole frames from a pipe stay in the
/// output, whatever ends the call.
WGX_API std::uint64_t filter_stream(const std::vector<FrameShader>& shaders, const StreamOptions& options = {});

}  // namespace wgx
