#include "core/copy.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/parallel.hpp"

namespace wgx {
namespace {

// Less than this is not worth a thread.
constexpr std::size_t share = std::size_t{512} << 10;

// Writes round the caches, as memcpy itself would if it were given the whole of a large copy and not a piece.
void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  std::memcpy(to, from, done);
  // A load waits for an earlier store to the same place in another page, so the loads of several lines go first.
  constexpr std::size_t vectors = 4 * line / sizeof(__m128i);
  for (; done + 4 * line <= bytes; done += 4 * line) {
    __m128i held[vectors];  // NOLINT(*-c-arrays): std::array drops a vector's attributes.
#pragma GCC unroll 16
    for (std::size_t i = 0; i < vectors; ++i)
      held[i] = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done) + i);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < vectors; ++i) _mm_stream_si128(reinterpret_cast<__m128i*>(to + done) + i, held[i]);
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

void copy_in_pieces(void* destination, const void* source, std::size_t bytes, Caches caches,
                    const std::function<void()>& meanwhile) {
  constexpr std::size_t enough_to_fill_the_bus = 16;
  // With many pieces, the threads that start late or run slowly take fewer, and all end together.
  constexpr std::size_t enough_pieces = 8 * enough_to_fill_the_bus;
  const std::size_t piece = std::clamp(std::bit_floor(bytes / enough_pieces), std::size_t{64} << 10, share);
  const auto copy = [&](std::int64_t i) {
    const std::size_t at = static_cast<std::size_t>(i) * piece;
    auto* to = static_cast<std::byte*>(destination) + at;
    const auto* from = static_cast<const std::byte*>(source) + at;
    if (caches == Caches::bypass) return copy_past_caches(to, from, std::min(piece, bytes - at));
    std::memcpy(to, from, std::min(piece, bytes - at));
  };
  const auto threads = static_cast<int>(std::min<std::size_t>(ceil_div(bytes, share), enough_to_fill_the_bus));
  parallel_for(static_cast<std::int64_t>(ceil_div(bytes, piece)), copy, threads, meanwhile);
}

}  // namespace

void parallel_copy(void* destination, const void* source, std::size_t bytes, std::optional<Caches> caches) {
  if (bytes <= share) {
    if (bytes > 0) std::memcpy(destination, source, bytes);
    return;
  }
  copy_in_pieces(destination, source, bytes, caches.value_or(caches_for(bytes)), {});
}

void parallel_copy_while(void* destination, const void* source, std::size_t bytes,
                         const std::function<void()>& meanwhile) {
  copy_in_pieces(destination, source, bytes, Caches::use, meanwhile);
}

}  // namespace wgx
