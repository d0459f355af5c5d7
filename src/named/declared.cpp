// Operations whose shader wgx writes round a body.
#include "core/strings.hpp"
#include "device/device_state.hpp"
#include "named/definition.hpp"
#include "shader/launch.hpp"
#include "tensor/bind.hpp"
#include "tensor/rules.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx::named {
namespace {

using wgsl::Node;

constexpr const char* size_override = "wgx_workgroup_size";

struct Field {
  std::string name;
  std::string type;  // In WGSL.
  DType dtype;       // Of an array, as callers see it.
  // For an input, whether it is read at [i], with no look at its length. For an output, whether every element is surely
  // written.
  bool elementwise = false;

  [[nodiscard]] DType lane() const { return widened(dtype); }
};

// From "name" or "name: type".
Field parse_field(std::string_view written, DType usual, bool is_array) {
  const auto trim = [](std::string_view part) {
    part.remove_prefix(std::min(part.size(), part.find_first_not_of(' ')));
    return std::string(part.substr(0, part.find_last_not_of(' ') + 1));
  };
  const std::size_t colon = written.find(':');
  require_real(usual, "define");
  Field field{trim(written.substr(0, colon)), wgsl_type(usual), usual};
  if (!wgsl::is_identifier(field.name) || field.name == index_name || field.name.starts_with("wgx_"))
    fail<ArgumentError>("define", "{} cannot be a variable's name", quote(field.name));
  if (colon == std::string_view::npos) return field;
  field.type = trim(written.substr(colon + 1));
  const auto is_in_type = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_<>, ").find(c) != std::string_view::npos;
  };
  if (field.type.empty() || !std::ranges::all_of(field.type, is_in_type))
    fail<ArgumentError>("define", "{} is not a type", quote(field.type));
  if (!is_array) return field;
  for (const DType dtype : {float32, int32, uint32, float64, int64, uint64}) {
    if (field.type == wgsl_type(dtype) || field.type == "atomic<" + wgsl_type(dtype) + ">")
      return {field.name, field.type, dtype};
  }
  fail<ArgumentError>("define",
                      "the elements of {} are floats or integers of 32 or 64 bits, or atomics, not {}; for others, "
                      "define a whole shader",
                      quote(field.name), quote(field.type));
}

class Declared {
 public:
  Declared(const Declaration& declaration, const Wrapper& wrapper)
      : cpu_(declaration.cpu), workgroup_size_(declaration.workgroup_size) {
    for (const std::string& input : declaration.inputs) inputs.push_back(parse_field(input, declaration.dtype, true));
    for (const std::string& output : declaration.outputs)
      outputs.push_back(parse_field(output, declaration.dtype, true));
    for (const std::string& uniform : declaration.uniforms)
      uniforms.push_back(parse_field(uniform, declaration.dtype, false));
    if (outputs.empty()) fail<ArgumentError>("define", "an operation needs an output");
    if (workgroup_size_ == 0) fail<ArgumentError>("define", "the workgroup size is 0");
    // Its brackets must match by themselves, so that it stays inside its function.
    static_cast<void>(wgsl::tokenize(wgsl::Source().add("body", declaration.body)));
    wgsl::Source source;
    if (!declaration.helpers.empty()) source.add("helpers", declaration.helpers);
    const bool is_map = !wrapper.before.empty();
    source.add_own("fn wgx_body(i: u32) {" + wrapper.before).add(is_map ? "expression" : "body", declaration.body);
    source.add_own(wrapper.after + "}\n" + frame()).rename(is_map ? "map" : "declaration");
    shader = std::make_shared<const shader::Shader>(std::move(source),
                                                    shader::ShaderOptions{"wgx_main", declaration.bounds});
    key = gpu::tuning_key("workgroup_size", shader->module.source.text());
    read_accesses();
  }

  [[nodiscard]] std::vector<Tensor> run(const Call& call) const {
    if (inputs.empty() && !call.options.shape)
      fail<ArgumentError>(call.name, "it has no input, so give the outputs' shape");
    const Shape shape =
        call.options.shape ? *call.options.shape : shader::shape_of(call.inputs.at(inputs[0].name), call.name);
    check_shape(shape, call.name);
    KernelArguments arguments;
    for (const Field& input : inputs) arguments.emplace_back(input.name, prepared(call, input, shape));
    for (const Field& uniform : uniforms) arguments.emplace_back(uniform.name, call.inputs.at(uniform.name));
    const CpuFunction& cpu = call.options.cpu ? call.options.cpu : cpu_;
    std::vector<Tensor> results;
    results.reserve(outputs.size());
    for (const Field& output : outputs) {
      const bool needs_zeros = !output.elementwise || is_cpu(call.device);
      results.push_back(needs_zeros ? zeros(shape, {output.lane(), call.device})
                                    : wrap(wgx::bind(ir::Empty{output.lane(), shape}, {}, open(call.device))[0]));
      arguments.emplace_back(output.name, results.back());
    }
    try {
      if (element_count(shape) > 0)
        shader::launch({*shader, arguments, {{size_override, workgroup_size(call)}}}, {.threads = element_count(shape)},
                       call.device, cpu);
    } catch (Error& error) {
      // The shader was made before the operation got a name.
      const std::string_view message = error.what();
      if (message.starts_with(text("[{}]", shader->label)))
        reword(error, text("[{}{}", call.name, message.substr(shader->label.size() + 1)));
      throw;
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) results[i] = astype(results[i], outputs[i].dtype);
    return results;
  }

  std::vector<Field> inputs, outputs, uniforms;
  shader::ShaderPtr shader;
  std::string key;

