// A launch as the dispatches that it came to: their pipelines, parameters and grids, and where each binding lies.
#include <algorithm>

#include "gpu/kernels/backend.hpp"

namespace wgx::gpu {
namespace {

using backend::Storage;

class Dispatches final : public backend::Prepared, webgpu::Runtime::Observer {
 public:
  Dispatches(webgpu::Runtime& runtime, std::span<const Storage* const> buffers, const std::function<void()>& launch)
      : runtime_(runtime), buffers_(buffers.begin(), buffers.end()) {
    const auto stop = [](webgpu::Runtime* observed) { observed->observer = nullptr; };
    const std::unique_ptr<webgpu::Runtime, decltype(stop)> observing(&runtime);
    runtime.observer = this;
    launch();
  }

  // Work that was split in blocks would hold the scratch of them all at once.
  [[nodiscard]] bool is_worth_keeping() const { return scratch_bytes_.size() <= 1; }

  void launch(std::span<const Storage* const> buffers) const override {
    const auto scratch = scratch_bytes_.empty() ? nullptr : runtime_.allocate(scratch_bytes_[0]);
    for (const Dispatch& each : dispatches_) {
      for (std::size_t i = 0; i < each.bindings.size(); ++i) {
        if (const std::size_t number = each.buffers[i]; number != lasting)
          each.bindings[i].buffer = &webgpu::Buffer::of(number < buffers.size() ? *buffers[number] : *scratch);
      }
      runtime_.dispatch({each.pipeline, each.bindings, each.parameters, each.workgroups, each.weight});
    }
  }

 private:
  // In place of a number, for a buffer that the back end keeps.
  static constexpr std::size_t lasting = SIZE_MAX;

  struct Dispatch {
    std::shared_ptr<const webgpu::Pipeline> pipeline;
    mutable std::vector<webgpu::Binding> bindings;  // The device's mutex guards them.
    std::vector<std::uint32_t> parameters;
    std::uint64_t workgroups;
    std::uint64_t weight;
    // By binding. The scratch comes after the others.
    std::vector<std::size_t> buffers{};
  };

  void allocated(const Storage& storage) override {
    scratch_bytes_.push_back(storage.bytes());
    buffers_.push_back(&storage);
  }

  void dispatched(const webgpu::Stream::Dispatch& seen) override {
    Dispatch kept{seen.pipeline,
                  {seen.bindings.begin(), seen.bindings.end()},
                  {seen.parameters.begin(), seen.parameters.end()},
                  seen.workgroups,
                  seen.weight};
    for (const webgpu::Binding& binding : seen.bindings) {
      const auto found = std::ranges::find(buffers_, binding.buffer);
      kept.buffers.push_back(found != buffers_.end() ? found - buffers_.begin() : lasting);
    }
    dispatches_.push_back(std::move(kept));
  }

  webgpu::Runtime& runtime_;
  std::vector<const Storage*> buffers_;
  std::vector<std::uint64_t> scratch_bytes_;
  std::vector<Dispatch> dispatches_;
};

}  // namespace

std::unique_ptr<backend::Prepared> Backend::prepare(std::span<const Storage* const> buffers,
                                                    const std::function<void()>& launch) {
  auto dispatches = std::make_unique<Dispatches>(runtime(), buffers, launch);
  return dispatches->is_worth_keeping() ? std::move(dispatches) : nullptr;
}

}  // namespace wgx::gpu
