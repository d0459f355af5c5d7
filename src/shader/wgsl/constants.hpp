// Works out the constant expressions that binding depends on: the sizes of arrays and workgroups, and attributes.
#pragma once

#include "shader/wgsl/module.hpp"

namespace wgx::wgsl {

// Values for a module's overrides, by name.
using Overrides = std::map<std::string, double, std::less<>>;

class Constants {
 public:
  struct Value {
    std::vector<double> parts;  // One, or a vector's.
    bool is_float = false;
  };

  explicit Constants(const Module& module, Overrides overrides = {})
      : module_(module), overrides_(std::move(overrides)) {}

  Value evaluate(Tokens expression);
  // The same for what must be an integer from 0 to 2^32 - 1.
  std::uint32_t whole(Tokens expression);

 private:
  Value binary(const Token*& next, const Token* end, int least_precedence);
  Value unary(const Token*& next, const Token* end);
  Value primary(const Token*& next);
  Value named(const Token& name);
  [[nodiscard]] Value literal(const Token& token) const;
  Value call(const Token& function, Tokens type, Tokens arguments);
  [[noreturn]] void refuse(const Token& token) const;

  const Module& module_;
  Overrides overrides_;
  std::map<std::string_view, Value> known_;
  int depth_ = 0;
};

}  // namespace wgx::wgsl
