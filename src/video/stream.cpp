// filter_stream: this thread reads and uploads, while the writer's waits for the GPU and writes.
#include <utility>

#include "shader/printing.hpp"
#include "video/filter.hpp"
#include "video/planes.hpp"
#include "video/writer.hpp"
#include "wgx/stop.hpp"

namespace wgx {
namespace {

using video::FrameReader;

void say_what_is_assumed(const FrameReader& reader, const StreamOptions& options) {
  const auto [width, height] = reader.format.size;
  if (reader.container == video::Container::raw && !options.size)
    log_message(LogLevel::info, text("{}: no size was given, so raw {} frames are taken to be {}x{}",
                                     platform::to_text(reader.name), reader.format.name(), width, height));
}

void say_what_is_ignored(const FrameReader& reader, const FrameReader* second, const StreamOptions& options) {
  const auto is_raw = [](const FrameReader* each) {
    return each != nullptr && each->container == video::Container::raw;
  };
  const FrameFormat& format = reader.format;
  const bool differs = options.size.value_or(format.size) != format.size ||
                       (!options.format.empty() && FrameFormat::named(options.format).name() != format.name());
  if (!differs || is_raw(&reader) || is_raw(second)) return;
  log_message(LogLevel::warning,
              text("{} says that it is {}x{} {}, so the size and format for raw frames are ignored",
                   platform::to_text(reader.name), format.size.width, format.size.height, format.name()));
}

// As with `<file >>file`, where the reader would never catch up.
void refuse_own_output(const FrameReader* reader, const std::filesystem::path& output) {
  if (video::is_stdout(output) && reader != nullptr && reader->is_plain_file() && reader->is("/dev/stdout"))
    fail<FileError>(video::function, "{} and stdout are the same file; use -o to replace it",
                    platform::to_text(reader->name));
}

// With no frame, the program that feeds the pipe has most likely failed.
void refuse_to_erase(const std::filesystem::path& output) {
  std::error_code ignored;
  if (!video::is_stdout(output) && std::filesystem::is_regular_file(output, ignored) &&
      !std::filesystem::is_empty(output, ignored))
    fail<FileError>(video::function, "the input has no frame, so {} is left as it was", platform::to_text(output));
}

// The file that a recording replaces, which could be what feeds it.
class Replaced {
 public:
  Replaced() = default;
  Replaced(const std::filesystem::path& path, const StreamOptions& options) {
    std::error_code missing;
    if (video::is_stdout(path) || !std::filesystem::is_regular_file(path, missing)) return;
    const std::uint64_t bytes = std::filesystem::file_size(path, missing);
    try {
      const FrameReader old(path, options);
      if (old.container == video::Container::raw) raw_bytes_ = bytes;
      if (old.container == video::Container::y4m)
        frames_ = (bytes - old.header.size()) / (std::string_view("FRAME\n").size() + old.format.bytes());
    } catch (const Error&) {
      raw_bytes_ = bytes;
    }
  }

  // A feeder that dies between frames ends the input as one that is done does, so only the amount tells. Raw frames
  // do not say their size: they must have been read or written again, and `read` and `written` are 0 after a failure.
  [[nodiscard]] bool is_outdone_by(std::uint64_t frames, std::uint64_t read = 0, std::uint64_t written = 0) const {
    return frames >= frames_ && (read >= raw_bytes_ || written == raw_bytes_);
  }

 private:
  std::uint64_t frames_ = 0;
  std::uint64_t raw_bytes_ = 0;
};

void pump(FrameReader& reader, FrameReader* second, FrameFilter& filter, video::FrameWriter& writer,
          const StreamOptions& options) {
  const StopScope scope(writer.ended());
  try {
    while (reader.next()) {
      if (second != nullptr && second->next()) {
        filter.set_second(second->frame);
      } else if (second != nullptr && std::exchange(second, nullptr)->count == 0) {
        fail<FileError>(video::function, "the second stream has no frame");
      }
      writer.add(reader.frame_header, filter.submit(reader.frame));
      if (options.progress) options.progress(reader.count);
    }
  } catch (const CancelledError&) {
    if (!writer.ended().stop_requested()) throw;
  }
}

}  // namespace

std::uint64_t filter_stream(const std::vector<FrameShader>& shaders, const StreamOptions& options) {
  const StopScope scope(options.stop);
  FilterOptions settings{
      .values = options.values, .out_size = options.out_size, .device = options.device, .bounds = options.bounds};
  settings.fps = options.fps.value_or(settings.fps);
  // A live source may be silent for long, so mistakes are looked for first, on frames of one pixel.
  FrameFormat trial = video::raw_format(options);
  trial.size = {1, 1};
  if (!options.second.empty()) settings.second = trial;
  video::check_filter(shaders, trial, settings);
  if (options.second == "-" && video::is_standard(options.input))
    fail<ArgumentError>(video::function, "stdin cannot be both streams");

  std::optional<shader::StdoutInUse> stdout_in_use;
  if (video::is_stdout(options.output)) stdout_in_use.emplace();
  video::FrameWriter writer(options.output);
  std::unique_ptr<FrameReader> second;
  std::error_code ignored;
  // One program may feed both through pipes, and would start with the first.
  const bool second_is_live = options.second == "-" || std::filesystem::is_other(options.second, ignored);
  if (!options.second.empty() && !second_is_live) second = std::make_unique<FrameReader>(options.second, options);
  FrameReader reader(options.input, options);
  if (second_is_live) second = std::make_unique<FrameReader>(options.second, options);
  if (reader.is_empty()) refuse_to_erase(options.output);
  refuse_own_output(&reader, options.output);
  refuse_own_output(second.get(), options.output);
  if (options.full_range && reader.container == video::Container::y4m) reader.format.full_range = options.full_range;
  say_what_is_assumed(reader, options);
  say_what_is_ignored(reader, second.get(), options);
  if (second) settings.second = second->format;
  settings.fps = options.fps.value_or(reader.fps.value_or(settings.fps));
  // Raw frames cannot say which matrix they have, so they get the one that their size suggests.
  if (reader.container == video::Container::raw && options.out_size && !options.matrix) {
    FrameFormat resized = reader.format;
    resized.size = *options.out_size;
    settings.out_matrix = video::Planes(resized).matrix;
  }
  FrameFilter filter(shaders, reader.format, settings);
  // Part of a result never takes the place of an input, whose rest would be lost.
  const bool replaces_input = reader.is(options.output) || (second && second->is(options.output));
  if ((reader.holds_more && reader.is(options.output)) || (second && second->holds_more && second->is(options.output)))
    fail<FileError>(video::function,
                    "{} holds more than its picture, and the rest would be lost; write to another file",
                    platform::to_text(options.output));
  // A file can be filtered again. What came from a live source cannot.
  const bool is_recording = !reader.is_plain_file() && !replaces_input;
  const Replaced replaced = is_recording ? Replaced(options.output, options) : Replaced();
  const auto commit_part = [&](std::uint64_t count) {
    if (count > 0) writer.commit(replaced.is_outdone_by(count));
  };
  writer.start(reader, filter.output_format(), is_recording);
  try {
    pump(reader, second.get(), filter, writer, options);
  } catch (const FileError&) {
    if (const std::uint64_t count = writer.finish(); !replaces_input) commit_part(count);
    throw;
  } catch (...) {
    if (is_recording) commit_part(writer.finish());
    throw;
  }
  const std::uint64_t count = writer.finish();
  if (count == 0) refuse_to_erase(options.output);
  writer.commit(replaced.is_outdone_by(count, count * reader.format.bytes(), count * filter.output_format().bytes()));
  return count;
}

}  // namespace wgx
