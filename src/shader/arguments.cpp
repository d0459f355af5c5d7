#include "shader/arguments.hpp"

#include <cstring>

#include "core/strings.hpp"
#include "shader/arrays.hpp"

namespace wgx::shader {
namespace {

using detail::Access;
using Kind = Variable::Kind;

// Padding may be left out, unless the shader reads it.
bool is_padding(const Shader& shader, std::string_view name) {
  if (!name.starts_with('_') && !name.starts_with("pad")) return false;
  const std::vector<wgsl::Token>& tokens = shader.module.tokens;
  return std::ranges::adjacent_find(tokens, [&](const auto& a, const auto& b) { return a.is(".") && b.is(name); }) ==
         tokens.end();
}

const Target& named(const Shader& shader, std::string_view name) {
  const auto found = shader.targets.find(name);
  if (found == shader.targets.end()) {
    std::vector<std::string> known;
    for (const auto& [other, target] : shader.targets) {
      if (other.ends_with(text(".{}", name))) shader.refuse(text("write {} in full, as {}", quote(name), quote(other)));
      known.push_back(other);
    }
    shader.refuse(text("there is no variable {}{}", quote(name), suggestion(name, known)));
  }
  if (found->second.ambiguous)
    shader.refuse(
        text("several structs have a member {}; write it in full, as {}", quote(name), quote(found->second.path)));
  return found->second;
}

}  // namespace

double override_value(const Shader& shader, std::string_view name, double value) {
  const Target& target = named(shader, name);
  if (shader.variables[target.variable].kind != Kind::override_)
    shader.refuse(text("{} is not an override", quote(name)));
  std::array<std::byte, 8> unused{};
  encode(shader, target, std::array{Scalar(value)}, unused.data());
  if (!std::isfinite(static_cast<float>(value)))
    shader.refuse<DTypeError>(text("the override {} must be finite, and is {}", quote(name), value));
  if (is_integer(target.type->lane()) && std::abs(value) >= 0x1p53)
    shader.refuse<DTypeError>(text("the override {} would be rounded at 2^53 or more; make it a uniform", quote(name)));
  return value;
}

Arguments::Arguments(const Shader& shader, std::span<const KernelArgument> given, Overrides constants)
    : shader(shader), bound(shader.variables.size()), overrides(std::move(constants)) {
  std::size_t position = 0;
  for (const KernelArgument& argument : given) set(target_of(Access::name(argument), position), argument);

  for (const Variable& variable : shader.variables) {
    const Bound& value = (*this)[variable];
    if (!variable.used || !variable.type) continue;
    if (variable.kind == Kind::override_ &&
        (overrides.contains(variable.name) || variable.declaration->value().exists()))
      continue;
    if (!value.is_given()) shader.refuse(text("{} has no value", quote(variable.name)));
    if (!value.parts.empty() && value.parts[0]->type != variable.type.get())
      require_whole(shader.targets.find(variable.name)->second);
    if (variable.kind != Kind::storage || (value.is_new() && variable.type->is_open)) continue;
    if (const auto count = element_count(*variable.type, value.size)) elements = std::max(elements.value_or(0), *count);
  }
}

const Target& Arguments::target_of(const KernelArgument::Name& name, std::size_t& position) const {
  if (name.name) return named(shader, *name.name);
  const std::vector<Variable>& all = shader.variables;
  const Variable* found = nullptr;
  if (name.numbers) {
    // Entry points may have different variables under one pair of numbers.
    for (const Variable& variable : all) {
      if (variable.kind == Kind::override_ || std::pair(variable.group, variable.binding) != *name.numbers) continue;
      if (found == nullptr || variable.used) found = &variable;
    }
    if (found == nullptr)
      shader.refuse(text("there is no @group({}) @binding({})", name.numbers->first, name.numbers->second));
  } else {
    while (position < all.size() && all[position].kind == Kind::override_) ++position;
    if (position == all.size()) shader.refuse("there are more arguments than variables");
    found = &all[position++];
  }
  return shader.targets.find(found->name)->second;
}

void Arguments::set(const Target& target, const KernelArgument& argument) {
  const Variable& variable = shader.variables[target.variable];
  Bound& value = bound[target.variable];
  Tensor* reference = Access::target(argument);
  const Input& input = Access::input(argument);
  const auto overlaps = [&](const Target* part) {
    return part->offset < target.offset + target.type->size && target.offset < part->offset + part->type->size;
  };
  if (!variable.type) shader.refuse(text("{} is a texture or a sampler, which takes no argument", quote(target.path)));
  if (value.tensor != nullptr || value.host != nullptr || std::ranges::any_of(value.parts, overlaps))
    shader.refuse(text("{} is given twice", quote(target.path)));

  const Tensor* tensor = reference != nullptr ? reference : held<Tensor>(input);
  const HostArray* host = held<HostArray>(input);
  const bool is_array =
      variable.kind == Kind::storage && target.type == variable.type.get() && (tensor != nullptr || host != nullptr);
  if (variable.written && variable.used && reference == nullptr && (host == nullptr || !host->writable)) {
    shader.refuse(
        text("the shader writes {}, so that takes a tensor or an array that can be written: not const, and no list or "
             "temporary",
             quote(target.path)));
  }
  if (tensor != nullptr && !Access::node(*tensor) && (reference == nullptr || !variable.written))
    shader.refuse(text("the tensor for {} has no value, and the shader does not write it", quote(target.path)));
  if (!is_array) return set_numbers(target, reference != nullptr ? Input(*reference) : input);
  if (!value.parts.empty()) shader.refuse(text("{} is given twice", quote(target.path)));
  const std::optional<DType> given = host != nullptr         ? host->type
                                     : Access::node(*tensor) ? std::optional(tensor->dtype())
                                                             : std::nullopt;
  if (const auto dtype = given && !variable.written ? dtype_for_reading(*variable.type, *given) : std::nullopt) {
    value.converted =
        std::make_shared<const Input>(converted(tensor != nullptr ? *tensor : input, *dtype, shader.label));
    tensor = held<Tensor>(*value.converted);
    host = held<HostArray>(*value.converted);
  }
  value.tensor = tensor;
  value.host = host;
  value.target = reference;
  if (!value.is_new()) value.size = checked_bytes(shader, variable, tensor, host);
}

void Arguments::set_numbers(const Target& target, const Input& input) {
  const Variable& variable = shader.variables[target.variable];
  Bound& value = bound[target.variable];
  const Type& type = *target.type;
  const auto count = static_cast<std::uint64_t>(wgx::element_count(shape_of(input, shader.label)));
  const auto* host = held<HostArray>(input);
  const bool is_list = type.is_open && type.kind == Type::Kind::array && count > 0 && count % type.numbers == 0;
  value.size = is_list ? count / type.numbers * type.stride : variable.type->size;
  value.bytes.resize(value.size);
  value.parts.push_back(&target);
  if (host != nullptr && !host->type && variable.kind != Kind::override_) {
    if (!fits_fixed(type, host->bytes()))
      shader.refuse<ShapeError>(text("{} takes {} bytes, and was given {}{}", quote(target.path), type.size,
                                     describe(input), layout_of(type)));
    std::memcpy(&value.bytes[target.offset], host->data, std::min<std::uint64_t>(host->bytes(), type.size));
    return;
  }
  const auto* number = held<Scalar>(input);
  const bool fits = is_list || (!type.is_open && count == type.numbers);
  const std::optional<std::vector<Scalar>> many = fits && number == nullptr ? numbers_in(input) : std::nullopt;
  if (!fits || (number == nullptr && !many)) {
    shader.refuse<ShapeError>(text("{} takes {} number{}{}, and was given {}", quote(target.path), type.numbers,
                                   type.numbers == 1 ? "" : "s", type.is_open ? " for each element" : "",
                                   describe(input)));
  }
  const std::span<const Scalar> numbers = many ? std::span(*many) : std::span(number, 1);
  encode(shader, target, numbers, &value.bytes[target.offset]);
  if (variable.kind == Kind::override_)
    overrides[variable.name] = override_value(shader, variable.name, numbers[0].value());
}

void Arguments::require_whole(const Target& target) const {
  for (const Type::Member& member : target.type->members) {
    const Target* same = nullptr;
    bool has_inner = false;
    for (const Target* part : bound[target.variable].parts) {
      const std::uint64_t inside = part->offset - (target.offset + member.offset);
      if (inside == 0 && part->type == member.type.get()) same = part;
      has_inner = has_inner || inside < member.type->size;
    }
    if (same != nullptr) continue;
    const Target inner{target.variable, target.offset + member.offset, member.type.get(),
                       target.path + "." + member.name};
    if (has_inner) {
      require_whole(inner);
    } else if (!is_padding(shader, member.name)) {
      shader.refuse(text("{} has no value", quote(inner.path)));
    }
  }
}

}  // namespace wgx::shader
