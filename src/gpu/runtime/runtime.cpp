#include "gpu/runtime/runtime.hpp"

#include "gpu/runtime/fork.hpp"
#include "gpu/runtime/report.hpp"

namespace wgx::webgpu {
namespace {

constexpr std::uint64_t max_in_flight = 16;
// A larger one would take too much staging memory.
constexpr std::uint64_t most_queued_download = std::uint64_t{48} << 20;

std::uint64_t pool_bytes(const Adapter& adapter, const DeviceOptions& options) {
  return options.max_pool_bytes.value_or(std::uint64_t{adapter.info.kind == "discrete" ? 2U : 1U} << 30);
}

// Other kinds have no memory but the host's.
Budget::Ask free_memory_of(const Adapter& adapter) {
  if (adapter.info.kind != "discrete" || adapter.adopted) return [] { return std::nullopt; };
  return [&adapter] { return free_memory(adapter); };
}

}  // namespace

Runtime::Runtime(const Adapter& adapter, const DeviceOptions& options)
    : context_(std::make_shared<Context>(adapter, capabilities(adapter, options), options.cache_dir.value_or(""))),
      memory_(std::make_shared<Memory>(context_, pool_bytes(adapter, options), options.max_memory_bytes)),
      budget_(free_memory_of(adapter)),
      guard_(Guard::is_wanted() ? std::make_unique<Guard>(*context_) : nullptr),
      pipelines_(*context_, guard_.get()),
      stream_(*context_, *memory_),
      transfers_(*context_, stream_, mutex) {}

Runtime::~Runtime() { memory_->pool.close(); }

std::shared_ptr<backend::Storage> Runtime::allocate(std::uint64_t bytes) {
  const auto make = [&](std::uint64_t size) {
    if (!budget_.admits(size)) context_->refuse_buffer(size);
    return std::make_unique<Memory::Allocation>(
        context_->create_buffer(size + (guard_ ? Guard::margin : 0), storage_usage), context_->next_id(),
        memory_->freed);
  };
  // Released buffers come back once the work that uses them is done. This is the one wait under the mutex.
  const auto settle = [&] {
    const std::uint64_t submit = stream_.flush();
    context_->wait_until([&] { return stream_.has_finished(submit); }, false);
  };
  auto buffer = std::make_shared<PooledBuffer>(memory_, bytes, memory_->pool.take(bytes, make, settle));
  if (guard_) guard_->fill(*buffer, stream_);
  if (observer != nullptr) observer->allocated(*buffer);
  return buffer;
}

std::unique_ptr<backend::Report> Runtime::new_report() {
  // Cached bind groups keep old reports alive. A loop makes one for each read, so they are dropped only now and then.
  if (++reports_ % 256 == 0) ++memory_->freed;
  return std::make_unique<Report>(*context_, stream_);
}

template <class Work>
void Runtime::time(Work& work) {
  if (!timer_) return;
  std::uint64_t bytes = 0;
  for (const Binding& binding : work.bindings) bytes += std::min(binding.bytes, binding.buffer->bytes());
  if (work.pipeline->reports) bytes -= Report::bytes;
  work.timestamps = timer_->add(*context_, *work.pipeline, bytes);
}

void Runtime::dispatch(Stream::Dispatch dispatch) {
  if (observer != nullptr) observer->dispatched(dispatch);
  time(dispatch);
  std::vector<Binding> guarded;
  if (guard_) dispatch.bindings = guarded = guard_->bindings(dispatch.bindings, dispatch.pipeline->signature.written);
  stream_.dispatch(std::move(dispatch));
}

void Runtime::dispatch(Stream::Launch launch) {
  time(launch);
  stream_.dispatch(std::move(launch));
}

std::shared_ptr<backend::Storage> Runtime::wrap(WGPUBuffer buffer, DType dtype, const Shape& shape) {
  constexpr std::string_view function = "wrap_buffer";
  if ((context_->api().BufferGetUsage(buffer) & storage_usage) != storage_usage)
    fail<ArgumentError>(function, "the buffer needs the usages Storage, CopySrc and CopyDst");
  const std::uint64_t bytes = element_count(shape) * itemsize(dtype);
  const std::uint64_t needed = round_up(std::max<std::uint64_t>(bytes, 1), 16);
  if (const std::uint64_t size = context_->api().BufferGetSize(buffer); size < needed) {
    fail<ShapeError>(function, "{} of shape {} needs a buffer of {} bytes, a multiple of 16, and this one has {}",
                     dtype, shape, needed, size);
  }
  // A second storage would hide that two tensors share the memory, and WebGPU refuses to read one and write the other.
  const auto known = shared_.find(buffer);
  if (auto storage = known != shared_.end() ? known->second.lock() : nullptr) {
    if (storage->bytes() < bytes) {
      fail<ArgumentError>(function,
                          "a tensor still holds the first {} bytes of this buffer, and {} of shape {} is larger",
                          storage->bytes(), dtype, shape);
    }
    return storage;
  }
  // Another device's buffer, or a destroyed one, would otherwise only show at a submit, which ends the device.
  context_->share();
  const std::string error = context_->attempt([&] {
    const EncoderHandle encoder =
        context_->own(context_->api().DeviceCreateCommandEncoder(context_->device(), nullptr));
    context_->api().CommandEncoderClearBuffer(encoder.get(), buffer, 0, 4);
    const CommandBufferHandle never_submitted =
        context_->own(context_->api().CommandEncoderFinish(encoder.get(), nullptr));
  });
  if (!error.empty()) fail<ArgumentError>(function, "the device cannot use this buffer: {}", error);
  auto storage = std::make_shared<WrappedBuffer>(memory_, buffer, bytes);
  share(storage);
  return storage;
}

void Runtime::share(const std::shared_ptr<backend::Storage>& storage) {
  storage->external = true;
  std::erase_if(shared_, [](const auto& entry) { return entry.second.expired(); });
  shared_[Buffer::of(*storage).handle()] = storage;
}

std::unique_ptr<Buffer> Runtime::new_state(std::uint64_t bytes) {
  return std::make_unique<OwnBuffer>(*context_, bytes);
}

void Runtime::upload(const backend::Storage& storage, std::span<const std::byte> bytes) {
  transfers_.upload(Buffer::of(storage), bytes);
  uploaded_ += bytes.size();
}

void Runtime::download(const backend::Storage& storage, std::uint64_t offset, std::span<std::byte> bytes) {
  await_turn();
  transfers_.download(Buffer::of(storage).handle(), offset, bytes);
  downloaded_ += bytes.size();
}

backend::Readback Runtime::start_download(const backend::Storage& storage, std::uint64_t offset, std::uint64_t bytes) {
  if (bytes > most_queued_download || offset % 4 != 0) return backend::Runtime::start_download(storage, offset, bytes);
  downloaded_ += bytes;
  return transfers_.start_download(Buffer::of(storage).handle(), offset, bytes);
}

backend::Readback Runtime::write_to_host(std::uint64_t bytes, const std::function<void(const Buffer&)>& kernel) {
  backend::Readback readback = transfers_.download_from(bytes, kernel);
  if (readback) downloaded_ += bytes;
  return readback;
}

void Runtime::synchronize() {
  await_turn();
  std::unique_lock lock(mutex);
  require_open();
  const std::uint64_t submit = stream_.flush();
  lock.unlock();
  context_->wait_until([&] { return stream_.has_finished(submit); });
  if (guard_) guard_->check(transfers_);
}

void Runtime::throttle() {
  if (stream_.in_flight() > max_in_flight) context_->wait_until([&] { return stream_.in_flight() <= max_in_flight; });
}

// Lavapipe's submit waits for the one before it, where no stop request and no Ctrl-C can reach it.
void Runtime::await_turn() {
  if (stream_.in_flight() == 0 || !context_->capabilities().is_software()) return;
  context_->wait_until([&, last = stream_.last_submit()] { return stream_.has_finished(last); });
}

void Runtime::await_before_exit() {
  if (is_forked || status() != DeviceStatus::open || !may_be_software(context_->capabilities().info)) return;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  try {
    context_->wait_until(
        [&, last = stream_.last_submit()] {
          return stream_.has_finished(last) || std::chrono::steady_clock::now() > deadline;
        },
        false);
  } catch (const Error& error) {
    log_message(LogLevel::debug, error.what());
  }
}

void Runtime::close() {
  const std::scoped_lock lock(mutex);
  context_->end(DeviceStatus::closed, "the tensor's device was closed");
  memory_->pool.close();
  stream_.discard();
}

void Runtime::start_profile() {
  const std::scoped_lock lock(mutex);
  if (!timer_) timer_.emplace();
}

Profile Runtime::stop_profile() {
  std::unique_lock lock(mutex);
  std::optional<Timer> timer = std::exchange(timer_, std::nullopt);
  if (!timer) return {};
  timer->resolve(stream_);
  lock.unlock();
  synchronize();
  return std::move(*timer).collect(*context_, transfers_);
}

void Runtime::reset_counters() {
  const std::scoped_lock lock(mutex);
  stream_.dispatches = stream_.submits = pipelines_.compiles = 0;
  uploaded_ = downloaded_ = 0;
  memory_->pool.reset_peak();
}

Counters Runtime::counters() {
  const std::scoped_lock lock(mutex);
  Counters counters{.dispatches = stream_.dispatches,
                    .submits = stream_.submits,
                    .compiles = pipelines_.compiles,
                    .bytes_uploaded = uploaded_,
                    .bytes_downloaded = downloaded_};
  memory_->pool.report(counters);
  return counters;
}

}  // namespace wgx::webgpu
