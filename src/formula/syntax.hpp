// From a formula's text to its syntax tree.
#pragma once

#include <string_view>
#include <vector>

#include "core/fail.hpp"
#include "registry/value.hpp"

namespace wgx::formula {

using registry::Converter;
using registry::Integer;
using registry::None;
using registry::Sequence;
using registry::Value;

// The source's line that holds byte `at`, with a caret under it. It is for the end of an error's message.
std::string excerpt(std::string_view source, std::size_t at);

template <class E = ArgumentError>
[[noreturn]] void fail_at(std::string_view source, std::size_t at, const std::string& message) {
  fail<E>("eval", "{}{}", message, excerpt(source, at));
}

struct Token {
  enum class Kind : std::uint8_t { literal, name, symbol, separator, end };

  Kind kind{};
  std::string_view text;
  std::size_t at = 0;
  Value value{};
};

std::vector<Token> tokenize(std::string_view source);

// Runs of operators, calls and indices are flat lists, so only real nesting makes the tree deep.
struct Syntax {
  enum class Kind : std::uint8_t {
    literal,
    name,
    tuple,
    list,
    slice,        // Three children.
    unary,        // `text` is the operator.
    call,         // `text` is the function; children are arguments and keywords.
    keyword,      // `text` = its child.
    comparisons,  // The first operand, then `binary` links.
    chain,        // The first operand, then links:
    binary,       //   `text` is the operator, and its child the right side;
    method,       //   as `call`;
    attribute,    //   .`text`;
    index,        //   [its child].
    assignment,   // A target and a value. `text` is "=", "+=" and so on.
  };

  Kind kind{};
  std::size_t at = 0;
  std::string_view text{};
  std::vector<Syntax> children{};
  Value value{};
};

// The statements, of which there is at least one. They point into `source`.
std::vector<Syntax> parse(std::string_view source);

}  // namespace wgx::formula
