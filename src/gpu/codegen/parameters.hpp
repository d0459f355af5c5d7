// The run-time parameters of a kernel: the words of its struct `p`, with their names.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wgx::wgsl {

class Parameters {
 public:
  Parameters() {
    constexpr std::size_t usual = 32;
    names_.reserve(usual);
    words_.reserve(usual);
    add("zero", 0);  // See keep() in math/bits.wgsl.
  }

  // The member is `name`, `name3` or `name3_1`. A negative value wraps, as the kernel's arithmetic does.
  void add(const char* name, std::int64_t value, std::size_t first = none, std::size_t second = none) {
    names_.push_back({name, static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(second)});
    words_.push_back(static_cast<std::uint32_t>(value));
  }

  [[nodiscard]] const std::vector<std::uint32_t>& words() const { return words_; }

  [[nodiscard]] std::string declaration() const {
    std::string members;
    for (const Name& name : names_) {
      members.append(" ").append(name.stem);
      if (name.first != none) members += std::to_string(name.first);
      if (name.second != none) members.append("_").append(std::to_string(name.second));
      members += ": u32,";
    }
    return "struct Parameters {" + members + " }\n";
  }

 private:
  static constexpr std::uint16_t none = 0xffff;

  // No text is made unless a kernel is compiled.
  struct Name {
    const char* stem;
    std::uint16_t first;
    std::uint16_t second;
  };

  std::vector<Name> names_;
  std::vector<std::uint32_t> words_;
};

}  // namespace wgx::wgsl
