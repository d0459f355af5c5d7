// The device's commands, in order. They are kept in a list and encoded at the submit, many at a time.
#pragma once

#include <atomic>
#include <span>
#include <unordered_map>
#include <vector>

#include "gpu/runtime/memory.hpp"
#include "gpu/runtime/pipeline.hpp"

namespace wgx::webgpu {

// The caller holds the device's mutex, except where noted.
class Stream {
 public:
  Stream(Context& context, const Memory& memory);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() = default;

  struct Dispatch {
    std::shared_ptr<const Pipeline> pipeline;
    std::span<const Binding> bindings;
    std::span<const std::uint32_t> parameters;
    // Folded into two axes if one is too short: see gpu/codegen/grid.wgsl.
    std::uint64_t workgroups;
    // About how many bytes it moves, or their worth in arithmetic.
    std::uint64_t weight;
    // Where to write the times of its start and end, if anywhere.
    WGPUPassTimestampWrites timestamps{};
  };

  // A texture or a sampler.
  struct View {
    std::uint64_t id;
    WGPUTextureView texture;
    WGPUSampler sampler;
  };

  // A dispatch of a CustomKernel.
  struct Launch {
    std::shared_ptr<const Pipeline> pipeline;
    std::span<const Binding> bindings;
    std::span<const View> views;
    // At most max_uniform_bytes in all.
    std::span<const std::span<const std::byte>> uniforms;
    std::array<std::uint32_t, 3> grid;
    std::uint64_t weight;
    WGPUPassTimestampWrites timestamps{};
  };

  static constexpr std::uint64_t max_uniform_bytes = std::uint64_t{256} << 10;

  void dispatch(Dispatch dispatch);
  void dispatch(Launch launch);
  void copy(WGPUBuffer from, std::uint64_t from_offset, WGPUBuffer to, std::uint64_t to_offset, std::uint64_t bytes);
  // Writes zeros. The range is not empty.
  void clear(const Binding& range);
  using Encode = std::function<void(const Api&, WGPUCommandEncoder)>;
  // Any other command. It runs outside a pass, and must own what it uses.
  void record(Encode command);

  // Submits what has been recorded, and gives the number of the last submit.
  std::uint64_t flush();
  // Forgets what has been recorded.
  void discard();

  // These need no mutex.
  [[nodiscard]] bool has_finished(std::uint64_t submit) const { return finished_ >= submit; }
  [[nodiscard]] std::uint64_t last_submit() const { return submitted_; }
  [[nodiscard]] std::uint64_t in_flight() const;

  // Called round each submit: a buffer that the commands use must not be mapped, or about to be.
  std::function<void()> before_submit;
  std::function<void()> after_submit;

  std::uint64_t dispatches = 0;
  std::uint64_t submits = 0;

 private:
  struct Command {
    Encode other;
    std::shared_ptr<const Pipeline> pipeline;
    WGPUBindGroup bindings = nullptr;
    // Its words in arguments_: immediates if the pipeline has them, else dynamic offsets.
    std::uint32_t first_argument = 0;
    std::uint32_t arguments = 0;
    std::array<std::uint32_t, 3> grid{};
    WGPUPassTimestampWrites timestamps{};
  };

  // Copies a uniform to where the next submit finds it, and gives its offset there.
  std::uint32_t add_uniform(std::span<const std::byte> bytes);
  // Adds an entry to the next bind group.
  void bind(WGPUBindGroupEntry entry, std::uint64_t id);
  void start_bind_group(std::uint64_t layout, std::span<const Binding> bindings);
  WGPUBindGroup bind_group(const Pipeline& pipeline);
  void add(Command command, std::span<const Binding> bindings, std::uint64_t weight);
  void encode(WGPUCommandEncoder encoder);
  void submit();

  Context& context_;
  const Memory& memory_;
  // Systems reset a GPU that spends seconds on one submit.
  std::uint64_t max_weight_;
  std::vector<Command> commands_;
  std::vector<std::uint32_t> arguments_;
  std::vector<std::byte> uniforms_;
  BufferHandle uniform_buffer_;
  std::uint64_t weight_ = 0;

  // Commands point into this, so it is only ever cleared along with them.
  std::unordered_map<std::string, BindGroupHandle> bind_groups_;
  std::string key_;
  std::vector<WGPUBindGroupEntry> entries_;
  std::uint64_t freed_before_ = 0;

  std::atomic<std::uint64_t> submitted_{0};
  // Shared with callbacks, which may outlive the stream.
  std::shared_ptr<std::atomic<std::uint64_t>> finished_owner_ = std::make_shared<std::atomic<std::uint64_t>>(0);
  std::atomic<std::uint64_t>& finished_ = *finished_owner_;
};

}  // namespace wgx::webgpu
