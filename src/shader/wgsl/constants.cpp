#include "shader/wgsl/constants.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <utility>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "core/strings.hpp"

namespace wgx::wgsl {
namespace {

using Value = Constants::Value;

// 0 for what is no operator.
int precedence(const Token& token) {
  if (token.is_one_of("*/%")) return 4;
  if (token.is_one_of("+-")) return 3;
  if (token.is_one_of("<>") && (&token + 1)->is(token.text)) return 2;
  return token.is_one_of("&|^") ? 1 : 0;
}

double operate(char op, double a, double b, bool is_float) {
  const auto bits = [](double value) { return saturate<std::int64_t>(value); };
  switch (op) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return is_float ? a / b : std::trunc(a / b);
    case '%': return std::fmod(a, b);
    case '<': return a * std::exp2(b);
    case '>': return std::floor(a / std::exp2(b));
    case '&': return static_cast<double>(bits(a) & bits(b));
    case '|': return static_cast<double>(bits(a) | bits(b));
    default: return static_cast<double>(bits(a) ^ bits(b));
  }
}

// A scalar stands for each part of a vector.
Value zip(const Value& a, const Value& b, const std::function<double(double, double)>& combine) {
  Value result{{}, a.is_float || b.is_float};
  for (std::size_t i = 0; i < std::max(a.parts.size(), b.parts.size()); ++i)
    result.parts.push_back(combine(a.parts[i % a.parts.size()], b.parts[i % b.parts.size()]));
  return result;
}

Value converted(Value value, bool to_float) {
  for (double& part : value.parts) part = to_float ? part : std::trunc(part);
  value.is_float = to_float;
  return value;
}

bool is_float_type(Tokens type) {
  return std::ranges::any_of(type, [](const Token& token) {
    return token.is("f32") || token.is("f16") || (token.text.starts_with("vec") && token.text.find_first_of("fh") == 4);
  });
}

}  // namespace

void Constants::refuse(const Token& token) const {
  module_.fail_at(token,
                  "wgx cannot work out this constant; write it with numbers, constants, overrides and arithmetic");
}

Value Constants::evaluate(Tokens expression) {
  const Token* next = expression.data();
  const Token* end = next + expression.size();
  if (next == nullptr) refuse(module_.tokens.back());
  Value value = binary(next, end, 1);
  if (next != end && (next + 1 != end || !next->is(","))) refuse(*next);
  return value;
}

std::uint32_t Constants::whole(Tokens expression) {
  const Value value = evaluate(expression);
  const double number = value.parts[0];
  if (value.parts.size() != 1 || value.is_float || std::isnan(number) || number < 0 || number > 0xffffffff)
    module_.fail_at(expression[0], text("this must be a whole number that is not negative, and is {}", number));
  return static_cast<std::uint32_t>(number);
}

Value Constants::binary(const Token*& next, const Token* end, int least_precedence) {
  Value left = unary(next, end);
  while (next < end && precedence(*next) >= least_precedence) {
    const char op = next->text[0];
    const int level = precedence(*next);
    next += next->is_one_of("<>") ? 2 : 1;
    const Value right = binary(next, end, level + 1);
    const bool is_float = left.is_float || right.is_float;
    left = zip(left, right, [&](double a, double b) { return operate(op, a, b, is_float); });
  }
  return left;
}

Value Constants::unary(const Token*& next, const Token* end) {
  if (next >= end) refuse(*end);
  if (++depth_ > 2 * max_nesting) module_.fail_at(*next, "this constant depends on itself, or on too many others");
  Value value;
  if (next->is("-")) {
    value = zip({{0}}, unary(++next, end), std::minus());
  } else {
    value = primary(next);
    for (; next + 1 < end && next->is_one_of(".["); next = next->is(".") ? next + 2 : skip(next)) {
      const std::size_t part =
          next->is(".") ? std::string_view("x y z w").find(next[1].text) / 2 : whole({next + 1, next->span - 1});
      if (part >= value.parts.size()) refuse(*next);
      value.parts = {value.parts[part]};
    }
  }
  --depth_;
  return value;
}

