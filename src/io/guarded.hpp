// libpng and libjpeg report errors by longjmp. This turns those into exceptions.
#pragma once

#include <array>
#include <csetjmp>

#include "core/file.hpp"

namespace wgx::io {

struct Guard {
  std::jmp_buf jump{};
  std::array<char, 256> message{};
  bool is_out_of_memory = false;

  // For the library's error callback.
  [[noreturn]] void escape(const char* why) {
    std::snprintf(message.data(), message.size(), "%s", why);
    std::longjmp(jump, 1);  // NOLINT(*-setjmp-longjmp)
  }

  // The jump skips destructors, so `calls` must make no object that has one.
  template <class Calls>
  void run(std::string_view failure, Calls calls) {
    if (setjmp(jump) == 0) return static_cast<void>(calls());  // NOLINT(*-setjmp-longjmp)
    if (is_out_of_memory) throw std::bad_alloc();
    refuse("{}: {}", failure, message.data());
  }
};

}  // namespace wgx::io
