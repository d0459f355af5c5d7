// map() with text for its function.

#include "core/fork_mutex.hpp"
#include "core/strings.hpp"
#include "named/definition.hpp"
#include "shader/inputs.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

constexpr std::string_view letters = "abcdefgh";
constexpr std::string_view other_letters = "xyz";
constexpr std::size_t most_cached = 256;

Shape common_shape(const std::vector<Tensor>& inputs) {
  if (inputs.empty() || inputs.size() > letters.size())
    fail<ArgumentError>("map", "text takes from 1 to {} tensors, and was given {}", letters.size(), inputs.size());
  Shape shape;
  for (const Tensor& input : inputs) shape = broadcast_shapes(shape, node_of(input, "map")->shape, "map");
  return shape;
}

// Each has a pipeline of its own, so they are kept.
named::DefinitionPtr cached(const Declaration& declaration, const named::Wrapper& wrapper) {
  struct Cache {
    ForkMutex mutex;
    named::Registry definitions;
  };
  static auto* const cache = new Cache;
  const std::string key = text("{} {} {}", declaration.dtype, join(declaration.inputs), declaration.body);
  const std::scoped_lock lock(cache->mutex);
  if (const auto found = cache->definitions.find(key); found != cache->definitions.end()) return found->second;
  if (cache->definitions.size() == most_cached) cache->definitions.clear();
  return cache->definitions.emplace(key, named::from_declaration(declaration, wrapper)).first->second;
}

}  // namespace

Tensor map(const std::vector<Tensor>& inputs, std::string_view formula) {
  const Shape shape = common_shape(inputs);
  std::map<std::string, Argument> values{{std::string(named::index_name), named::indices(shape, inputs[0].device())}};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    values.emplace(letters.substr(i, 1), inputs[i]);
    if (i < other_letters.size()) values.emplace(other_letters.substr(i, 1), inputs[i]);
  }
  return detail::map(inputs, [&] { return Argument(eval(formula, values)); });
}

Tensor map(const std::vector<Tensor>& inputs, const Wgsl& expression) {
  const Shape shape = common_shape(inputs);
  const wgsl::Source source = wgsl::Source().add("expression", expression.expression);
  for (const wgsl::Token& token : wgsl::tokenize(source)) {
    if (token.is_one_of("; {")) source.fail_at(token.at, "map takes one expression, and no statement");
  }
  const DType dtype = expression.dtype.value_or(inputs[0].dtype());
  Declaration declaration{.outputs = {"result"}, .dtype = dtype};
  shader::Placement placement({}, "map");
  Inputs arguments;
  std::string names;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    require_real(inputs[i].dtype(), "map");
    const std::string array = text("elements{}", i);
    declaration.inputs.push_back(text("{}: {}", array, named::wgsl_type(inputs[i].dtype())));
    arguments.emplace(array, broadcast_to(inputs[i], shape));
    placement.add(inputs[i]);
    names += text("let {} = {}[i]; ", letters[i], array);
    if (i < other_letters.size()) names += text("let {} = {}; ", other_letters[i], letters[i]);
  }
  // A bool is a u32 in the shader, which would drop a fraction.
  const std::string cast = dtype == bool_ ? "u32(bool(" : named::wgsl_type(dtype) + "((";
  declaration.body = source.text();
  return cached(declaration, {text("{}result[i] = {}", names, cast), "));"})
      ->run({"map", arguments, {}, placement.device()})[0];
}

}  // namespace wgx
