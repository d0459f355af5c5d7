// Functions as text.
#include "core/fail.hpp"
#include "core/strings.hpp"
#include "ir/function.hpp"

namespace wgx::ir {
namespace {

// Spells any parameter of a primitive.
struct Speller {
  std::string operator()(Op op) const { return std::string(info(op).name); }
  std::string operator()(const Shape& shape) const { return wgx::to_string(shape); }
  std::string operator()(const Layout& layout) const { return text("{} from {}", layout.strides, layout.offset); }
  std::string operator()(const std::shared_ptr<const ShaderCode>& code) const { return quote(code->title()); }
  std::string operator()(const std::pair<const std::string, double>& named) const {
    return text("{}={}", named.first, named.second);
  }

  template <class T>
  std::string operator()(const std::optional<T>& value) const {
    return value ? (*this)(*value) : "none";
  }

  template <class T>
  std::string operator()(const T& value) const {
    if constexpr (requires { value.parameters(); }) {
      return record(value);
    } else if constexpr (std::ranges::range<T>) {
      std::vector<std::string> items;
      items.reserve(value.size());
      for (const auto& item : value) items.push_back((*this)(item));
      return text("[{}]", join(items));
    } else if constexpr (std::is_enum_v<T>) {
      return std::string(name(value));
    } else {
      return text("{}", value);
    }
  }

  template <class T>
  [[nodiscard]] std::string record(const T& value) const {
    std::vector<std::string> parts;
    std::string_view names = T::parameter_names;
    const auto add = [&](const auto& parameter) {
      parts.push_back(text("{}={}", names.substr(0, names.find(',')), (*this)(parameter)));
      names.remove_prefix(std::min(names.size() - 1, names.find(' ')) + 1);
    };
    std::apply([&](const auto&... each) { (add(each), ...); }, value.parameters());
    return parts.empty() ? std::string(T::title) : text("{}[{}]", T::title, join(parts));
  }
};

}  // namespace

std::string to_string(const Type& type) { return text("{}{}", type.dtype, type.shape); }

std::string to_string(const Primitive& primitive) { return std::visit(Speller(), primitive); }

std::string to_string(const Function& function) {
  const auto listed = [&](const std::vector<Variable>& variables, bool with_types) {
    std::vector<std::string> items;
    items.reserve(variables.size());
    for (const Variable variable : variables)
      items.push_back(with_types ? text("%{}: {}", variable, to_string(function.types[variable]))
                                 : text("%{}", variable));
    return join(items);
  };
  std::string lines = text("function({})\n", listed(function.inputs, true));
  for (const Equation& equation : function.equations) {
    lines += text("  {} = {}({}){}\n", listed(equation.outputs, true), to_string(equation.primitive),
                  listed(equation.inputs, false), equation.device == 0 ? "" : text(" on device {}", equation.device));
  }
  return lines + text("  return {}\n", listed(function.outputs, false));
}

}  // namespace wgx::ir
