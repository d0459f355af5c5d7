// OpenBLAS, made safe to call from our own threads.
#pragma once

#include <mutex>

#include "cpu/cblas.hpp"

namespace wgx::cpu {

// While it lives, `callers` threads may call OpenBLAS, and nobody else in wgx does.
class BlasLease {
 public:
  // It gives fewer if memory is short, and raises OutOfMemoryError rather than none.
  explicit BlasLease(int wanted);
  BlasLease(const BlasLease&) = delete;
  BlasLease& operator=(const BlasLease&) = delete;
  ~BlasLease();

  [[nodiscard]] int callers() const { return callers_; }

 private:
  std::unique_lock<std::mutex> lock_;
  int callers_;
  [[maybe_unused]] int own_threads_;  // OpenBLAS's setting, to put back.
};

}  // namespace wgx::cpu
