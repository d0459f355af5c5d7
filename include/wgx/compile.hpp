/// Scheduling a function as a whole.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "wgx/detail/api.hpp"

namespace wgx {

namespace detail {
class Plans;

WGX_API std::shared_ptr<Plans> new_plans();
WGX_API void run_compiled(Plans& plans, const std::function<void()>& body);
}  // namespace detail

/// What compile() gives. Copies share their plans, and threads may share one if they may share the function.
template <class Function>
class Compiled {
 public:
  explicit Compiled(Function function) : function_(std::move(function)) {}

  template <class... Arguments>
  auto operator()(Arguments&&... arguments) const {
    using Result = std::decay_t<std::invoke_result_t<Function&, Arguments...>>;
    const auto call = [&]() -> Result { return std::invoke(function_, std::forward<Arguments>(arguments)...); };
    if constexpr (std::is_void_v<Result>) {
      detail::run_compiled(*plans_, call);
    } else {
      std::optional<Result> result;
      detail::run_compiled(*plans_, [&] { result.emplace(call()); });
      return *std::move(result);  // NOLINT(bugprone-unchecked-optional-access): it is set, or that has raised.
    }
  }

 private:
  mutable Function function_;
  std::shared_ptr<detail::Plans> plans_ = detail::new_plans();
};

/// The same function, whose work on tensors is fused as a whole, planned once, and from then on replayed.
///
/// C++ cannot tell what a function reads, so its body runs in each call, and only notes its work. Arguments and results
/// can thus be of any type, and all that it captures is seen as it is. Reading a tensor that it has made, or selecting
/// by a mask, raises ArgumentError.
template <class Function>
Compiled<Function> compile(Function function) {
  return Compiled<Function>(std::move(function));
}

}  // namespace wgx
