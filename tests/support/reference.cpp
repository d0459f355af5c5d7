#include "support/reference.hpp"

#include <algorithm>
#include <numbers>

namespace test {
namespace {

using Int = std::int64_t;

constexpr std::string_view same = "?BiIef";
constexpr std::string_view no_bool = "-BiIef";
constexpr std::string_view widened = "bBiIef";
constexpr std::string_view floats = "ffffef";
constexpr std::string_view truth = "??????";

double floored_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) && !std::isnan(rest) ? rest + b : rest;
}

double floored_quotient(double a, double b) {
  if (b == 0) return a / b;
  if (std::isinf(a)) return nan;
  if (std::isinf(b)) return a * b < 0 ? -1 : a / b;
  return std::floor(a / b);
}

Int integer_quotient(Int a, Int b) {
  return b == 0 ? 0 : static_cast<Int>(std::floor(static_cast<double>(a) / static_cast<double>(b)));
}
Int wrapping_product(Int a, Int b) {
  return static_cast<std::uint32_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

Int integer_power(Int a, Int b) {
  if (b < 0) return std::abs(a) == 1 ? integer_power(a, -b) : 0;
  return b == 0 ? 1 : wrapping_product(b % 2 == 1 ? a : 1, integer_power(wrapping_product(a, a), b / 2));
}

double larger(double a, double b) {
  return std::isnan(a) || std::isnan(b) ? nan : a == b && std::signbit(a) ? b : std::max(a, b);
}

}  // namespace

std::optional<DType> Reference::result_dtype(DType arguments) const {
  const char letter = dtypes[std::ranges::find(all_dtypes, arguments) - all_dtypes.begin()];
  if (letter == 'b') return wgx::int8;
  const std::size_t place = same.find(letter);
  return place == std::string_view::npos ? std::nullopt : std::optional(all_dtypes[place]);
}

double Reference::exact(DType arguments, double a, double b, double c) const {
  const DType result = result_dtype(arguments).value_or(wgx::bool_);
  if (wgx::is_floating(result)) return on_floats(stored(a, result), stored(b, result), stored(c, result));
  const bool in_integers = on_integers && !wgx::is_floating(arguments) && (!on_floats || result != wgx::bool_);
  return stored(
      in_integers ? static_cast<double>(on_integers(static_cast<Int>(a), static_cast<Int>(b))) : on_floats(a, b, c),
      result);
}

#define FLOATS(expression) \
  []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double c) -> double { return expression; }
#define INTEGERS(expression) [](Int a, [[maybe_unused]] Int b) -> Int { return expression; }
#define LIBRARY(name)                          \
  {                                            \
    #name, { floats, 6, FLOATS(std::name(a)) } \
  }

