#include "wgx/device.hpp"

#include <map>
#include <thread>

#include "core/fail.hpp"
#include "cpu/backend.hpp"
#include "device/device_options.hpp"
#include "device/device_state.hpp"
#include "gpu/kernels/backend.hpp"
#include "gpu/kernels/settings.hpp"
#include "gpu/runtime/choice.hpp"
#include "platform/fork.hpp"
#include "wgx/detail/dawn.hpp"

namespace wgx {

detail::DeviceState::DeviceState(DeviceOptions checked, std::unique_ptr<const webgpu::Adapter> adopted)
    : options(std::move(checked)),
      adopted(std::move(adopted)),
      adapter(this->adopted ? this->adopted.get() : choose_adapter(options)),
      info(adapter != nullptr ? webgpu::capabilities(*adapter, options).info : cpu::describe(options)),
      tuning(options, info) {}

namespace {

using detail::Access;
using detail::DeviceState;

struct Registry {
  std::mutex mutex;
  std::map<const webgpu::Adapter*, std::shared_ptr<DeviceState>> shared;
  std::optional<Device> default_device;
  std::vector<std::weak_ptr<backend::Backend>> opened;
  // During a fork.
  std::vector<BackendPtr> locked;
  bool has_locked_others = false;
};

void lock_for_fork();
void unlock_after_fork();

Registry& registry() {
  // Never destroyed: tensors in other static objects may outlive it.
  static auto* const instance = [] {
    platform::on_fork({lock_for_fork, unlock_after_fork, unlock_after_fork});
    return new Registry;
  }();
  return *instance;
}

// With the devices held, other threads soon stand still. If one does so inside a ForkMutex, it is let through.
void lock_for_fork() {
  constexpr int most_tries = 1000;  // This very thread may hold one, if it forks in a callback.
  for (int tries = 1;; ++tries) {
    registry().mutex.lock();
    for (const auto& weak : registry().opened) {
      if (const BackendPtr backend = weak.lock()) registry().locked.emplace_back(backend)->runtime().mutex.lock();
    }
    registry().has_locked_others = ForkMutex::try_lock_all();
    if (registry().has_locked_others || tries == most_tries) return;
    unlock_after_fork();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void unlock_after_fork() {
  if (registry().has_locked_others) ForkMutex::unlock_all();
  const std::vector<BackendPtr> locked = std::exchange(registry().locked, {});
  for (const BackendPtr& backend : locked) backend->runtime().mutex.unlock();
  registry().mutex.unlock();
}

Device shared_device(const std::string& name) {
  DeviceOptions options = with_environment({.device = name});
  const bool automatic = options.device == "auto";
  const webgpu::Adapter* adapter = choose_adapter(options);
  const std::scoped_lock lock(registry().mutex);
  std::shared_ptr<DeviceState>& state = registry().shared[adapter];
  options.device = adapter != nullptr ? adapter->info.id : "cpu";  // It serves every name for this hardware.
  if (!state) state = std::make_shared<DeviceState>(options);
  return Access::device(state, automatic);
}

// A copy, so that the caller can wait for each without the registry's lock.
std::vector<std::weak_ptr<backend::Backend>> opened_backends() {
  const std::scoped_lock lock(registry().mutex);
  return registry().opened;
}

// A software adapter compiles a kernel on its own thread, after the submit. That crashes if the compiler's static
// objects are being destroyed. They exist once a device is open, so a handler that is registered then runs before that.
void await_software_adapters() {
  for (const auto& weak : opened_backends()) {
    const BackendPtr backend = weak.lock();
    if (auto* gpu = dynamic_cast<gpu::Backend*>(backend.get())) gpu->runtime().await_before_exit();
  }
}

BackendPtr new_backend(const std::shared_ptr<DeviceState>& state) {
  BackendPtr backend;
  if (state->adapter != nullptr) {
    backend = std::make_shared<gpu::Backend>(*state->adapter, state->options);
    gpu::apply_tuning(state->tuning, gpu::Backend::of(*backend).policy);
    static std::once_flag once;
    if (webgpu::may_be_software(state->info)) std::call_once(once, std::atexit, await_software_adapters);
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
  if (!state->backend || state->backend->runtime().status() != DeviceStatus::open) state->backend = new_backend(state);
  // Tensors keep both their opening and their device alive, while those two form no cycle.
  return {std::make_shared<std::pair<BackendPtr, std::shared_ptr<DeviceState>>>(state->backend, state),
          state->backend.get()};
}

Device device_of(const backend::Backend& backend) {
  return Access::device(std::static_pointer_cast<DeviceState>(backend.owner.lock()));
}

Device::Device(const std::string& name) : Device(shared_device(name)) {}
Device::Device(const char* name) : Device(std::string(name != nullptr ? name : "")) {}
Device::Device(const DeviceOptions& options) : state_(std::make_shared<DeviceState>(with_environment(options))) {}

const DeviceInfo& Device::info() const { return state_->info; }

DeviceStatus Device::status() const {
  const BackendPtr backend = state_->current();
  return backend ? backend->runtime().status() : DeviceStatus::closed;
}

Counters Device::counters() const {
  const BackendPtr backend = state_->current();
  Counters counters = backend ? backend->runtime().counters() : Counters{};
  counters.fallbacks = state_->journal.fallbacks();
  return counters;
}

void Device::reset_counters() const {
  if (const BackendPtr backend = state_->current()) backend->runtime().reset_counters();
  state_->journal.clear();
}

void Device::synchronize() const {
  if (const BackendPtr backend = state_->current()) backend->runtime().synchronize();
}

void Device::close() const {
  std::unique_lock lock(state_->mutex);
  const BackendPtr backend = std::exchange(state_->backend, nullptr);
  lock.unlock();
  if (backend) backend->runtime().close();
}

void Device::start_profile() const { open(*this)->runtime().start_profile(); }

Profile Device::stop_profile() const {
  const BackendPtr backend = state_->current();
  return backend ? backend->runtime().stop_profile() : Profile{};
}

std::vector<DeviceInfo> devices() {
  const DeviceOptions options = with_environment({.device = "auto"});
  std::vector<DeviceInfo> list;
  for (const webgpu::Adapter& adapter : webgpu::adapters(options.runtime))
    list.push_back(webgpu::capabilities(adapter, options).info);
  list.push_back(cpu::describe(options));
  return list;
}

void detail::set_dawn_library(const std::string& path) { webgpu::set_dawn_library(path); }

std::string missing_gpu_advice() {
  const DeviceOptions options = with_environment({.device = "auto"});
  const webgpu::Adapter* best = webgpu::best_adapter(options);
  return best != nullptr && !best->is_software() ? "" : webgpu::explain_missing_gpu(options.runtime);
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

bool is_cpu(const Device& device) { return state_of(device).adapter == nullptr; }

bool stands_in_for_gpu(const Device& device) {
  if (!is_cpu(device)) return false;
  if (const std::optional<bool> automatic = Access::automatic(device)) return *automatic;
  if (state_of(device).options.device == "auto") return true;
  // The shared CPU device has two names, and a tensor does not know by which it was made.
  const Device usual = default_device();
  return usual == device && Access::automatic(usual).value_or(false);
}

Device shader_device(const std::optional<Device>& device) {
  const Device given = device ? *device : default_device();
  if (!is_cpu(given)) return given;
  if (!stands_in_for_gpu(given))
    fail<NoDeviceError>("device", "WGSL needs WebGPU, and the device is the CPU back end; use the device auto or gpu");
  DeviceState& state = state_of(given);
  if (state.options.device != "auto") return {"gpu"};
  DeviceOptions options = state.options;
  options.device = "gpu";
  const std::scoped_lock lock(state.mutex);
  return state.borrowed ? *state.borrowed : state.borrowed.emplace(options);
}

Profile profile(const std::function<void()>& work, const std::optional<Device>& device) {
  if (!work) fail<ArgumentError>("profile", "the function is empty");
  const Device profiled = device ? *device : default_device();
  profiled.start_profile();
  try {
    work();
  } catch (...) {
    if (profiled.status() == DeviceStatus::open) static_cast<void>(profiled.stop_profile());
    throw;
  }
  return profiled.stop_profile();
}

void synchronize() {
  for (const auto& weak : opened_backends()) {
    const BackendPtr backend = weak.lock();
    if (backend && backend->runtime().status() == DeviceStatus::open) backend->runtime().synchronize();
  }
}

}  // namespace wgx
