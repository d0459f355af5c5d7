// Zig brings logarithms of its own, which are wrong for subnormal numbers. These take their place with Windows'.
#ifdef __MINGW32__
#include "platform/library.hpp"

#define WGX_FORWARD(name)                                                                      \
  extern "C" double name(double x) {                                                           \
    static const auto* const library = new wgx::platform::Library("ucrtbase.dll");             \
    static const auto function = reinterpret_cast<double (*)(double)>(library->symbol(#name)); \
    return function(x);                                                                        \
  }
WGX_FORWARD(log)
WGX_FORWARD(log2)
WGX_FORWARD(log10)
#endif
