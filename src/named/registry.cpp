
#include "core/fork_mutex.hpp"
#include "core/strings.hpp"
#include "named/definition.hpp"
#include "tensor/access.hpp"

namespace wgx {
namespace {

using detail::Access;

struct Defined {
  ForkMutex mutex;
  named::Registry operations;
};

Defined& defined() {
  // Never destroyed: a user's function may hold objects that are gone by then.
  static auto* const instance = new Defined;
  return *instance;
}

named::Registry everything() {
  std::unique_lock lock(defined().mutex);
  named::Registry all = defined().operations;
  lock.unlock();
  all.insert(named::built_ins().begin(), named::built_ins().end());
  return all;
}

ParameterInfo describe(const named::Parameter& parameter) {
  using Role = named::Parameter::Role;
  if (parameter.default_value) return {parameter.name, text("{}", parameter.default_value->value())};
  const bool optional = parameter.role == Role::optional || parameter.role == Role::output;
  return {parameter.name, optional ? std::optional<std::string>("None") : std::nullopt};
}

}  // namespace

named::DefinitionPtr named::definition_of(const Operation& operation) {
  if (Access::definition(operation)) return Access::definition(operation);
  const std::string& name = Access::name(operation);
  {
    const std::scoped_lock lock(defined().mutex);
    if (const auto found = defined().operations.find(name); found != defined().operations.end()) return found->second;
  }
  if (const auto found = built_ins().find(name); found != built_ins().end()) return found->second;
  std::vector<std::string> known;
  for (const auto& [other, definition] : everything()) known.push_back(other);
  fail<ArgumentError>("run", "there is no operation {}{}", quote(name), suggestion(name, known));
}

void define(const std::string& name, const Operation& operation) {
  if (name.empty()) fail<ArgumentError>("define", "an operation needs a name");
  // The one that is replaced goes after the lock, since a function's destructor may do anything.
  named::DefinitionPtr definition = named::definition_of(operation);
  const std::scoped_lock lock(defined().mutex);
  definition.swap(defined().operations[name]);
}

bool undefine(const std::string& name) {
  std::unique_lock lock(defined().mutex);
  const auto removed = defined().operations.extract(name);
  lock.unlock();
  return !removed.empty();
}

std::vector<OperationInfo> operations() {
  std::vector<OperationInfo> list;
  for (const auto& [name, definition] : everything()) {
    list.push_back({name, definition->form, {}, definition->outputs, definition->summary});
    std::ranges::transform(definition->parameters, std::back_inserter(list.back().parameters), describe);
  }
  return list;
}

}  // namespace wgx
