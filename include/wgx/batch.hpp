/// Many calls at once, with their uploads, kernels and downloads overlapped.
#pragma once

#include <exception>

#include "wgx/pipe.hpp"

namespace wgx {

/// What became of one item.
class WGX_API Outcome {
 public:
  explicit Outcome(Results results) : results_(std::move(results)) {}
  explicit Outcome(const std::exception_ptr& error) { error_ = error; }

  [[nodiscard]] bool ok() const { return !error_; }
  /// Its results, on the CPU device. If it failed, this raises its error, which names the item.
  [[nodiscard]] const Results& results() const;
  /// That error's message, or "".
  [[nodiscard]] std::string error() const;

 private:
  Results results_;
  std::exception_ptr error_;
};

/// Told how many are done, and how many there are.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

struct BatchOptions {
  /// Called after each item, on the thread that runs the batch.
  Progress progress{};
  /// After a stop, items that were queued finish, and the rest fail with CancelledError.
  std::stop_token stop{};
  /// For each item that does not name its own: see RunOptions.
  std::optional<DType> dtype{};
  std::optional<Device> device{};
};

struct Job {
  Operation operation;
  Inputs inputs;
  RunOptions options{};
};

// These give an outcome for each item, in order. One that fails does not stop the others. The device holds only a few
// items at a time.

WGX_API std::vector<Outcome> run_many(const std::vector<Job>& jobs, const BatchOptions& options = {});
WGX_API std::vector<Outcome> run_batch(const Operation& operation, const std::vector<Inputs>& items,
                                       const BatchOptions& options = {});
WGX_API std::vector<Outcome> run_batch(const Pipe& pipe, const std::vector<Input>& items,
                                       const BatchOptions& options = {});
/// Each item, a tensor or host data, is fed to the operation or the pipe as a pipe's data is.
template <std::convertible_to<Input> Item>
std::vector<Outcome> run_batch(const Pipe& pipe, const std::vector<Item>& items, const BatchOptions& options = {}) {
  return run_batch(pipe, std::vector<Input>(items.begin(), items.end()), options);
}
template <std::convertible_to<Input> Item>
std::vector<Outcome> run_batch(const Operation& operation, const std::vector<Item>& items,
                               const BatchOptions& options = {}) {
  return run_batch(pipe().then(operation), items, options);
}

}  // namespace wgx
