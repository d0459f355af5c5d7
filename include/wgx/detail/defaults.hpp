#pragma once

#include "wgx/detail/api.hpp"

namespace wgx::detail {

/// While one lives, it says whether this thread's makers, lists and positions give 64 bits, as NumPy's do. Outside of
/// any they give 32.
class WGX_API Defaults {
 public:
  explicit Defaults(bool wide);
  Defaults(const Defaults&) = delete;
  Defaults& operator=(const Defaults&) = delete;
  ~Defaults();

  static bool are_wide();

 private:
  bool outer_;
};

}  // namespace wgx::detail
