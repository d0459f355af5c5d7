// The declarations of a user's shader. wgpu-native has no reflection, so wgx reads them itself. Whatever is not needed
// for binding is left to the compiler to check.
#pragma once

#include <map>

#include "shader/wgsl/tokens.hpp"

namespace wgx::wgsl {

// The compiler recurses on these too.
inline constexpr std::size_t max_declarations = 4000;

struct Attribute {
  std::string_view name;
  Tokens arguments;
  Tokens whole;
};

// At the top of a module, or a struct's member or a function's parameter.
struct Declaration {
  enum class Kind : std::uint8_t { alias, constant, override_, variable, structure, function, field };

  Kind kind = Kind::field;
  const Token* name = nullptr;
  std::vector<Attribute> attributes{};
  Tokens type{};
  Tokens value{};                     // Or a function's body, with its braces.
  Tokens qualifiers{};                // A variable's address space and access.
  std::vector<Declaration> fields{};  // Members or parameters.

  // Null if it has none of that name.
  [[nodiscard]] const Attribute* attribute(std::string_view wanted) const;
  // "storage", "uniform", "workgroup" and so on, or "" for a texture or a sampler.
  [[nodiscard]] std::string_view space() const { return qualifiers.empty() ? "" : qualifiers[0].text; }
};

// It points into itself.
class Module {
 public:
  explicit Module(Source text);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  // Null if there is none.
  [[nodiscard]] const Declaration* find(std::string_view name) const;
  // What a type stands for, if it is the name of an alias.
  [[nodiscard]] Tokens unaliased(Tokens type) const;
  [[noreturn]] void fail_at(const Token& token, std::string_view message) const { source.fail_at(token.at, message); }

  const Source source;
  const std::vector<Token> tokens;
  // Each `enable` directive, with its semicolon.
  std::vector<Tokens> enables;
  std::vector<Declaration> declarations;

 private:
  std::map<std::string_view, std::size_t> places_;
};

}  // namespace wgx::wgsl
