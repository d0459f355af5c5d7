// Large copies on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

namespace wgx {

// Whether a copy's destination goes through the caches. That is a loss where the whole of it is larger than they are.
enum class Caches : std::uint8_t { use, bypass };

inline Caches caches_for(std::size_t whole_bytes) {
  return whole_bytes < std::size_t{32} << 20 ? Caches::use : Caches::bypass;
}

// memcpy, on several threads if it is large.
void parallel_copy(void* destination, const void* source, std::size_t bytes, std::optional<Caches> caches = {});

// The same for one of a series of copies, through the caches. The calling thread runs `meanwhile`, and then helps.
void parallel_copy_while(void* destination, const void* source, std::size_t bytes,
                         const std::function<void()>& meanwhile);

}  // namespace wgx
