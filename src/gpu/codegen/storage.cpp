#include "gpu/codegen/storage.hpp"

#include "core/fail.hpp"
#include "gpu/codegen/program.hpp"

namespace wgx::wgsl {
namespace {

std::uint32_t mask_of(DType dtype) { return (1U << (8 * itemsize(dtype))) - 1; }

}  // namespace

std::string decoded(DType dtype, const std::string& bits) {
  if (itemsize(dtype) >= 4) return text("bitcast<{}>({})", type_of(lane_of(dtype)), bits);
  return lane_of(dtype) == Lane::u32 ? text("(({}) & {}u)", bits, mask_of(dtype)) : text("decode_{}({})", dtype, bits);
}

std::string encoded(DType dtype, const std::string& value) {
  if (itemsize(dtype) == 8 || dtype == uint32 || dtype == bool_) return value;
  if (itemsize(dtype) == 4) return text("bitcast<u32>({})", value);
  return is_floating(dtype) ? text("encode_{}({})", dtype, value) : text("(u32({}) & {}u)", value, mask_of(dtype));
}

std::string unpacked(DType dtype, const std::string& words) {
  if (itemsize(dtype) == 4) return text("bitcast<{}>({})", quad_type(lane_of(dtype)), words);
  const auto element = [&](std::size_t k) {
    return decoded(dtype, itemsize(dtype) == 1 ? text("{} >> {}u", words, 8 * k)
                                               : text("{}[{}] >> {}u", words, k / 2, k % 2 * 16));
  };
  return text("vec4({}, {}, {}, {})", element(0), element(1), element(2), element(3));
}

std::string packed(DType dtype, const std::string& quad) {
  if (itemsize(dtype) == 4) return text("bitcast<vec4u>({})", quad);
  const auto element = [&](std::size_t k) {
    return text("({} << {}u)", encoded(dtype, text("{}[{}]", quad, k)), 8 * itemsize(dtype) * k % 32);
  };
  if (itemsize(dtype) == 1) return text("{} | {} | {} | {}", element(0), element(1), element(2), element(3));
  return text("vec2u({} | {}, {} | {})", element(0), element(1), element(2), element(3));
}

}  // namespace wgx::wgsl
