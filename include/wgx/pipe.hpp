/// Chains of operations.
#pragma once

#include "wgx/ops.hpp"

namespace wgx {

namespace detail {
struct Step {
  Operation operation;
  Inputs inputs;
  RunOptions options;
};
}  // namespace detail

/// `pipe(data).then("abs").then("clamp", {{"minVal", 0}, {"maxVal", 1}}).run()`.
///
/// Each output feeds the next step's input of its name, else `data`, else the first that has no value. Data stays on
/// the device, and elementwise steps fuse. A Pipe never changes, so it can be kept, extended and shared by threads.
class WGX_API Pipe {
 public:
  Pipe() = default;
  explicit Pipe(Input data) : data_(std::move(data)) {}

  /// A pipe with one more step. It keeps a copy of host data in `inputs`. The device and the stop token are run()'s.
  [[nodiscard]] Pipe then(const Operation& operation, const Inputs& inputs = {}, const RunOptions& options = {}) const;

  /// Queues the work, and otherwise behaves as wgx::run. The options, where set, are the last step's too.
  [[nodiscard]] Results run(const RunOptions& options = {}) const;
  /// The same on other data.
  Results operator()(const Input& data, const RunOptions& options = {}) const;

 private:
  friend struct detail::Access;

  std::optional<Input> data_;
  std::vector<detail::Step> steps_;
};

inline Pipe pipe() { return {}; }
inline Pipe pipe(Input data) { return Pipe(std::move(data)); }

}  // namespace wgx