 private:
  [[nodiscard]] std::string frame() const {
    std::string lines;
    int binding = 0;
    const auto declare = [&](std::string_view space, const Field& field, const std::string& type) {
      lines += text("@group(0) @binding({}) var<{}> {}: {};\n", binding++, space, field.name, type);
    };
    for (const Field& input : inputs) declare("storage, read", input, "array<" + input.type + ">");
    for (const Field& output : outputs) declare("storage, read_write", output, "array<" + output.type + ">");
    for (const Field& uniform : uniforms) declare("uniform", uniform, uniform.type);
    return lines + text(
                       "override {0}: u32;\n"
                       "@compute @workgroup_size({0})\n"
                       "fn wgx_main(@builtin(global_invocation_id) wgx_id: vec3<u32>) {{\n"
                       "  if (wgx_id.x < arrayLength(&{1})) {{ wgx_body(wgx_id.x); }}\n"
                       "}}\n",
                       size_override, outputs[0].name);
  }

  void read_accesses() {
    const wgsl::Module& module = shader->module;
    const Node& body = *module.find("wgx_body");
    std::map<std::string_view, int> uses;
    for (const Node& item : module.items()) {
      for (const Node* use : module.uses(item)) uses[use->name()] += &item != shader->entry ? 1 : 0;
    }
    // The field that is indexed by `i` itself, or null.
    const auto at_index = [&](const Node& node, std::vector<Field>& fields) -> Field* {
      if (node.kind != Node::Kind::index || node[1].declaration != body.fields().data()) return nullptr;
      const auto found =
          std::ranges::find(fields, node[0].declaration, [&](const Field& field) { return module.find(field.name); });
      return found != fields.end() ? &*found : nullptr;
    };
    bool returns = false;
    for_each_node(body, [&](const Node& node) {
      returns = returns || (node.kind == Node::Kind::jump && node.token->is("return"));
      if (Field* input = at_index(node, inputs))
        input->elementwise =
            !std::ranges::find(shader->variables, node[0].declaration, &shader::Variable::declaration)->measured;
    });
    for (const Node& statement : body.value().children) {
      if (returns || statement.kind != Node::Kind::assignment || !statement.token->is("=")) continue;
      if (Field* output = at_index(statement[0], outputs)) output->elementwise = uses[output->name] == 1;
    }
  }

  // In the shader's lane.
  static Tensor prepared(const Call& call, const Field& field, const Shape& shape) {
    const Input& input = call.inputs.at(field.name);
    Tensor x = shader::to_tensor(input, call.device, call.name, field.name, field.dtype);
    if (!can_hold(field.dtype, x.dtype(), input)) {
      fail<DTypeError>(call.name, "{} holds {}, and was given {}; cast it with astype", quote(field.name), field.dtype,
                       x.dtype());
    }
    const bool follows_outputs = field.elementwise || x.ndim() == 0;
    const bool is_flat = x.size() == element_count(shape) && (x.ndim() == 1 || shape.size() == 1);
    if (follows_outputs && !is_flat && broadcasts_to(x.shape(), shape)) x = broadcast_to(x, shape);
    // With a shape of its own, the body may be keeping within the input by itself.
    if (follows_outputs && !is_flat && x.shape() != shape && !call.options.shape)
      fail<ShapeError>(call.name, "{} has shape {}, and the body reads it for each element of shape {}",
                       quote(field.name), x.shape(), shape);
    return std::get<Tensor>(shader::converted(x, field.lane(), call.name).value());
  }

  // Integers on the host are judged by their values, and so are those of 64 bits, when they are converted.
  static bool can_hold(DType wanted, DType given, const Input& input) {
    if (is_inexact(given) || is_floating(wanted)) return is_floating(wanted) && !is_complex(given);
    if (promoted(given, wanted) == wanted) return true;
    if (shader::held<Tensor>(input) != nullptr) return itemsize(given) == 8 && itemsize(wanted) >= 4;
    return std::ranges::all_of(shader::numbers_in(input).value_or(std::vector<Scalar>()), [&](Scalar number) {
      return whole_value(cast_to(wanted, number)) == whole_value(number);
    });
  }

  [[nodiscard]] double workgroup_size(const Call& call) const {
    if (call.workgroup_size) return *call.workgroup_size;
    const bool borrows = stands_in_for_gpu(call.device);
    detail::DeviceState& device = state_of(borrows ? shader_device(call.device) : call.device);
    const std::optional<int> tuned = device.adapter != nullptr ? device.tuning.find(key) : std::nullopt;
    if (tuned && *tuned > 0 && std::cmp_less_equal(*tuned, device.info.limits.max_workgroup_threads)) return *tuned;
    return workgroup_size_.value_or(device.options.workgroup_size);
  }

  CpuFunction cpu_;
  std::optional<std::uint32_t> workgroup_size_;
};

}  // namespace

DefinitionPtr from_declaration(const Declaration& declaration, const Wrapper& wrapper) {
  const auto declared = std::make_shared<const Declared>(declaration, wrapper);
  Definition definition{.form = "declaration",
                        .summary = declaration.summary,
                        .run = [declared](const Call& call) { return declared->run(call); },
                        .shader = declared->shader,
                        .has_cpu_function = declaration.cpu != nullptr,
                        .tuning_key = declared->key};
  for (const Field& input : declared->inputs) definition.parameters.push_back({input.name});
  for (const Field& uniform : declared->uniforms) definition.parameters.push_back({uniform.name});
  for (const Field& output : declared->outputs) definition.outputs.push_back(output.name);
  return finished(std::move(definition), declaration.defaults);
}

}  // namespace wgx::named

wgx::Operation::Operation(const Declaration& declaration)
    : name_("declaration"), definition_(named::from_declaration(declaration)) {}
