// Keeps freed blocks of memory for reuse, up to a cap.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "core/fork_mutex.hpp"
#include "core/numbers.hpp"
#include "wgx/device_info.hpp"

namespace wgx {

// `Block` owns memory and frees it when destroyed. Any thread may call anything.
template <class Block>
class Pool {
 public:
  Pool(std::uint64_t max_block_bytes, std::uint64_t max_kept_bytes, std::optional<std::uint64_t> max_live_bytes = {})
      : max_block_(max_block_bytes), max_kept_(max_kept_bytes), max_live_(max_live_bytes) {}

  // A block for `bytes`: a kept one, else make(capacity). If that runs out of memory, all kept blocks are freed,
  // settle() is called to let the memory come back, and it is tried once more.
  template <class Make, class Settle>
  Block take(std::uint64_t bytes, Make make, Settle settle) {
    if (bytes > max_block_) {
      fail<TooLargeError>("allocate", "a tensor needs {} bytes, and this device's limit on one buffer is {}", bytes,
                          max_block_);
    }
    const std::uint64_t size = capacity(bytes);
    std::unique_lock lock(mutex_);
    if (max_live_ && live_bytes_ + bytes > *max_live_) {
      fail<OutOfMemoryError>("allocate", "a tensor needs {} bytes, {} are in use, and this device's cap is {}", bytes,
                             live_bytes_, *max_live_);
    }
    // The newest is the likeliest to be in a cache.
    const auto found = std::find_if(kept_.rbegin(), kept_.rend(), [&](const auto& kept) { return kept.first == size; });
    Block block;
    if (found != kept_.rend()) {
      block = std::move(found->second);
      kept_.erase(std::next(found).base());
      kept_bytes_ -= size;
    } else {
      lock.unlock();
      try {
        block = make(size);
      } catch (const OutOfMemoryError&) {
        clear();
        settle();
        block = make(size);
      }
      lock.lock();
    }
    live_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, live_bytes_);
    return block;
  }

  // Takes back what take(bytes) gave.
  void give(std::uint64_t bytes, Block block, bool reusable = true) noexcept {
    const std::uint64_t size = capacity(bytes);
    const std::scoped_lock lock(mutex_);
    live_bytes_ -= bytes;
    if (!reusable || size > max_kept_) return;
    while (kept_bytes_ + size > max_kept_ || kept_.size() == max_blocks) {
      kept_bytes_ -= kept_.front().first;
      kept_.erase(kept_.begin());
    }
    kept_.emplace_back(size, std::move(block));
    kept_bytes_ += size;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    kept_.clear();
    kept_bytes_ = 0;
  }

  // Frees what is kept, and keeps nothing from now on.
  void close() {
    std::unique_lock lock(mutex_);
    max_kept_ = 0;
    lock.unlock();
    clear();
  }

  void report(Counters& counters) {
    const std::scoped_lock lock(mutex_);
    counters.live_bytes = live_bytes_;
    counters.peak_bytes = peak_bytes_;
    counters.pooled_bytes = kept_bytes_;
  }

  void reset_peak() {
    const std::scoped_lock lock(mutex_);
    peak_bytes_ = live_bytes_;
  }

 private:
  static constexpr std::size_t max_blocks = 1024;

  // Eight sizes to each doubling, so that near sizes share blocks and at most an eighth is wasted.
  [[nodiscard]] std::uint64_t capacity(std::uint64_t bytes) const {
    const std::uint64_t step = std::max<std::uint64_t>(256, std::bit_floor(bytes) / 8);
    return std::min(round_up(std::max<std::uint64_t>(bytes, 1), step), round_up(max_block_, 16));
  }

  static std::vector<std::pair<std::uint64_t, Block>> reserved() {
    std::vector<std::pair<std::uint64_t, Block>> list;
    list.reserve(max_blocks);  // So that give() cannot fail.
    return list;
  }

  ForkMutex mutex_;
  std::uint64_t max_block_;
  std::uint64_t max_kept_;
  std::optional<std::uint64_t> max_live_;
  std::vector<std::pair<std::uint64_t, Block>> kept_ = reserved();  // By capacity, the oldest first.
  std::uint64_t kept_bytes_ = 0;
  std::uint64_t live_bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
};

}  // namespace wgx
