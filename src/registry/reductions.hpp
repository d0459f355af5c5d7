// The forms that reductions share.
#pragma once

#include "registry/registry.hpp"
#include "wgx/reduce.hpp"

namespace wgx::registry {

using Reducer = Tensor (*)(const Tensor&, const Axes&, const ReduceOptions&);

inline void add_reduction(Table& t, std::string_view name, std::string_view summary, Reducer function) {
  t.add(name, "x, axis=None, keepdims=False", summary,
        [=](const Tensor& x, const Axes& axes, bool keepdims) { return function(x, axes, {keepdims}); });
}

// One that takes a dtype too.
inline void add_total(Table& t, std::string_view name, std::string_view summary, Reducer function) {
  t.add(name, "x, axis=None, keepdims=False, dtype=None", summary,
        [=](const Tensor& x, const Axes& axes, bool keepdims, MaybeDType dtype) {
          return function(x, axes, {keepdims, dtype});
        });
}

inline void add_spread(Table& t, std::string_view name, std::string_view summary, decltype(&var) function) {
  t.add(name, "x, axis=None, correction=0, keepdims=False", summary,
        [=](const Tensor& x, const Axes& axes, std::optional<double> correction, bool keepdims) {
          return function(x, axes, {keepdims, correction.value_or(0)});
        });
}

}  // namespace wgx::registry
