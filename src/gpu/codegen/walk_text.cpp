// The text of a Walk.
#include "core/fail.hpp"
#include "core/strings.hpp"
#include "gpu/codegen/program.hpp"
#include "gpu/codegen/walk.hpp"

namespace wgx::wgsl {
namespace {

using backend::Operand;

std::string_view type_of(DType dtype) { return name(ir::lane_of(dtype)); }

std::string unpacked(DType dtype, const std::string& words) {
  if (itemsize(dtype) == 4) return text("bitcast<vec4<{}>>({})", type_of(dtype), words);
  return text("{}({})", dtype == float16 ? "unpack_halves" : "unpack_bytes", words);
}

std::string packed(DType dtype, const std::string& quad) {
  if (itemsize(dtype) == 4) return text("bitcast<vec4u>({})", quad);
  return text("{}({})", dtype == float16 ? "pack_halves" : "pack_bytes", quad);
}

// The element at `at`, from the word that holds it.
std::string extracted(DType dtype, const std::string& word) {
  if (itemsize(dtype) == 4) return text("bitcast<{}>({})", type_of(dtype), word);
  return dtype == float16 ? text("from_half({} >> (at % 2u * 16u))", word)
                          : text("({} >> (at % 4u * 8u)) & 255u", word);
}

}  // namespace

std::string Walk::coordinates_text(std::string_view group, std::size_t first, std::size_t last) const {
  std::string body;
  std::vector<std::string> coordinates{text("n{}", first)};
  for (std::size_t axis = last - 1; axis > first; --axis) {
    body += text("  let n{} = n{} / p.size{};\n", axis - 1, axis, axis);
    coordinates.insert(coordinates.begin() + 1, text("n{} - n{} * p.size{}", axis, axis - 1, axis));
  }
  return text("fn {0}_coordinates(n{1}: u32) -> array<u32, {2}> {{\n{3}  return array<u32, {2}>({4});\n}}\n", group,
              last - 1, last - first, body, join(coordinates));
}

std::string Walk::position_text(std::size_t operand) const {
  const std::size_t outer = box_.outer_rank;
  const bool linear = access(operand) == Access::linear;
  std::string body = outer > 0 ? " let y = outer_coordinates(o);" : "";
  if (!linear) body += " let x = inner_coordinates(i);";
  body += text(" return p.offset{}", operand);
  for (std::size_t axis = 0; axis < (linear ? outer : box_.rank()); ++axis) {
    body +=
        text(" + {}[{}] * p.stride{}_{}", axis < outer ? "y" : "x", axis < outer ? axis : axis - outer, operand, axis);
  }
  return text("fn at{}(o: u32, i: u32) -> u32 {{{}{}; }}\n", operand, body, linear ? " + i" : "");
}

std::string Walk::array_type(std::size_t operand) const {
  const std::size_t bytes = itemsize(box_.operands[operand].dtype);
  if (is_output(operand) && has_atomic_output()) return "array<atomic<u32>>";
  return in_vectors(operand) && bytes > 1 ? text("array<vec{}u>", bytes) : "array<u32>";
}

std::string Walk::lane_position(std::size_t operand, std::uint32_t lane) const {
  const std::uint32_t ahead = lane * options_.gap;
  if (access(operand) == Access::scattered) return text("at{}(o, i + {}u)", operand, ahead);
  return text("at{0}(o, i) + {1}u * p.stride{0}_{2}", operand, ahead, box_.rank() - 1);
}

std::string Walk::load_text(std::size_t operand) const {
  const DType dtype = box_.operands[operand].dtype;
  const std::string array = is_output(operand) ? "out" : text("in{}", operand);
  std::string result;
  std::string quad;
  if (in_vectors(operand)) {
    quad = unpacked(dtype, text("{}[at{}(o, i) / 4u]", array, operand));
  } else {
    std::string word = text("{}[at / {}u]", array, 4 / itemsize(dtype));
    if (is_output(operand) && has_atomic_output()) word = text("atomicLoad(&{})", word);
    const bool in_memory = box_.operands[operand].source == Operand::Source::memory;
    result = text("fn read{}(at: u32) -> {} {{ return {}; }}\n", operand, type_of(dtype),
                  in_memory ? extracted(dtype, word) : "at");
    std::vector<std::string> lanes(access(operand) == Access::splat ? 1 : 4);
    for (std::uint32_t i = 0; i < lanes.size(); ++i) lanes[i] = text("read{}({})", operand, lane_position(operand, i));
    quad = text("vec4({})", join(lanes));
  }
  return result + text("fn load{}(o: u32, i: u32) -> vec4<{}> {{ return {}; }}\n", operand, type_of(dtype), quad);
}

std::string Walk::evaluate_text(std::string_view suffix, std::size_t result) const {
  std::string parameters = "o: u32, i: u32";
  std::string body;
  std::array<std::vector<std::string>, 4> arguments;
  for (std::size_t operand = 0; operand < expression_.operands.size(); ++operand) {
    if (box_.operands[operand].source == Operand::Source::product) {
      parameters += text(", q{}: vec4<{}>", operand, type_of(box_.operands[operand].dtype));
    } else {
      body += text("  let q{0} = load{0}(o, i);\n", operand);
    }
    for (std::size_t lane = 0; lane < 4; ++lane) arguments[lane].push_back(text("q{}.{}", operand, "xyzw"[lane]));
  }
  const std::string element = text("element{}", suffix);
  return element_function(expression_.program, element, result) +
         text("fn evaluate{0}({1}) -> vec4<{2}> {{\n{3}  return vec4({4}({5}), {4}({6}), {4}({7}), {4}({8}));\n}}\n",
              suffix, parameters, name(expression_.program.steps()[result].lane), body, element, join(arguments[0]),
              join(arguments[1]), join(arguments[2]), join(arguments[3]));
}

std::string Walk::store_text() const {
  const DType dtype = box_.operands.back().dtype;
  const std::string header = text("fn store(o: u32, i: u32, end: u32, quad: vec4<{}>) {{\n", type_of(dtype));
  if (in_vectors(output())) {
    // The last quad may end among elements that are not ours.
    const std::string merged =
        text("select({}, quad, i + vec4u(0u, 1u, 2u, 3u) < vec4u(end))", unpacked(dtype, "out[at]"));
    return header + text(
                        "  let at = at{}(o, i) / 4u;\n  if (i + 4u <= end) {{ out[at] = {}; }}\n"
                        "  else if (i < end) {{ out[at] = {}; }}\n}}\n",
                        output(), packed(dtype, "quad"), packed(dtype, merged));
  }
  std::string write = "out[at] = bitcast<u32>(value);";
  if (has_atomic_output()) {
    write = text(
        "let shift = at % {0}u * {1}u; atomicAnd(&out[at / {0}u], ~({2}u << shift)); "
        "atomicOr(&out[at / {0}u], {3} << shift);",
        4 / itemsize(dtype), 8 * itemsize(dtype), dtype == float16 ? 0xffff : 0xff,
        dtype == float16 ? "to_half(value)" : "value");
  }
  std::string result = text("fn write(at: u32, value: {}) {{ {} }}\n", type_of(dtype), write) + header;
  for (std::uint32_t lane = 0; lane < 4; ++lane) {
    result += text("  if (i + {}u < end) {{ write({}, quad[{}]); }}\n", lane * options_.gap,
                   lane_position(output(), lane), lane);
  }
  return result + "}\n";
}

std::string Walk::source() const {
  std::string result;
  if (options_.stores)
    result += text("@group(0) @binding(0) var<storage, read_write> out: {};\n", array_type(output()));
  for (std::size_t operand = 0, binding = 1; operand < output(); ++operand) {
    if (!has_binding(operand)) continue;
    result += text("@group(0) @binding({}) var<storage, read> in{}: {};\n", binding++, operand, array_type(operand));
  }
  if (box_.outer_rank > 0) result += coordinates_text("outer", 0, box_.outer_rank);
  result += coordinates_text("inner", box_.outer_rank, box_.rank());
  for (std::size_t operand = 0; operand <= output(); ++operand) {
    if (box_.operands[operand].source == Operand::Source::product) continue;
    result += text("alias Lane{} = {};\n", operand, type_of(box_.operands[operand].dtype)) + position_text(operand);
    if (operand < expression_.operands.size()) result += load_text(operand);
  }
  if (options_.stores) result += store_text();
  const std::vector<ir::Step>& steps = expression_.program.steps();
  if (steps.empty()) return result;
  result += evaluate_text("", steps.size() - 1);
  const ir::Step& last = steps.back();
  for (std::size_t i = 0; is_bundle(last.op) && i < info(last.op).arity; ++i)
    result += evaluate_text(text("_argument{}", i), last.arguments[i]);
  return result;
}

}  // namespace wgx::wgsl
