#include "video/filter.hpp"

#include <cmath>
#include <deque>

#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"
#include "video/chain.hpp"
#include "video/convert.hpp"

namespace wgx {

using video::function;
using video::Role;
using webgpu::Texture;

struct detail::FilterState {
  FilterState(const std::vector<FrameShader>& shaders, const FrameFormat& format, const FilterOptions& options)
      : input(format),
        output(resized(format, options)),
        second(options.second),
        fps(options.fps),
        device(shader_device(options.device)),
        backend(open(device)),
        gpu(gpu::Backend::of(*backend)),
        context(video::context_for(shaders, format, output.size, device, options.bounds)) {
    if (!std::isfinite(fps) || fps <= 0) fail<ArgumentError>(function, "{} is no number of frames a second", fps);
    for (const FrameFormat& each : {input, output, second.value_or(input)}) check_limits(each);
    stages = video::make_chain(shaders, input.size, output.size, context);
    set(options.values);
    check_second();
  }

  // The matrix that suits the input's size holds for the output too.
  static FrameFormat resized(FrameFormat format, const FilterOptions& options) {
    format.matrix = options.out_matrix.value_or(video::Planes(format).matrix);
    format.size = options.out_size.value_or(format.size);
    return format;
  }

  void check_limits(const FrameFormat& format) const {
    const auto [width, height] = format.size;
    const std::uint32_t most = gpu.runtime().context().capabilities().shader_limits.texture_side;
    if (std::cmp_greater(std::max(width, height), most))
      fail<LimitError>(function, "a frame is {}x{}, and this device's limit is {} on each side", width, height, most);
    if (format.bytes() > gpu.runtime().max_buffer_bytes())
      fail<LimitError>(function, "a frame has {} bytes, and this device's limit on one buffer is {}", format.bytes(),
                       gpu.runtime().max_buffer_bytes());
  }

  void check_second() const {
    bool is_read = false;
    for (const video::Stage& stage : stages) {
      is_read = is_read || stage.pass.uses(Role::second);
      if (!second && stage.pass.uses(Role::second) && !stage.is_shipped)
        fail<ArgumentError>(function, "{} reads `second`, and no second stream or picture was given",
                            stage.pass.shader().label);
    }
    if (second && !is_read)
      fail<ArgumentError>(function, "a second stream or picture was given, and no shader reads `second`");
  }

  void make_textures() {
    const video::Unpacker& unpacking = unpacker.emplace(gpu, input, context.colors);
    packer.emplace(gpu, input, output, context.colors);
    sampler.emplace(gpu.runtime().context());
    links.resize(stages.size() + 1);
    for (std::size_t i = 0; i < links.size(); ++i) {
      const bool is_remembered = (i < stages.size() && stages[i].pass.uses(Role::previous)) ||
                                 (i > 0 && stages[i - 1].pass.uses(Role::feedback));
      const FrameSize size = i == 0 ? input.size : stages[i - 1].size;
      for (int copy = 0; copy < (is_remembered ? 2 : 1); ++copy)
        links[i].emplace_back(gpu.runtime().memory(), size.width, size.height,
                              i == 0 ? unpacking.texture_format() : stages[i - 1].pass.shader().options.storage_format);
    }
    const FrameSize size = second ? second->size : FrameSize{1, 1};
    second_texture.emplace(gpu.runtime().memory(), size.width, size.height,
                           second ? second_unpacker.emplace(gpu, *second, context.colors).texture_format()
                                  : context.colors.texture_format);
  }

  // Nothing changes if it raises.
  void set(const Inputs& changes) {
    std::vector<video::Stage> changed = stages;
    video::bind_chain(changed, changes, device, backend);
    stages = std::move(changed);
  }

  [[nodiscard]] NodePtr uploaded(std::span<const std::byte> frame, const FrameFormat& format) const {
    if (frame.size() != format.bytes()) {
      fail<ShapeError>(function, "a {}x{} {} frame has {} bytes, and {} were given", format.size.width,
                       format.size.height, format.name(), format.bytes(), frame.size());
    }
    NodePtr node = schedule::empty(backend, {uint8, frame.size()});
    backend->runtime().upload(*node->storage, frame);
    return node;
  }