const std::map<std::string, Reference>& references() {
  static const std::map<std::string, Reference> table{
      {"add", {same, 0, FLOATS(a + b)}},
      {"subtract", {no_bool, 0, FLOATS(a - b)}},
      {"multiply", {same, 0, FLOATS(a * b), wrapping_product}},
      {"divide", {floats, 0.501, FLOATS(a / b)}},
      {"floor_divide", {widened, 2, FLOATS(floored_quotient(a, b)), integer_quotient}},
      {"remainder",
       {widened, 0, FLOATS(floored_remainder(a, b)), INTEGERS(b == 0 ? 0 : a - integer_quotient(a, b) * b)}},
      {"pow", {widened, 16, FLOATS(std::pow(a, b)), integer_power}},
      {"equal", {truth, 0, FLOATS(a == b)}},
      {"not_equal", {truth, 0, FLOATS(a != b)}},
      {"less", {truth, 0, FLOATS(a < b)}},
      {"less_equal", {truth, 0, FLOATS(a <= b)}},
      {"greater", {truth, 0, FLOATS(a > b)}},
      {"greater_equal", {truth, 0, FLOATS(a >= b)}},
      {"bitwise_and", {"?BiI--", 0, {}, INTEGERS(a & b)}},
      {"bitwise_or", {"?BiI--", 0, {}, INTEGERS(a | b)}},
      {"bitwise_xor", {"?BiI--", 0, {}, INTEGERS(a ^ b)}},
      {"bitwise_invert", {"?BiI--", 0, FLOATS(a == 0), INTEGERS(~a)}},
      {"bitwise_left_shift", {"bBiI--", 0, {}, INTEGERS(b < 0 || b > 31 ? 0 : wrapping_product(a, Int{1} << b))}},
      {"bitwise_right_shift", {"bBiI--", 0, {}, INTEGERS(a >> (b < 0 || b > 31 ? 63 : b))}},
      {"negative", {no_bool, 0, FLOATS(-a)}},
      {"abs", {same, 0, FLOATS(std::abs(a))}},
      {"sign",
       {no_bool, 0,
        FLOATS(a > 0    ? 1
               : a < 0  ? -1
               : a == 0 ? 0
                        : nan)}},
      {"real", {same, 0, FLOATS(a)}},
      {"imag", {same, 0, FLOATS(0)}},
      {"conj", {same, 0, FLOATS(a)}},
      {"floor", {same, 0, FLOATS(std::floor(a))}},
      {"ceil", {same, 0, FLOATS(std::ceil(a))}},
      {"round", {same, 0, FLOATS(std::nearbyint(a))}},
      {"trunc", {same, 0, FLOATS(std::trunc(a))}},
      {"fract", {floats, 0, FLOATS(a - std::floor(a))}},
      {"reciprocal", {floats, 0.501, FLOATS(1 / a)}},
      {"square", {widened, 0, FLOATS(a * a), INTEGERS(wrapping_product(a, a))}},
      {"sqrt", {floats, 0.501, FLOATS(std::sqrt(a))}},
      {"rsqrt", {floats, 6, FLOATS(1 / std::sqrt(a))}},
      {"copysign", {floats, 0, FLOATS(std::copysign(a, b))}},
      {"hypot", {floats, 6, FLOATS(std::hypot(a, b))}},
      {"atan2", {floats, 6, FLOATS(std::atan2(a, b))}},
      LIBRARY(cbrt),
      LIBRARY(exp),
      LIBRARY(exp2),
      LIBRARY(expm1),
      LIBRARY(log),
      LIBRARY(log2),
      LIBRARY(log10),
      LIBRARY(log1p),
      LIBRARY(sin),
      LIBRARY(cos),
      LIBRARY(tan),
      LIBRARY(asin),
      LIBRARY(acos),
      LIBRARY(atan),
      LIBRARY(sinh),
      LIBRARY(cosh),
      LIBRARY(tanh),
      LIBRARY(asinh),
      LIBRARY(acosh),
      LIBRARY(atanh),
      LIBRARY(erf),
      {"minimum", {same, 0, FLOATS(-larger(-a, -b))}},
      {"maximum", {same, 0, FLOATS(larger(a, b))}},
      {"clip", {same, 0, FLOATS(-larger(-larger(a, b), -c))}},
      {"isnan", {truth, 0, FLOATS(std::isnan(a))}},
      {"isinf", {truth, 0, FLOATS(std::isinf(a))}},
      {"isfinite", {truth, 0, FLOATS(std::isfinite(a))}},
      {"logical_and", {truth, 0, FLOATS(a != 0 && b != 0)}},
      {"logical_or", {truth, 0, FLOATS(a != 0 || b != 0)}},
      {"logical_xor", {truth, 0, FLOATS((a != 0) != (b != 0))}},
      {"logical_not", {truth, 0, FLOATS(a == 0)}},
      {"where", {same, 0, FLOATS(a != 0 ? b : c)}},
      // These two are defined by their steps in float32.
      {"lerp", {floats, 0, FLOATS(stored(a + stored(stored(b - a, wgx::float32) * c, wgx::float32), wgx::float32))}},
      {"smoothstep",
       {floats, 6,
        [](double a, double b, double c) {
          const double t = -larger(-larger(stored(c - a, wgx::float32) / stored(b - a, wgx::float32), 0), -1);
          return t * t * (3 - 2 * t);
        }}},
      {"step", {same, 0, FLOATS(b >= a)}},
      {"relu", {same, 0, FLOATS(larger(a, 0))}},
      {"sigmoid", {floats, 6, FLOATS(1 / (1 + std::exp(-a)))}},
      {"silu", {floats, 6, FLOATS(a / (1 + std::exp(-a)))}},
      {"gelu", {floats, 6, FLOATS(a * std::erfc(-a / std::numbers::sqrt2) / 2)}},
      {"gelu_tanh",
       {floats, 6, FLOATS(a / (1 + std::exp(-2 * std::sqrt(2 / std::numbers::pi) * (a + 0.044715 * a * a * a))))}},
  };
  return table;
}

}  // namespace test
