// The text of a Walk.
#include "core/fail.hpp"
#include "core/strings.hpp"
#include "gpu/codegen/program.hpp"
#include "gpu/codegen/walk.hpp"

namespace wgx::wgsl {
namespace {

using backend::Operand;

std::string_view type_of(DType dtype) { return name(lane_of(dtype)); }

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

std::string Walk::array_name(std::size_t operand) const {
  if (is_output(operand)) return "out";
  return text("{}{}", is_stored(operand) ? "out" : "in", operand);
}

std::string Walk::array_type(std::size_t operand) const {
  const std::size_t bytes = itemsize(box_.operands[operand].dtype);
  if (is_atomic(operand)) return "array<atomic<u32>>";
  return in_vectors(operand) && bytes > 1 ? text("array<vec{}u>", bytes) : "array<u32>";
}

std::string Walk::lane_position(std::size_t operand, std::uint32_t lane) const {
  const std::uint32_t ahead = lane * options_.gap;
  if (access(operand) == Access::scattered) return text("at{}(o, i + {}u)", operand, ahead);
  return text("at{0}(o, i) + {1}u * p.stride{0}_{2}", operand, ahead, box_.rank() - 1);
}

// For a table: from a quad of indices to how far on each element lies. A thread keeps its worst index until the end, so
// that no branch stands between its loads.
std::string Walk::resolve_text(std::size_t operand) const {
  return text(R"(var<private> worst{0}: u32 = 0u;
fn resolve{0}(i: u32, given: vec4u) -> vec4u {{
  let index = given + select(vec4u(), vec4u(p.wrap{0}), given >= vec4u(SIGN));
  let bad = index >= vec4u(p.entries{0});
  let noted = select(vec4u(), given, bad & (i + vec4u(0u, 1u, 2u, 3u) * {1}u < vec4u(p.count)));
  worst{0} = max(worst{0}, max(max(noted.x, noted.y), max(noted.z, noted.w)));
  return select(index, vec4u(), bad) * p.entry_step{0};
}}
)",
              operand, options_.gap);
}

std::string Walk::report_text() const {
  std::string body;
  for (std::size_t operand = 0; operand < expression_.operands.size(); ++operand) {
    if (const backend::Lookup* lookup = box_.operands[operand].lookup; lookup != nullptr && lookup->slot)
      body += text("  if (worst{0} != 0u) {{ atomicMax(&report[p.slot{0}], worst{0}); }}\n", operand);
  }
  return text("fn report_bad_indices() {{\n{}}}\n", body);
}

std::string Walk::load_text(std::size_t operand) const {
  const DType dtype = box_.operands[operand].dtype;
  const bool is_table = box_.operands[operand].lookup != nullptr;
  const auto moved = [&](std::uint32_t lane) { return is_table ? text(" + further[{}]", lane) : ""; };
  std::string result = is_table ? resolve_text(operand) : "";
  std::string quad;
  if (in_vectors(operand)) {
    quad = unpacked(dtype, text("{}[(at{}(o, i){}) / 4u]", array_name(operand), operand, moved(0)));
  } else {
    std::string word = text("{}[at / {}u]", array_name(operand), 4 / itemsize(dtype));
    if (is_atomic(operand)) word = text("atomicLoad(&{})", word);
    const bool in_memory = box_.operands[operand].source == Operand::Source::memory;
    result += text("fn read{}(at: u32) -> {} {{ return {}; }}\n", operand, type_of(dtype),
                   in_memory ? extracted(dtype, word) : "at");
    std::vector<std::string> lanes(access(operand) == Access::splat ? 1 : 4);
    for (std::uint32_t i = 0; i < lanes.size(); ++i)
      lanes[i] = text("read{}({}{})", operand, lane_position(operand, i), moved(i));
    quad = text("vec4({})", join(lanes));
  }
  return result + text("fn load{}(o: u32, i: u32{}) -> vec4<{}> {{ return {}; }}\n", operand,
                       is_table ? ", further: vec4u" : "", type_of(dtype), quad);
}

std::string Walk::evaluate_text(std::string_view suffix, std::span<const ir::Value> results) const {
  const ir::Program& program = expression_.program;
  std::string functions;
  std::string parameters = "o: u32, i: u32";
  std::string body;
  // A call of an element function for one lane. It does not look at the operands that have not been `loaded`.
  const auto call = [&](const std::string& function, std::size_t lane, std::size_t loaded) {
    std::vector<std::string> arguments(expression_.operands.size());
    for (std::size_t i = 0; i < arguments.size(); ++i)
      arguments[i] = i < loaded ? text("q{}.{}", i, "xyzw"[lane]) : text("Lane{}()", i);
    return text("{}({})", function, join(arguments));
  };
  const auto quad_of = [&](const std::string& function, std::size_t loaded) {
    return text("vec4({}, {}, {}, {})", call(function, 0, loaded), call(function, 1, loaded), call(function, 2, loaded),
                call(function, 3, loaded));
  };
  for (const ir::Step& step : program.steps()) {
    if (!step.reads_operand()) continue;
    if (box_.operands[step.number].source == Operand::Source::product) {
      parameters += text(", q{}: vec4<{}>", step.number, name(step.lane));
    } else if (step.kind == ir::Step::Kind::load) {
      const std::string index = text("index{}_{}", suffix, step.number);
      functions += element_function(program, index, step.inputs());
      body += text("  let q{0} = load{0}(o, i, resolve{0}(i, bitcast<vec4u>({1})));\n", step.number,
                   quad_of(index, step.number));
    } else {
      body += text("  let q{0} = load{0}(o, i);\n", step.number);
    }
  }
  const std::string element = text("element{}", suffix);
  const std::size_t all = expression_.operands.size();
  functions += element_function(program, element, results);
  if (results.size() == 1) {
    return functions + text("fn evaluate{}({}) -> vec4<{}> {{\n{}  return {};\n}}\n", suffix, parameters,
                            name(program.steps()[results[0]].lane), body, quad_of(element, all));
  }
  for (std::size_t lane = 0; lane < 4; ++lane) body += text("  let e{} = {};\n", lane, call(element, lane, all));
  std::vector<std::string> members;
  std::vector<std::string> quads;
  for (std::size_t k = 0; k < results.size(); ++k) {
    members.push_back(text("r{}: vec4<{}>", k, name(program.steps()[results[k]].lane)));
    quads.push_back(text("vec4(e0.r{0}, e1.r{0}, e2.r{0}, e3.r{0})", k));
  }
  return functions + text("struct Quads {{ {} }}\nfn evaluate({}) -> Quads {{\n{}  return Quads({});\n}}\n",
                          join(members), parameters, body, join(quads));
}

std::string Walk::outputs_text() const {
  std::vector<ir::Value> values;
  for (const ir::Step& step : expression_.program.outputs()) values.push_back(step.arguments[0]);
  if (values.size() == 1 || options_.stores > 1) return evaluate_text("", values);
  std::string result;
  for (std::size_t k = 0; k < values.size(); ++k) result += evaluate_text(std::to_string(k), {&values[k], 1});
  return result;
}

std::string Walk::store_text(std::size_t operand, std::string_view suffix) const {
  const DType dtype = box_.operands[operand].dtype;
  const std::string array = array_name(operand);
  const std::string header = text("fn store{}(o: u32, i: u32, end: u32, quad: vec4<{}>) {{\n", suffix, type_of(dtype));
  if (in_vectors(operand)) {
    // The last quad may end among elements that are not ours.
    const std::string merged =
        text("select({}, quad, i + vec4u(0u, 1u, 2u, 3u) < vec4u(end))", unpacked(dtype, array + "[at]"));
    return header + text(
                        "  let at = at{0}(o, i) / 4u;\n  if (i + 4u <= end) {{ {1}[at] = {2}; }}\n"
                        "  else if (i < end) {{ {1}[at] = {3}; }}\n}}\n",
                        operand, array, packed(dtype, "quad"), packed(dtype, merged));
  }
  std::string write = array + "[at] = bitcast<u32>(value);";
  if (is_atomic(operand)) {
    write = text(
        "let shift = at % {0}u * {1}u; atomicAnd(&{4}[at / {0}u], ~({2}u << shift)); "
        "atomicOr(&{4}[at / {0}u], {3} << shift);",
        4 / itemsize(dtype), 8 * itemsize(dtype), dtype == float16 ? 0xffff : 0xff,
        dtype == float16 ? "to_half(value)" : "value", array);
  }
  std::string result = text("fn write{}(at: u32, value: {}) {{ {} }}\n", suffix, type_of(dtype), write) + header;
  for (std::uint32_t lane = 0; lane < 4; ++lane) {
    result += text("  if (i + {}u < end) {{ write{}({}, quad[{}]); }}\n", lane * options_.gap, suffix,
                   lane_position(operand, lane), lane);
  }
  return result + "}\n";
}

std::string Walk::stores_text() const {
  if (options_.stores == 1) return store_text(output(), "");
  std::string result;
  std::string calls;
  for (std::size_t k = 0; k < options_.stores; ++k) {
    result += store_text(box_.operands.size() - options_.stores + k, std::to_string(k));
    calls += text("  store{0}(o, i, end, quads.r{0});\n", k);
  }
  return result + text("fn store(o: u32, i: u32, end: u32, quads: Quads) {{\n{}}}\n", calls);
}

std::string Walk::source() const {
  std::string result;
  if (options_.stores > 0)
    result += text("@group(0) @binding(0) var<storage, read_write> out: {};\n", array_type(output()));
  std::size_t binding = 1;
  for (std::size_t operand = 0; operand < output(); ++operand) {
    if (!has_binding(operand)) continue;
    result += text("@group(0) @binding({}) var<storage, {}> {}: {};\n", binding++,
                   is_stored(operand) ? "read_write" : "read", array_name(operand), array_type(operand));
  }
  if (expression_.report != nullptr)
    result += text("@group(0) @binding({}) var<storage, read_write> report: array<atomic<u32>>;\n", binding);
  if (box_.outer_rank > 0) result += coordinates_text("outer", 0, box_.outer_rank);
  result += coordinates_text("inner", box_.outer_rank, box_.rank());
  for (std::size_t operand = 0; operand <= output(); ++operand) {
    if (box_.operands[operand].source == Operand::Source::product) continue;
    result += text("alias Lane{} = {};\n", operand, type_of(box_.operands[operand].dtype)) + position_text(operand);
    if (operand < expression_.operands.size()) result += load_text(operand);
  }
  if (options_.stores > 0) result += stores_text();
  if (expression_.has_loads()) result += report_text();
  return result + outputs_text();
}

}  // namespace wgx::wgsl
