// The host's processors and memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace wgx::platform {

// How many this process may use.
int count_processors();
// What the CPU quotas of its control groups come to, rounded up. `root` holds proc/ and sys/.
std::optional<int> processor_quota(const std::filesystem::path& root = "/");
std::string processor_name();

// With all that Highway takes to come with each.
enum class X86Vectors : std::uint8_t { sse2, avx2, avx512 };
X86Vectors widest_x86_vectors();

// Into the second cache. It is only a hint.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address, 0, 2);
#endif
}

struct FreeMemory {
  void operator()(std::byte* memory) const;
};
using Memory = std::unique_ptr<std::byte, FreeMemory>;

// Null if there is no room. A large block gets huge pages, where the system has them.
Memory allocate_aligned(std::size_t bytes, std::size_t alignment);
// The same for zeros. Except on Windows, their pages are mapped only once they are touched.
Memory allocate_zeros(std::size_t bytes);

}  // namespace wgx::platform
