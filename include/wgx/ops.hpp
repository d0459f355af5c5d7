/// Operations by name. docs/operations.md lists those that are built in.
#pragma once

#include "wgx/formula.hpp"
#include "wgx/kernel.hpp"

namespace wgx {

namespace named {
struct Definition;
}

/// An operation's outputs, in order and by name.
class WGX_API Results {
 public:
  using is_like_tensor = void;

  Results() = default;
  Results(std::vector<std::string> names, std::vector<Tensor> tensors);

  [[nodiscard]] std::size_t size() const { return tensors_.size(); }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<Tensor>& tensors() const { return tensors_; }
  Tensor operator[](std::string_view name) const;

  /// The only output. With several these raise.
  [[nodiscard]] Tensor tensor() const;
  operator Tensor() const { return tensor(); }
  template <detail::Element E>
  [[nodiscard]] std::vector<E> to_vector() const {
    return tensor().to_vector<E>();
  }
  template <detail::Element E>
  [[nodiscard]] E item() const {
    return tensor().item<E>();
  }

 private:
  std::vector<std::string> names_;
  std::vector<Tensor> tensors_;
};

/// For a lambda or a formula.
struct DefineOptions {
  /// By default "result". For a formula that ends in a tuple, its names, else "result0", "result1" and so on.
  std::vector<std::string> outputs{};
  std::map<std::string, Scalar> defaults{};
  std::string summary{};
};

/// An operation whose shader wgx writes. Each variable is a name, or a name and a WGSL type: "k", "steps: u32".
struct Declaration {
  std::vector<std::string> inputs{};
  std::vector<std::string> outputs{"result"};
  std::vector<std::string> uniforms{};
  /// Of variables that name no type. The shader sees float16 as f32, and uint8 and bool as u32.
  DType dtype = float32;
  /// By default DeviceOptions::workgroup_size. One that autotune has found comes before either.
  std::optional<std::uint32_t> workgroup_size{};
  /// Runs for each element `i` of the outputs: "result[i] = a[i] * k;".
  std::string body{};
  /// Functions and constants that the body uses.
  std::string helpers{};
  CpuFunction cpu{};
  /// For uniforms.
  std::map<std::string, Scalar> defaults{};
  std::string summary{};
  /// As KernelOptions::bounds.
  std::string bounds{};
};

/// The general form of a lambda: a tensor for each input, and one for each output.
using TensorFunction = std::function<std::vector<Tensor>(const std::vector<Tensor>&)>;

namespace detail {

template <std::size_t>
using TensorFor = const Tensor&;

template <class F, std::size_t... I>
constexpr bool takes_tensors(std::index_sequence<I...> /*count*/) {
  return std::is_invocable_v<const F&, TensorFor<I>...>;
}

template <class F, std::size_t... I>
TensorFunction spread(F function, std::index_sequence<I...> /*count*/) {
  return [function](const std::vector<Tensor>& x) { return std::vector<Tensor>{function(x[I]...)}; };
}

struct Lambda {
  TensorFunction function;
  std::optional<std::size_t> arity;
};

template <class F, std::size_t Arity = 1>
Lambda lambda(F function) {
  static_assert(Arity <= 8, "the function must take from 1 to 8 tensors, or be a wgx::TensorFunction");
  if constexpr (std::same_as<F, TensorFunction>) {
    return {std::move(function), {}};
  } else if constexpr (Arity > 8 || takes_tensors<F>(std::make_index_sequence<Arity>())) {
    return {spread(std::move(function), std::make_index_sequence<Arity>()), Arity};
  } else {
    return lambda<F, Arity + 1>(std::move(function));
  }
}

}  // namespace detail

/// What run, pipes and batches take: a name, or an operation that has none.
class WGX_API Operation {
 public:
  /// The name is looked up each time that it runs.
  Operation(std::string name) : name_(std::move(name)) {}
  Operation(std::string_view name) : name_(name) {}
  Operation(const char* name) : name_(name != nullptr ? name : "") {}
  /// A function of one tensor, whose name is "data".
  template <class F>
    requires(!std::same_as<F, Operation> && !std::same_as<F, Kernel> && std::is_invocable_v<const F&, const Tensor&>)
  Operation(F function) : Operation({"data"}, std::move(function)) {}
  /// A function with a tensor for each name. It returns a Tensor, or a vector of them. Numbers arrive as 0-d tensors.
  /// The name "i" is not given by callers: it is each element's row-major index.
  template <class F>
  Operation(const std::vector<std::string>& inputs, F function, const DefineOptions& options = {})
      : Operation(inputs, options, detail::lambda(std::move(function))) {}
  Operation(const Declaration& declaration);
  /// Its outputs are the variables that it writes. Those that are not given start as zeros.
  Operation(const Kernel& kernel);
  /// Its inputs are the formula's unknown names. As in a function, "i" is the index.
  static Operation formula(std::string_view formula, const DefineOptions& options = {});

 private:
  friend struct detail::Access;
  Operation(const std::vector<std::string>& inputs, const DefineOptions& options, const detail::Lambda& lambda);

  std::string name_;
  std::shared_ptr<const named::Definition> definition_;
};

// The registry. Any thread may change it at any time: a call that has started keeps the definition that it found.

/// Adds an operation, or replaces the one of that name, a built-in one included.
WGX_API void define(const std::string& name, const Operation& operation);
/// Text is a formula.
template <std::convertible_to<std::string_view> Text>
void define(const std::string& name, const Text& formula, const DefineOptions& options = {}) {
  define(name, Operation::formula(formula, options));
}
template <class F>
void define(const std::string& name, const std::vector<std::string>& inputs, F function,
            const DefineOptions& options = {}) {
  define(name, Operation(inputs, std::move(function), options));
}
/// Removes what define() added, which brings back a built-in one that it replaced. Gives whether there was one.
WGX_API bool undefine(const std::string& name);

struct OperationInfo {
  std::string name;
  std::string form;  ///< "built-in", "function", "formula", "declaration" or "shader".
  std::vector<ParameterInfo> parameters;
  std::vector<std::string> outputs;
  std::string summary;
};

/// By name.
WGX_API std::vector<OperationInfo> operations();

struct RunOptions {
  /// The outputs are cast to this, but for one named "index".
  std::optional<DType> dtype{};
  /// Of the outputs. By default a declared operation's or a shader's have the size of its first input.
  OptionalShape shape{};
  /// For a whole shader: see LaunchOptions.
  Shape threads{};
  Shape workgroups{};
  /// By default where the tensors are, else default_device(). With this, tensors on the CPU count as host data.
  std::optional<Device> device{};
  /// In place of a declared operation's or a shader's own.
  CpuFunction cpu{};
  std::stop_token stop{};
};

/// Runs an operation: `run("clamp", {{"data", x}, {"minVal", 0}, {"maxVal", 1}})`. The results are on the device.
/// With tensors there it does not wait, and elementwise results stay pending and fuse. With all inputs on the host it
/// waits, so that it can fall back to the CPU if the device fails.
WGX_API Results run(const Operation& operation, const Inputs& inputs, const RunOptions& options = {});

}  // namespace wgx