Value Constants::primary(const Token*& next) {
  const Token& token = *std::exchange(next, skip(next));
  if (token.is("(")) return evaluate({&token + 1, token.span - 1});
  if (token.kind == Token::Kind::number) return literal(token);
  if (token.kind != Token::Kind::word) refuse(token);
  if (next->is("<") && token.text.starts_with("vec")) next = skip(next, true);
  if (!next->is("(")) return named(token);
  const Token* open = std::exchange(next, skip(next));
  return call(token, {&token, open}, {open + 1, open->span - 1});
}

Value Constants::literal(const Token& token) const {
  std::string_view digits = token.text;
  const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
  const bool is_float = digits.find_first_of(hex ? ".pP" : ".eEfh") != std::string_view::npos;
  if (digits.find_last_of(is_float ? "fh" : "iu") == digits.size() - 1) digits.remove_suffix(1);
  if (hex) digits.remove_prefix(2);
  double number = 0;
  const auto [end, error] =
      std::from_chars(digits.begin(), digits.end(), number, hex ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc() || end != digits.end()) refuse(token);
  return {{number}, is_float};
}

Value Constants::named(const Token& name) {
  if (name.is("true") || name.is("false")) return {{name.is("true") ? 1.0 : 0.0}};
  if (const auto found = known_.find(name.text); found != known_.end()) return found->second;
  const Declaration* declaration = module_.find(name.text);
  if (declaration == nullptr) module_.fail_at(name, text("{} is not declared", quote(name.text)));
  const bool is_override = declaration->kind == Declaration::Kind::override_;
  if (!is_override && declaration->kind != Declaration::Kind::constant) refuse(name);
  const auto given = is_override ? overrides_.find(name.text) : overrides_.end();
  if (given == overrides_.end() && declaration->value.empty())
    module_.fail_at(name, text("{} has no value here", quote(name.text)));
  const bool needs_value = given == overrides_.end() || (declaration->type.empty() && !declaration->value.empty());
  Value value = needs_value ? evaluate(declaration->value) : Value{};
  if (given != overrides_.end()) value.parts = {given->second};
  value.is_float = value.is_float || is_float_type(declaration->type);
  return known_[name.text] = value;
}

Value Constants::call(const Token& function, Tokens type, Tokens arguments) {
  std::vector<Value> values;
  for (const Tokens argument : split(arguments, false)) values.push_back(evaluate(argument));
  if (values.empty() || module_.find(function.text) != nullptr) refuse(function);
  const std::string_view name = function.text;
  if (name.starts_with("vec") && name.size() >= 4 && name[3] >= '2' && name[3] <= '4') {
    Value vector;
    for (const Value& value : values) {
      vector.parts.insert(vector.parts.end(), value.parts.begin(), value.parts.end());
      vector.is_float = vector.is_float || value.is_float;
    }
    vector.parts.resize(name[3] - '0', vector.parts[0]);
    return name.size() == 4 && type.size() == 1 ? vector : converted(vector, is_float_type(type));
  }
  if (values.size() == 1) {
    if (name == "u32" || name == "i32" || name == "f32" || name == "f16") return converted(values[0], name[0] == 'f');
    const std::map<std::string_view, double (*)(double)> functions{
        {"abs", std::fabs}, {"ceil", std::ceil}, {"floor", std::floor}, {"sqrt", std::sqrt}, {"log2", std::log2}};
    if (const auto found = functions.find(name); found != functions.end())
      return zip(values[0], values[0], [&](double a, double) { return found->second(a); });
  }
  const auto smaller = [](double a, double b) { return std::min(a, b); };
  const auto larger = [](double a, double b) { return std::max(a, b); };
  if (name == "min" && values.size() == 2) return zip(values[0], values[1], smaller);
  if (name == "max" && values.size() == 2) return zip(values[0], values[1], larger);
  if (name == "clamp" && values.size() == 3) return zip(zip(values[0], values[1], larger), values[2], smaller);
  if (name == "select" && values.size() == 3 && values[2].parts.size() == 1)
    return values[values[2].parts[0] != 0 ? 1 : 0];
  refuse(function);
}

}  // namespace wgx::wgsl
