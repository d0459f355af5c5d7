#include "webgpu/timer.hpp"

namespace wgx::webgpu {
namespace {

constexpr std::uint32_t batch_size = 2048;  // WebGPU allows 4096 queries in a set.

}  // namespace

void Timer::add(Context& context, Stream::Dispatch& dispatch) {
  if (batches_.empty() || batches_.back().pipelines.size() == batch_size) {
    Batch batch;
    if (context.capabilities().timestamps) {
      const WGPUQuerySetDescriptor descriptor{.type = WGPUQueryType_Timestamp, .count = 2 * batch_size};
      context.check("make timers",
                    [&] { batch.queries = QuerySetHandle(wgpuDeviceCreateQuerySet(context.device(), &descriptor)); });
      batch.ticks = context.create_buffer(2 * sizeof(std::uint64_t) * batch_size,
                                          WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
    }
    batches_.push_back(std::move(batch));
  }
  Batch& batch = batches_.back();
  dispatch.timestamps = batch.queries.get();
  dispatch.first_timestamp = static_cast<std::uint32_t>(2 * batch.pipelines.size());
  batch.pipelines.push_back(dispatch.pipeline);
}

void Timer::resolve(Stream& stream) {
  for (const Batch& batch : batches_) {
    if (!batch.queries) continue;
    const auto count = static_cast<std::uint32_t>(2 * batch.pipelines.size());
    stream.record([queries = batch.queries, ticks = batch.ticks, count](WGPUCommandEncoder encoder) {
      wgpuCommandEncoderResolveQuerySet(encoder, queries.get(), 0, count, ticks.get(), 0);
    });
  }
  stream.flush();
}

std::vector<KernelProfile> Timer::collect(const Context& context, Transfers& transfers) {
  const double tick_seconds = 1e-9 * wgpuQueueGetTimestampPeriod(context.queue());
  backend::Profile profile;
  for (const Batch& batch : batches_) {
    std::vector<std::uint64_t> ticks(2 * batch.pipelines.size());
    if (batch.ticks) transfers.download(batch.ticks.get(), 0, std::as_writable_bytes(std::span(ticks)));
    for (std::size_t i = 0; i < batch.pipelines.size(); ++i) {
      const std::uint64_t start = ticks[2 * i];
      const double seconds = tick_seconds * static_cast<double>(std::max(start, ticks[2 * i + 1]) - start);
      profile.add(batch.pipelines[i]->name, batch.pipelines[i]->source,
                  batch.ticks ? std::optional(seconds) : std::nullopt);
    }
  }
  return profile.take();
}

}  // namespace wgx::webgpu
