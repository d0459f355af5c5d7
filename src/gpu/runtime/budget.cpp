#include "gpu/runtime/budget.hpp"
#include "platform/library.hpp"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <limits>

namespace wgx::webgpu {
namespace {

// For the driver, and for the blocks that wgpu cuts small buffers from.
constexpr std::uint64_t reserve = std::uint64_t{64} << 20;
// Other processes take memory too, so an answer is good for no more than this.
constexpr std::uint64_t most_allowance = std::uint64_t{256} << 20;

// An instance beside wgpu's, which does not show its own.
class Vulkan {
 public:
  Vulkan() : loader_(platform::vulkan_loader()) {
    find_ = reinterpret_cast<PFN_vkGetInstanceProcAddr>(loader_.symbol("vkGetInstanceProcAddr"));
    if (find_ == nullptr) return;
    const VkApplicationInfo program{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &program};
    if (function<PFN_vkCreateInstance>("vkCreateInstance")(&info, nullptr, &instance_) != VK_SUCCESS) return;
    const auto list = function<PFN_vkEnumeratePhysicalDevices>("vkEnumeratePhysicalDevices");
    std::uint32_t count = 0;
    list(instance_, &count, nullptr);
    std::vector<VkPhysicalDevice> devices(count);
    if (list(instance_, &count, devices.data()) != VK_SUCCESS) return;
    for (VkPhysicalDevice device : devices) {
      VkPhysicalDeviceProperties properties{};
      function<PFN_vkGetPhysicalDeviceProperties>("vkGetPhysicalDeviceProperties")(device, &properties);
      if (properties.apiVersion >= VK_API_VERSION_1_1) devices_.emplace_back(properties.deviceName, device);
    }
  }
  Vulkan(const Vulkan&) = delete;
  Vulkan& operator=(const Vulkan&) = delete;
  // Drivers unload at exit in no reliable order.
  ~Vulkan() = delete;

  // Cards of one name come in the same order in every instance.
  [[nodiscard]] std::optional<std::uint64_t> free_memory(std::string_view name, std::ptrdiff_t namesakes_before) const {
    for (const auto& [each, device] : devices_) {
      if (each == name && namesakes_before-- == 0) return free_memory(device);
    }
    return {};
  }

 private:
  template <class Function>
  [[nodiscard]] Function function(const char* name) const {
    return reinterpret_cast<Function>(find_(instance_, name));
  }

  [[nodiscard]] std::optional<std::uint64_t> free_memory(VkPhysicalDevice device) const {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT heaps{.sType =
                                                        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 memory{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &heaps};
    function<PFN_vkGetPhysicalDeviceMemoryProperties2>("vkGetPhysicalDeviceMemoryProperties2")(device, &memory);
    std::optional<std::uint64_t> most;
    for (std::uint32_t i = 0; i < memory.memoryProperties.memoryHeapCount; ++i) {
      const bool is_own = (memory.memoryProperties.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0;
      const std::uint64_t budget = heaps.heapBudget[i];  // A driver without the extension leaves it 0.
      if (is_own && budget > 0) most = std::max(most.value_or(0), budget - std::min(budget, heaps.heapUsage[i]));
    }
    return most;
  }

  platform::Library loader_;
  PFN_vkGetInstanceProcAddr find_ = nullptr;
  VkInstance instance_ = VK_NULL_HANDLE;
  std::vector<std::pair<std::string, VkPhysicalDevice>> devices_;
};

}  // namespace

std::optional<std::uint64_t> free_memory(const Adapter& adapter) {
  if (adapter.adopted || adapter.graphics_api != GraphicsApi::vulkan) return {};
  static const Vulkan* const vulkan = new Vulkan;
  return vulkan->free_memory(adapter.info.name, adapter.namesakes_before);
}

bool Budget::admits(std::uint64_t bytes) {
  if (bytes <= allowance_) {
    allowance_ -= bytes;
    return true;
  }
  const std::uint64_t room = free_memory_().value_or(std::numeric_limits<std::uint64_t>::max());
  const bool fits = room >= reserve && room - reserve >= bytes;
  allowance_ = fits ? std::min(room - reserve - bytes, most_allowance) : 0;
  return fits;
}

}  // namespace wgx::webgpu
