// Arithmetic on plain numbers, which stay plain: `x * (1 / 3)` keeps the dtype of x.
#include <cmath>

#include "core/fail.hpp"
#include "formula/scope.hpp"

namespace wgx::formula {
namespace {

// Any sum or product of two such integers can be checked without overflow.
constexpr Integer limit = Integer{1} << 100;

[[noreturn]] void too_large() {
  fail<LimitError>("eval", "an integer is over the limit of 2**100; write it as a float");
}

Integer checked(Integer value) {
  if (value > limit || value < -limit) too_large();
  return value;
}

Integer times(Integer a, Integer b) {
  if (std::abs(static_cast<double>(a) * static_cast<double>(b)) > 0x1p101) too_large();
  return checked(a * b);
}

Integer power(Integer base, Integer exponent) {
  Integer result = 1;
  for (; exponent > 0; exponent = exponent >> 1) {
    if ((exponent & 1) != 0) result = times(result, base);
    if (exponent > 1) base = times(base, base);
  }
  return result;
}

template <class T>
std::optional<bool> compare(std::string_view op, T a, T b) {
  if (op == "==") return a == b;
  if (op == "!=") return a != b;
  if (op == "<") return a < b;
  if (op == "<=") return a <= b;
  if (op == ">") return a > b;
  if (op == ">=") return a >= b;
  return {};
}

Value combine_floats(std::string_view op, double a, double b) {
  if (const auto truth = compare(op, a, b)) return *truth;
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "/" || (op == "//" && b == 0)) return a / b;
  if (op == "**") return std::pow(a, b);
  double rest = std::fmod(a, b);
  const bool borrows = rest != 0 && (rest < 0) != (b < 0);
  if (op == "//") return std::round((a - rest) / b) - (borrows ? 1 : 0);
  if (op != "%") fail<DTypeError>("eval", "{} does not take floats", op);
  if (borrows) rest += b;
  return rest == 0 ? std::copysign(0.0, b) : rest;
}

Value combine_integers(std::string_view op, Integer a, Integer b) {
  if (const auto truth = compare(op, a, b)) return *truth;
  if (op == "/" || (op == "**" && b < 0)) return combine_floats(op, static_cast<double>(a), static_cast<double>(b));
  if (op == "+") return checked(a + b);
  if (op == "-") return checked(a - b);
  if (op == "*") return times(a, b);
  if (op == "**") return power(a, b);
  if (op == "&") return a & b;
  if (op == "|") return a | b;
  if (op == "^") return a ^ b;
  if (op == "<<" || op == ">>") {
    if (b < 0) fail<ArgumentError>("eval", "the count of a shift is negative");
    return op == "<<" ? times(a, power(2, b)) : a >> static_cast<int>(std::min<Integer>(b, 127));
  }
  if (b == 0) return Integer{0};  // As for tensors.
  const Integer quotient = a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
  return op == "//" ? quotient : a - quotient * b;
}

Integer whole(const Value& value) {
  return value.as<bool>() != nullptr ? Integer{*value.as<bool>()} : *value.as<Integer>();
}
double real(const Value& value) {
  return value.as<double>() != nullptr ? *value.as<double>() : static_cast<double>(whole(value));
}

}  // namespace

Value combine_numbers(std::string_view op, const Value& a, const Value& b) {
  if (a.as<double>() != nullptr || b.as<double>() != nullptr) return combine_floats(op, real(a), real(b));
  const Value result = combine_integers(op, whole(a), whole(b));
  const bool stays_bool = a.as<bool>() != nullptr && b.as<bool>() != nullptr && (op == "&" || op == "|" || op == "^");
  return stays_bool ? Value(whole(result) != 0) : result;
}

}  // namespace wgx::formula
