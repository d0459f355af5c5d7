// The device's commands, in order. They are kept in a list and encoded at the submit, many at a time.
#pragma once

#include <atomic>
#include <span>
#include <unordered_map>
#include <vector>

#include "webgpu/memory.hpp"
#include "webgpu/pipeline.hpp"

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
    // Folded into two axes if one is too short: see wgsl/grid.wgsl.
    std::uint64_t workgroups;
    // About how many bytes it moves, or their worth in arithmetic.
    std::uint64_t weight;
    // Where to write the times of its start and end, or null.
    WGPUQuerySet timestamps = nullptr;
    std::uint32_t first_timestamp = 0;
  };

  void dispatch(Dispatch dispatch);
  void copy(WGPUBuffer from, std::uint64_t from_offset, WGPUBuffer to, std::uint64_t to_offset, std::uint64_t bytes);
  // Writes zeros. The range is not empty.
  void clear(const Binding& range);
  // Any other command. It runs outside a pass, and must own what it uses.
  void record(std::function<void(WGPUCommandEncoder)> command);

  // Submits what has been recorded, and gives the number of the last submit.
  std::uint64_t flush();
  // Forgets what has been recorded.
  void discard();

  // These need no mutex.
  [[nodiscard]] bool has_finished(std::uint64_t submit) const { return finished_ >= submit; }
  [[nodiscard]] std::uint64_t in_flight() const;

  // Called round each submit: a buffer that the commands use must not be mapped, or about to be.
  std::function<void()> before_submit;
  std::function<void()> after_submit;

  std::uint64_t dispatches = 0;
  std::uint64_t submits = 0;

 private:
  struct Command {
    std::function<void(WGPUCommandEncoder)> other;
    std::shared_ptr<const Pipeline> pipeline;
    WGPUBindGroup bindings = nullptr;
    std::uint32_t parameters = 0;  // Their first word in pushed_ or uniforms_.
    std::array<std::uint32_t, 2> grid{};
    WGPUComputePassTimestampWrites timestamps{};
  };

  WGPUBindGroup bind_group(const Pipeline& pipeline, std::span<const Binding> bindings);
  void encode(WGPUCommandEncoder encoder);
  void submit();

  Context& context_;
  const Memory& memory_;
  // Systems reset a GPU that spends seconds on one submit.
  std::uint64_t max_weight_;
  std::vector<Command> commands_;
  std::vector<std::uint32_t> pushed_;
  std::vector<std::uint32_t> uniforms_;
  BufferHandle uniform_buffer_;
  std::uint64_t weight_ = 0;

  // Commands point into this, so it is only ever cleared along with them.
  std::unordered_map<std::string, BindGroupHandle> bind_groups_;
  std::string key_;
  std::uint64_t freed_before_ = 0;

  std::atomic<std::uint64_t> submitted_{0};
  // Shared with callbacks, which may outlive the stream.
  std::shared_ptr<std::atomic<std::uint64_t>> finished_owner_ = std::make_shared<std::atomic<std::uint64_t>>(0);
  std::atomic<std::uint64_t>& finished_ = *finished_owner_;
};

}  // namespace wgx::webgpu
