#include "wgx/device.hpp"

#include <map>

#include "cpu/backend.hpp"
#include "gpu/backend.hpp"
#include "tensor/access.hpp"
#include "tensor/device_options.hpp"

namespace wgx {

struct detail::DeviceState {
  explicit DeviceState(DeviceOptions checked)
      : options(std::move(checked)),
        adapter(choose_adapter(options)),
        info(adapter != nullptr ? webgpu::capabilities(*adapter, options).info : cpu::describe(options)) {}

  // The last opening, or null.
  BackendPtr current() {
    const std::scoped_lock lock(mutex);
    return backend;
  }

  const DeviceOptions options;
  const webgpu::Adapter* const adapter;
  const DeviceInfo info;
  std::mutex mutex;
  BackendPtr backend;
};

namespace {

using detail::Access;
using detail::DeviceState;

struct Registry {
  std::mutex mutex;
  std::map<const webgpu::Adapter*, std::shared_ptr<DeviceState>> shared;
  std::optional<Device> default_device;
  std::vector<std::weak_ptr<backend::Backend>> opened;
};

Registry& registry() {
  // Never destroyed: tensors in other static objects may outlive it.
  static auto* const instance = new Registry;
  return *instance;
}

std::shared_ptr<DeviceState> shared_state(const std::string& name) {
  const DeviceOptions options = with_environment({.device = name});
  const webgpu::Adapter* adapter = choose_adapter(options);
  const std::scoped_lock lock(registry().mutex);
  std::shared_ptr<DeviceState>& state = registry().shared[adapter];
  if (!state) state = std::make_shared<DeviceState>(options);
  return state;
}

BackendPtr new_backend(const std::shared_ptr<DeviceState>& state) {
  BackendPtr backend;
  if (state->adapter != nullptr) {
    backend = std::make_shared<gpu::Backend>(*state->adapter, state->options);
  } else {
    backend = std::make_shared<cpu::Backend>(state->options);
  }
  backend->owner = state;
  log_message(LogLevel::debug, text("opened {} ({})", state->info.id, state->info.name));
  const std::scoped_lock lock(registry().mutex);
  std::erase_if(registry().opened, [](const auto& weak) { return weak.expired(); });
  registry().opened.push_back(backend);
  return backend;
}

}  // namespace

BackendPtr open(const std::optional<Device>& device) {
  const std::shared_ptr<DeviceState> state = Access::state(device ? *device : default_device());
  const std::scoped_lock lock(state->mutex);
  if (!state->backend || state->backend->status() != DeviceStatus::open) state->backend = new_backend(state);
  // Tensors keep both their opening and their device alive, while those two form no cycle.
  return {std::make_shared<std::pair<BackendPtr, std::shared_ptr<DeviceState>>>(state->backend, state),
          state->backend.get()};
}

Device device_of(const backend::Backend& backend) {
  return Access::device(std::static_pointer_cast<DeviceState>(backend.owner.lock()));
}

Device::Device(const std::string& name) : state_(shared_state(name)) {}
Device::Device(const char* name) : Device(std::string(name != nullptr ? name : "")) {}
Device::Device(const DeviceOptions& options) : state_(std::make_shared<DeviceState>(with_environment(options))) {}

const DeviceInfo& Device::info() const { return state_->info; }

DeviceStatus Device::status() const {
  const BackendPtr backend = state_->current();
  return backend ? backend->status() : DeviceStatus::closed;
}

Counters Device::counters() const {
  const BackendPtr backend = state_->current();
  return backend ? backend->counters() : Counters{};
}

void Device::reset_counters() const {
  if (const BackendPtr backend = state_->current()) backend->reset_counters();
}

void Device::synchronize() const {
  if (const BackendPtr backend = state_->current()) backend->synchronize();
}

void Device::close() const {
  std::unique_lock lock(state_->mutex);
  const BackendPtr backend = std::exchange(state_->backend, nullptr);
  lock.unlock();
  if (backend) backend->close();
}

void Device::start_profile() const { open(*this)->start_profile(); }

std::vector<KernelProfile> Device::stop_profile() const {
  const BackendPtr backend = state_->current();
  return backend ? backend->stop_profile() : std::vector<KernelProfile>{};
}

std::vector<DeviceInfo> devices() {
  const DeviceOptions options = with_environment({.device = "auto"});
  std::vector<DeviceInfo> list;
  for (const webgpu::Adapter& adapter : webgpu::adapters()) list.push_back(webgpu::capabilities(adapter, options).info);
  list.push_back(cpu::describe(options));
  return list;
}

std::string missing_gpu_advice() {
  const webgpu::Adapter* best = webgpu::best_adapter({});
  return best != nullptr && !best->is_software() ? "" : webgpu::explain_missing_gpu();
}

Device default_device() {
  std::unique_lock lock(registry().mutex);
  std::optional<Device>& chosen = registry().default_device;
  if (chosen) return *chosen;
  lock.unlock();
  const Device named("");
  lock.lock();
  return chosen ? *chosen : chosen.emplace(named);
}

void set_default_device(const Device& device) {
  const std::scoped_lock lock(registry().mutex);
  registry().default_device = device;
}

void synchronize() {
  std::unique_lock lock(registry().mutex);
  const auto opened = registry().opened;
  lock.unlock();
  for (const auto& weak : opened) {
    const BackendPtr backend = weak.lock();
    if (backend && backend->status() == DeviceStatus::open) backend->synchronize();
  }
}

}  // namespace wgx
