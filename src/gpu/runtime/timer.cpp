#include "gpu/runtime/timer.hpp"

namespace wgx::webgpu {
namespace {

constexpr std::uint32_t batch_size = 2048;  // WebGPU allows 4096 queries in a set.

}  // namespace

WGPUPassTimestampWrites Timer::add(Context& context, const Pipeline& pipeline, std::uint64_t bytes) {
  if (context.capabilities().timestamps && (batches_.empty() || batches_.back().launches == batch_size)) {
    Batch batch;
    const WGPUQuerySetDescriptor descriptor{.type = WGPUQueryType_Timestamp, .count = 2 * batch_size};
    context.check("make timers", [&] {
      batch.queries = context.own(context.api().DeviceCreateQuerySet(context.device(), &descriptor));
    });
    batch.ticks = context.create_buffer(2 * sizeof(std::uint64_t) * batch_size,
                                        WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
    batches_.push_back(std::move(batch));
  }
  recorder_.add(pipeline.name, pipeline.source, bytes);
  if (batches_.empty()) return {};
  const std::uint32_t first = 2 * batches_.back().launches++;
  return {nullptr, batches_.back().queries.get(), first, first + 1};
}

void Timer::resolve(Stream& stream) {
  for (const Batch& batch : batches_) {
    stream.record([batch](const Api& api, WGPUCommandEncoder encoder) {
      api.CommandEncoderResolveQuerySet(encoder, batch.queries.get(), 0, 2 * batch.launches, batch.ticks.get(), 0);
    });
  }
  stream.flush();
}

Profile Timer::collect(const Context& context, Transfers& transfers) && {
  const double tick_seconds = context.api().tick_seconds(context.queue());
  std::size_t launch = 0;
  std::uint64_t origin = 0;  // A double cannot hold the clock's own count exactly.
  for (const Batch& batch : batches_) {
    std::vector<std::uint64_t> ticks(2 * batch.launches);
    transfers.download(batch.ticks.get(), 0, std::as_writable_bytes(std::span(ticks)));
    if (launch == 0) origin = ticks[0];
    const auto seconds = [&](std::uint64_t from, std::uint64_t to) {
      return tick_seconds * static_cast<double>(std::max(from, to) - from);
    };
    for (std::size_t i = 0; i < ticks.size(); i += 2)
      recorder_.time(launch++, seconds(origin, ticks[i]), seconds(ticks[i], ticks[i + 1]));
  }
  return std::move(recorder_).finish();
}

}  // namespace wgx::webgpu
