// The text of a Walk.
#include "core/fail.hpp"

#include <functional>
#include "core/strings.hpp"
#include "gpu/codegen/program.hpp"
#include "gpu/codegen/storage.hpp"
#include "gpu/codegen/walk.hpp"

namespace wgx::wgsl {
namespace {

using backend::Operand;

std::string_view element_type(DType dtype) { return type_of(lane_of(dtype)); }

std::string quad_from(Lane lane, const std::function<std::string(std::uint32_t)>& element) {
  return text("{}({}, {}, {}, {})", quad_type(lane), element(0), element(1), element(2), element(3));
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
  if (bytes == 8) return in_vectors(operand) ? "array<vec4u>" : "array<vec2u>";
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
  const std::string array = array_name(operand);
  const std::size_t bytes = itemsize(dtype);
  std::string body;
  if (in_vectors(operand) && bytes == 8) {
    body = text(
        "let at = (at{1}(o, i){2}) / 4u * 2u; let a = {0}[at]; let b = {0}[at + 1u]; "
        "return array(a.xy, a.zw, b.xy, b.zw);",
        array, operand, moved(0));
  } else if (in_vectors(operand)) {
    body = text("let w = {}[(at{}(o, i){}) / 4u]; return {};", array, operand, moved(0), unpacked(dtype, "w"));
  } else {
    std::string word = bytes < 4 ? text("{}[at / {}u]", array, 4 / bytes) : array + "[at]";
    if (is_atomic(operand)) word = text("atomicLoad(&{})", word);
    if (bytes < 4) word += text(" >> (at % {}u * {}u)", 4 / bytes, 8 * bytes);
    const bool in_memory = box_.operands[operand].source == Operand::Source::memory;
    result += text("fn read{}(at: u32) -> {} {{ return {}; }}\n", operand, element_type(dtype),
                   in_memory ? decoded(dtype, word) : "at");
    const auto read = [&](std::uint32_t lane) {
      return text("read{}({}{})", operand, lane_position(operand, lane), moved(lane));
    };
    const bool is_splat = access(operand) == Access::splat;
    body = text("let first = {}; return {};", read(0), quad_from(lane_of(dtype), [&](std::uint32_t lane) {
                  return lane == 0 || is_splat ? "first" : read(lane);
                }));
  }
  return result + text("fn load{}(o: u32, i: u32{}) -> {} {{ {} }}\n", operand, is_table ? ", further: vec4u" : "",
                       quad_type(lane_of(dtype)), body);
}

std::string Walk::evaluate_text(std::string_view suffix, std::span<const ir::Value> results) const {
  const ir::Program& program = expression_.program;
  std::string functions;
  std::string parameters = "o: u32, i: u32";
  std::string body;
  // A call of an element function for one lane. It does not look at the operands that have not been `loaded`.
  const auto call = [&](const std::string& function, const std::string& lane, std::size_t loaded) {
    std::vector<std::string> arguments(expression_.operands.size());
    for (std::size_t i = 0; i < arguments.size(); ++i)
      arguments[i] = i < loaded ? text("q{}[{}]", i, lane) : text("Lane{}()", i);
    return text("{}({})", function, join(arguments));
  };
  for (const ir::Step& step : program.steps()) {
    if (!step.reads_operand()) continue;
    if (box_.operands[step.number].source == Operand::Source::product) {
      parameters += text(", q{}: {}", step.number, quad_type(step.lane));
    } else if (step.kind == ir::Step::Kind::load) {
      const std::string index = text("index{}_{}", suffix, step.number);
      functions += element_function(program, index, step.inputs());
      body +=
          text("  let q{0} = load{0}(o, i, resolve{0}(i, bitcast<vec4u>({1})));\n", step.number,
               quad_from(step.argument_lane, [&](std::uint32_t k) { return call(index, text("{}", k), step.number); }));
    } else {
      body += text("  let q{0} = load{0}(o, i);\n", step.number);
    }
  }
  const std::string element = text("element{}", suffix);
  const std::size_t all = expression_.operands.size();
  functions += element_function(program, element, results);
  if (options_.rolled) {
    body += text("  var e = array<{}, 4>();\n  for (var k = p.zero; k < 4u; k++) {{ e[k] = {}; }}\n",
                 results.size() == 1 ? type_of(program.steps()[results[0]].lane) : "Results", call(element, "k", all));
  } else {
    body += text("  let e = array({}, {}, {}, {});\n", call(element, "0", all), call(element, "1", all),
                 call(element, "2", all), call(element, "3", all));
  }
  const auto quad_of = [&](std::size_t output) {
    return quad_from(program.steps()[results[output]].lane, [&](std::uint32_t k) {
      return results.size() == 1 ? text("e[{}]", k) : text("e[{}].r{}", k, output);
    });
  };
  if (results.size() == 1) {
    return functions + text("fn evaluate{}({}) -> {} {{\n{}  return {};\n}}\n", suffix, parameters,
                            quad_type(program.steps()[results[0]].lane), body, quad_of(0));
  }
  std::vector<std::string> members;
  std::vector<std::string> quads;
  for (std::size_t k = 0; k < results.size(); ++k) {
    members.push_back(text("r{}: {}", k, quad_type(program.steps()[results[k]].lane)));
    quads.push_back(quad_of(k));
  }
  return functions + text("struct Quads {{ {} }}\nfn evaluate({}) -> Quads {{\n{}  return Quads({});\n}}\n",
                          join(members), parameters, body, join(quads));
}

std::string Walk::outputs_text() const {
  std::vector<ir::Value> values;
  for (const ir::Step& step : expression_.program.outputs()) values.push_back(step.arguments[0]);
  if (values.size() == 1 || options_.stores > 1 || options_.together) return evaluate_text("", values);
  std::string result;
  for (std::size_t k = 0; k < values.size(); ++k) result += evaluate_text(std::to_string(k), {&values[k], 1});
  return result;
}

std::string Walk::store_text(std::size_t operand, std::string_view suffix) const {
  const DType dtype = box_.operands[operand].dtype;
  const std::string array = array_name(operand);
  const std::size_t bytes = itemsize(dtype);
  const std::string header =
      text("fn store{}(o: u32, i: u32, end: u32, quad: {}) {{\n", suffix, quad_type(lane_of(dtype)));
  // The last quad may end among elements that are not ours.
  if (in_vectors(operand) && bytes == 8) {
    std::string body = text("  let at = at{}(o, i) / 2u;\n", operand);
    for (const int k : {0, 2}) {
      body += text(
          "  if (i + {1}u + 1u < end) {{ {0}[at + {2}u] = vec4u(quad[{1}], quad[{1} + 1]); }}\n"
          "  else if (i + {1}u < end) {{ {0}[at + {2}u] = vec4u(quad[{1}], {0}[at + {2}u].zw); }}\n",
          array, k, k / 2);
    }
    return header + body + "}\n";
  }
  if (in_vectors(operand)) {
    return header + text(
                        "  let at = at{0}(o, i) / 4u;\n  if (i + 4u <= end) {{ {1}[at] = {2}; }}\n"
                        "  else if (i < end) {{\n    let w = {1}[at];\n"
                        "    let merged = select({3}, quad, i + vec4u(0u, 1u, 2u, 3u) < vec4u(end));\n"
                        "    {1}[at] = {4};\n  }}\n}}\n",
                        operand, array, packed(dtype, "quad"), unpacked(dtype, "w"), packed(dtype, "merged"));
  }
  std::string write = text("{}[at] = {};", array, encoded(dtype, "value"));
  if (is_atomic(operand)) {
    write = text(
        "let shift = at % {0}u * {1}u; atomicAnd(&{4}[at / {0}u], ~({2}u << shift)); "
        "atomicOr(&{4}[at / {0}u], {3} << shift);",
        4 / bytes, 8 * bytes, (1U << (8 * bytes)) - 1, encoded(dtype, "value"), array);
  }
  std::string result = text("fn write{}(at: u32, value: {}) {{ {} }}\n", suffix, element_type(dtype), write) + header;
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
    result +=
        text("alias Lane{} = {};\n", operand, element_type(box_.operands[operand].dtype)) + position_text(operand);
    if (operand < expression_.operands.size()) result += load_text(operand);
  }
  if (options_.stores > 0) result += stores_text();
  if (expression_.has_loads()) result += report_text();
  return result + outputs_text();
}

}  // namespace wgx::wgsl
