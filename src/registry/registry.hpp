// The one list of functions. Formulas, `wgx ops`, docs/functions.md and Python's functions all come from it.
#pragma once

#include <functional>

#include "registry/types.hpp"

namespace wgx::registry {

using detail::Signature;

// A value for each parameter of a function.
struct Call {
  const Signature& signature;
  const std::vector<Value>& values;
  const Device& device;

  Converter operator[](std::size_t i) const {
    return {values[i], device, signature.name, signature.parameters[i].name, values};
  }
};

struct Function {
  Signature signature;
  std::function<Value(const Call&)> run;

  Value operator()(const std::vector<Value>& values, const Device& device) const {
    return run({signature, values, device});
  }
};

// Collects the functions.
class Table {
 public:
  // `parameters` is as in Python: "x, axis=None, *, dtype=None". Their types are those that the lambda takes.
  template <class Lambda>
  void add(std::string_view name, std::string_view parameters, std::string_view summary, Lambda lambda) {
    add_typed(name, parameters, summary, lambda, &Lambda::operator());
  }

  template <class Result, class... T>
  void add(std::string_view name, std::string_view parameters, std::string_view summary, Result (*function)(T...)) {
    add(name, parameters, summary, [function](T... arguments) { return function(arguments...); });
  }

  void add(std::string_view name, std::string_view parameters, std::string_view summary,
           const std::vector<ParameterType>& types, std::string_view result, std::function<Value(const Call&)> run);

  // That of the function that was just added.
  Signature& last() { return functions.back().signature; }

  std::string family;
  std::vector<Function> functions;

 private:
  template <class Lambda, class Result, class... T>
  void add_typed(std::string_view name, std::string_view parameters, std::string_view summary, Lambda lambda,
                 Result (Lambda::* /*type*/)(T...) const) {
    add(name, parameters, summary, {Takes<std::remove_cvref_t<T>>::type()...}, Gives<Result>::annotation,
        [lambda](const Call& call) { return invoke<Result, T...>(lambda, call, std::index_sequence_for<T...>()); });
  }

  template <class Result, class... T, std::size_t... I>
  static Value invoke(const auto& lambda, const Call& call, std::index_sequence<I...> /*places*/) {
    return Gives<Result>::value(lambda(Takes<std::remove_cvref_t<T>>::from(call[I])...));
  }
};

// Each adds some families. They are listed in this order.
void add_makers(Table& t);
void add_shapes(Table& t);
void add_arrangements(Table& t);
void add_math(Table& t);
void add_routines(Table& t);
void add_statistics(Table& t);
void add_numerics(Table& t);
void add_science(Table& t);
void add_nets(Table& t);

const std::vector<Function>& all_functions();
// Null if there is none.
const Function* find_function(std::string_view name);

}  // namespace wgx::registry
