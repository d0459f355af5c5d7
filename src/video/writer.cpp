#include "video/writer.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "core/stop.hpp"
#include "core/strings.hpp"
#include "io/formats.hpp"
#include "platform/signals.hpp"
#include "video/planes.hpp"
#include "video/y4m.hpp"

namespace wgx::video {
namespace {

using namespace std::chrono_literals;

// Beside the one that is being read, and the one that is being written.
constexpr std::size_t most_queued = 2;

Container container_for(const std::filesystem::path& path, const FrameReader& reader) {
  const Container input = reader.container;
  const std::string extension = lowercase(platform::to_text(path.extension()));
  const auto is_any = [&](std::initializer_list<std::string_view> list) {
    return std::ranges::count(list, extension) > 0;
  };
  if (is_any({".png", ".jpg", ".jpeg"})) {
    if (input == Container::raw || input == Container::y4m)
      refuse("the input is neither a PNG nor a JPEG but video, and the output has the input's format");
    if (std::error_code ignored;
        std::filesystem::is_regular_file(path, ignored) && io::is_animated_png(InputFile(path)))
      refuse("it is animated, and its frames would be lost; write to another file, or remove this one first");
    if (extension != ".png" && reader.format.bits > 8) refuse("a JPEG cannot hold the input's 16 bits; write a PNG");
    return extension == ".png" ? Container::png : Container::jpeg;
  }
  if (extension == ".y4m" && input != Container::y4m)
    refuse("the input is not y4m, and the output has the input's format");
  if (is_any({".mp4", ".mkv", ".mov", ".avi", ".webm", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".heic"}))
    refuse("wgx cannot encode this kind of file; pipe the output through ffmpeg");
  if (is_any({".npy", ".npz", ".safetensors"})) refuse("a filter writes frames, not arrays");
  return input;
}

}  // namespace

struct FrameWriter::Shared {
  explicit Shared(const std::filesystem::path& path)
      : name(is_standard(path) ? "stdout" : path), outlet(about_file(function, name, [&] { return Outlet(path); })) {}

  void serve(const std::string& header) {
    platform::block_broken_pipe_signal();
    try {
      write(std::as_bytes(std::span(header)));
      Bytes pixels;
      while (auto next = pop()) {
        pixels.resize(format.bytes());
        next->second.take(pixels);
        write(std::as_bytes(std::span(next->first)));
        write_frame(pixels);
        if (is_recording) about_file(function, name, [&] { outlet.keep_so_far(); });
        count += is_open ? 1 : 0;
      }
    } catch (...) {
      error = std::current_exception();
    }
    const std::scoped_lock lock(mutex);
    ended.request_stop();
    changed.notify_all();
  }

  std::optional<std::pair<std::string, PendingFrame>> pop() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return !is_open || !queue.empty() || is_last; });
    if (!is_open || queue.empty()) return {};
    auto next = std::move(queue.front());
    queue.pop_front();
    changed.notify_all();
    return next;
  }

  void write(std::span<const std::byte> bytes) {
    is_open = is_open && about_file(function, name, [&] { return outlet.write(bytes); });
  }

  void write_frame(const Bytes& pixels) {
    if (container == Container::raw || container == Container::y4m) return write(pixels);
    const io::Entry picture{"",
                            format.bits > 8 ? uint16 : uint8,
                            {format.size.height, format.size.width, Planes(format).pixels.lanes},
                            [&] { return pixels; }};
    (container == Container::png ? io::write_png : io::write_jpeg)(
        [&](std::span<const std::byte> bytes) { write(bytes); }, picture, notes);
  }

  // It heeds a stop.
  void wait_until(std::unique_lock<std::mutex>& lock, const std::function<bool()>& done) {
    while (!changed.wait_for(lock, 50ms, [&] { return ended.stop_requested() || done(); })) {
      lock.unlock();
      check_stop_while_waiting();
      lock.lock();
    }
  }

  const std::filesystem::path name;
  Outlet outlet;
  Container container = Container::raw;
  FrameFormat format;
  io::PictureNotes notes;
  bool is_recording = false;

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::pair<std::string, PendingFrame>> queue;
  bool is_last = false;
  std::stop_source ended;

  // These are the thread's until it has ended.
  bool is_open = true;
  std::uint64_t count = 0;
  std::exception_ptr error;
};

FrameWriter::FrameWriter(const std::filesystem::path& path) : shared_(std::make_shared<Shared>(path)) {}

FrameWriter::~FrameWriter() {
  if (!thread_.joinable()) return;
  std::unique_lock lock(shared_->mutex);
  shared_->queue.clear();
  shared_->is_last = true;
  shared_->changed.notify_all();
  // A write to a pipe that nothing empties cannot be called off. A file's always ends.
  const bool has_ended = shared_->changed.wait_for(lock, 1s, [&] { return shared_->ended.stop_requested(); });
  lock.unlock();
  if (has_ended || shared_->outlet.is_file()) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void FrameWriter::start(const FrameReader& input, const FrameFormat& format, bool is_recording) {
  shared_->container = about_file(function, shared_->name, [&] { return container_for(shared_->name, input); });
  shared_->format = format;
  shared_->notes = input.notes;
  shared_->is_recording = is_recording;
  const std::string header = input.container == Container::y4m ? resized_y4m(input.header, format) + "\n" : "";
  thread_ = std::thread([shared = shared_, header] { shared->serve(header); });
}

void FrameWriter::add(std::string header, PendingFrame frame) {
  std::unique_lock lock(shared_->mutex);
  shared_->queue.emplace_back(std::move(header), std::move(frame));
  shared_->changed.notify_all();
  shared_->wait_until(lock, [&] { return shared_->queue.size() <= most_queued; });
}

std::stop_token FrameWriter::ended() const { return shared_->ended.get_token(); }

std::uint64_t FrameWriter::finish() {
  std::unique_lock lock(shared_->mutex);
  shared_->is_last = true;
  shared_->changed.notify_all();
  if (shared_->outlet.is_file()) shared_->changed.wait(lock, [&] { return shared_->ended.stop_requested(); });
  shared_->wait_until(lock, [] { return false; });
  if (shared_->error) std::rethrow_exception(shared_->error);
  return shared_->count;
}

void FrameWriter::commit(bool drops_replaced) {
  about_file(function, shared_->name, [&] { shared_->outlet.commit(drops_replaced); });
}

}  // namespace wgx::video
