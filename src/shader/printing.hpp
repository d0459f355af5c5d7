// print() in a user's shader. Threads append lines to a buffer, which the host sorts and formats.
//
// The buffer starts with a 64-bit count. A line is its format's number, the thread's id, and the bits of its values.
#pragma once

#include "shader/wgsl/analysis.hpp"

namespace wgx::shader {

class Prints {
 public:
  // From one launch.
  static constexpr std::uint32_t most_lines = 10000;

  // Those among the items. Raises if a format does not suit its values.
  Prints(const wgsl::Analysis& analysis, std::span<const wgsl::Node* const> items);

  [[nodiscard]] bool empty() const { return formats_.empty(); }
  [[nodiscard]] std::uint32_t line_words() const { return line_words_; }
  [[nodiscard]] std::uint64_t buffer_bytes() const { return 8 + std::uint64_t{4} * most_lines * line_words_; }
  // The signature and body of a function that prints that call's values.
  [[nodiscard]] std::string function_for(const wgsl::Node& call) const;
  // Gives the lines to the print callback.
  void show(std::span<const std::uint32_t> buffer, std::string_view label) const;

 private:
  struct Format {
    const wgsl::Node* call;
    std::vector<std::string> pieces;  // Round the values.
    std::vector<wgsl::TypePtr> types;
  };

  void add(const wgsl::Analysis& analysis, const wgsl::Node& call);

  std::vector<Format> formats_;
  std::uint32_t line_words_ = 4;
};

// While one lives, lines go to stderr and nowhere else, since stdout carries data.
class StdoutInUse {
 public:
  StdoutInUse();
  StdoutInUse(const StdoutInUse&) = delete;
  StdoutInUse& operator=(const StdoutInUse&) = delete;
  ~StdoutInUse();
};

}  // namespace wgx::shader
