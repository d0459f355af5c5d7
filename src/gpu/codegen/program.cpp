#include "gpu/codegen/program.hpp"

#include <cctype>

#include "core/fail.hpp"
#include "core/strings.hpp"

namespace wgx::wgsl {
namespace {

using ir::Step;

// The op's WGSL from the table, with its arguments and their type filled in.
std::string formula(const Step& step) {
  const ir::OpInfo& op = ir::info(step.op);
  const std::string_view row = op.wgsl(step.argument_lane);
  const auto in_word = [&](std::size_t i) { return i < row.size() && is_word_character(row[i]); };
  std::string result;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i] == '$') {
      result += name(step.argument_lane);
    } else if (row[i] >= 'a' && row[i] <= 'd' && !in_word(i - 1) && !in_word(i + 1)) {
      result += text("v{}", step.arguments[row[i] - 'a']);
    } else {
      result += row[i];
    }
  }
  return result;
}

}  // namespace

std::string element_function(const ir::Program& program, std::string_view function,
                             std::span<const ir::Value> results) {
  const std::vector<bool> needed = program.needed_by(results);
  std::vector<std::string> parameters;
  std::string body;
  for (std::size_t i = 0; i < program.steps().size(); ++i) {
    const Step& step = program.steps()[i];
    if (step.reads_operand()) {
      parameters.push_back(text("v{}: {}", i, type_of(step.lane)));
    } else if (needed[i] && step.kind == Step::Kind::scalar) {
      body += is_long(step.lane) ? text("  let v{} = vec2u(p.scalar{}, p.scalar{});\n", i, step.number, step.number + 1)
                                 : text("  let v{} = bitcast<{}>(p.scalar{});\n", i, name(step.lane), step.number);
    } else if (needed[i]) {
      body += text("  let v{} = {};  // {}\n", i, formula(step), ir::info(step.op).name);
    }
  }
  const auto type_at = [&](ir::Value value) { return type_of(program.steps()[value].lane); };
  if (results.size() == 1)
    return text("fn {}({}) -> {} {{\n{}  return v{};\n}}\n", function, join(parameters), type_at(results[0]), body,
                results[0]);
  std::vector<std::string> members;
  std::vector<std::string> values;
  for (const ir::Value result : results) {
    members.push_back(text("r{}: {}", members.size(), type_at(result)));
    values.push_back(text("v{}", result));
  }
  return text("struct Results {{ {} }}\nfn {}({}) -> Results {{\n{}  return Results({});\n}}\n", join(members),
              function, join(parameters), body, join(values));
}

}  // namespace wgx::wgsl