  // A link's texture for this frame, or for the one before.
  [[nodiscard]] const Texture& texture(std::size_t link, bool before = false) const {
    return links[link][(count + (before ? 1 : 0)) % links[link].size()];
  }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): make_textures() sets them.
  // Gives what each stage prints.
  std::vector<shader::Printed> run(const backend::Storage& from, schedule::Node& to) const {
    std::vector<shader::Printed> printed;
    unpacker->run(from, texture(0), to.tickets);
    for (std::size_t i = 0; i < stages.size(); ++i) {
      const video::Views views{texture(i).view(),      texture(i, count > 0).view(), texture(i + 1, true).view(),
                               second_texture->view(), texture(i + 1).view(),        sampler->view()};
      const video::Moment moment{static_cast<std::uint32_t>(count), static_cast<double>(count) / fps, stages[i].size};
      if (stages[i].eraser) stages[i].eraser->run(gpu, views, moment, to.tickets);
      printed.push_back(stages[i].pass.run(gpu, views, moment, to.tickets));
    }
    packer->run(texture(stages.size()), texture(0), from, *to.storage, to.tickets);
    return printed;
  }

  void set_second(std::span<const std::byte> frame) {
    if (!second) fail<ArgumentError>(function, "its options give no format for a second stream");
    const NodePtr bytes = uploaded(frame, *second);
    schedule::with_device(gpu, [&] { second_unpacker->run(*bytes->storage, *second_texture, bytes->tickets); });
    has_second = true;
  }
  // NOLINTEND(bugprone-unchecked-optional-access)

  const FrameFormat input;
  const FrameFormat output;
  const std::optional<FrameFormat> second;
  const double fps;
  const Device device;
  const BackendPtr backend;
  gpu::Backend& gpu;
  const video::Context context;

  std::mutex mutex;
  std::vector<video::Stage> stages;
  std::optional<video::Unpacker> unpacker;
  std::optional<video::Unpacker> second_unpacker;
  std::optional<video::Packer> packer;
  std::optional<webgpu::Sampler> sampler;
  // Before each stage, and after the last. One whose last frame is still needed has two textures, which take turns.
  std::deque<std::deque<Texture>> links;
  std::optional<Texture> second_texture;
  bool has_second = false;
  std::uint64_t count = 0;
};

FrameFilter::FrameFilter(const std::vector<FrameShader>& shaders, const FrameFormat& format,
                         const FilterOptions& options)
    : state_(std::make_shared<detail::FilterState>(shaders, format, options)) {
  schedule::with_device(state_->gpu, [&] { state_->make_textures(); });
}

void video::check_filter(const std::vector<FrameShader>& shaders, const FrameFormat& format,
                         const FilterOptions& options) {
  const detail::FilterState state(shaders, format, options);
}

const FrameFormat& FrameFilter::input_format() const { return state_->input; }
const FrameFormat& FrameFilter::output_format() const { return state_->output; }

PendingFrame FrameFilter::submit(std::span<const std::byte> frame) {
  detail::FilterState& state = *state_;
  const std::scoped_lock lock(state.mutex);
  if (state.second && !state.has_second)
    fail<ArgumentError>(function, "give the second stream a frame first, with set_second");
  const NodePtr from = state.uploaded(frame, state.input);
  const NodePtr to = schedule::empty(state.backend, {uint8, state.output.bytes()});
  std::vector<shader::Printed> printed;
  schedule::with_device(state.gpu, [&] { printed = state.run(*from->storage, *to); });
  PendingFrame pending(schedule::start_read(to), to->bytes());
  ++state.count;
  for (std::size_t i = 0; i < printed.size(); ++i) show_printed(state.gpu, state.stages[i].pass.shader(), printed[i]);
  return pending;
}

void FrameFilter::set_second(std::span<const std::byte> frame) {
  const std::scoped_lock lock(state_->mutex);
  state_->set_second(frame);
}

void FrameFilter::set(const Inputs& values) {
  const std::scoped_lock lock(state_->mutex);
  state_->set(values);
}

PendingFrame::PendingFrame(PendingFrame&& other) noexcept
    : read_(std::exchange(other.read_, {})), bytes_(other.bytes_) {}

PendingFrame& PendingFrame::operator=(PendingFrame&& other) noexcept {
  read_ = std::exchange(other.read_, {});
  bytes_ = other.bytes_;
  return *this;
}

void PendingFrame::take(std::span<std::byte> frame) {
  if (!read_) fail<ArgumentError>(function, "this frame has been taken");
  if (frame.size() != bytes_)
    fail<ShapeError>(function, "the frame has {} bytes, and there is room for {}", bytes_, frame.size());
  std::exchange(read_, {})(frame.data());
}

}  // namespace wgx
