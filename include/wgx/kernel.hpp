/// Running your own WGSL. docs/kernels.md has the rules in full.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <stop_token>

#include "wgx/input.hpp"

namespace wgx {

namespace detail {
struct KernelState;
}

/// The value of one of a shader's variables: `x` alone in the order of declaration, `{"name", x}`, or
/// `{{group, binding}, x}`. A name may also be that of an override, or of a member of a uniform struct.
///
/// What the shader writes must be the caller's own: a Tensor, vector or struct that is not const, or a span of such.
/// A Tensor with no value becomes zeros, as large as the largest array.
class KernelArgument {
 public:
  struct Name {
    Name() = default;
    Name(const char* name) : name(name != nullptr ? name : "") {}
    Name(std::string name) : name(std::move(name)) {}
    Name(std::string_view name) : name(name) {}
    Name(std::uint32_t group, std::uint32_t binding) : numbers({group, binding}) {}

    std::optional<std::string> name;
    std::optional<std::pair<std::uint32_t, std::uint32_t>> numbers;
  };

  KernelArgument(Name name, Tensor& tensor) : name_(std::move(name)), target_(&tensor) {}
  KernelArgument(Name name, Input input) : name_(std::move(name)), input_(std::move(input)) {}
  KernelArgument(Tensor& tensor) : target_(&tensor) {}
  template <class T>
    requires(!std::same_as<std::remove_cvref_t<T>, KernelArgument> && std::convertible_to<T, Input>)
  KernelArgument(T&& input) : input_(std::forward<T>(input)) {}

 private:
  friend struct detail::Access;

  Name name_;
  [[maybe_unused]] Tensor* target_ = nullptr;  // A copy of the handle would make the tensor shared.
  Input input_ = Tensor();
};

using KernelArguments = std::vector<KernelArgument>;

/// What a CpuFunction is given: the shader's variables, uniforms' members and overrides by name, laid out as in WGSL.
class WGX_API CpuCall {
 public:
  struct Memory {
    std::span<std::byte> bytes;
    std::optional<DType> dtype;  ///< Unset if it mixes them.
    bool writable = false;
    bool is_scalar = false;
  };

  explicit CpuCall(std::map<std::string, Memory> variables) : variables_(std::move(variables)) {}

  /// `T` is the variable's type of number, or a struct.
  template <class T>
  [[nodiscard]] std::span<const T> input(const std::string& name) const {
    return typed<const T>(name, false);
  }
  template <class T>
  [[nodiscard]] std::span<T> output(const std::string& name) const {
    return typed<T>(name, true);
  }
  template <class T>
  [[nodiscard]] T value(const std::string& name) const {
    return input<T>(name)[0];
  }

  [[nodiscard]] const std::map<std::string, Memory>& variables() const { return variables_; }

 private:
  template <class T>
  [[nodiscard]] std::span<T> typed(const std::string& name, bool writes) const {
    const std::span<std::byte> bytes = find(name, detail::host_array<T>(nullptr, 0), writes);
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  [[nodiscard]] std::span<std::byte> find(const std::string& name, const detail::HostArray& as, bool writes) const;

  std::map<std::string, Memory> variables_;
};

/// Does all of a shader's work on the host. It runs on the device "cpu", and as a fallback.
using CpuFunction = std::function<void(const CpuCall&)>;

struct LaunchOptions {
  /// The grid in x, y and z. By default a thread for each element of the largest array.
  Shape threads{};
  /// Or the grid in workgroups. Either may be larger than the device's limit.
  Shape workgroups{};
  /// By default the only compute entry point, else `main`.
  std::string entry{};
  /// By default where the tensors are, else default_device(). Tensors on the CPU are moved there and back.
  std::optional<Device> device{};
  CpuFunction cpu{};
  std::stop_token stop{};
  /// In place of KernelOptions::bounds.
  std::string bounds{};
};

/// Runs a shader once. Results are in host data when it returns, while work on tensors is only queued.
/// Text that has run before is not compiled again.
WGX_API void run_kernel(std::string_view source, const KernelArguments& arguments, const LaunchOptions& options = {});

struct KernelOptions {
  std::string entry{};
  /// Values for overrides. A launch's own take their place.
  std::map<std::string, double> constants{};
  std::optional<Device> device{};
  CpuFunction cpu{};
  /// What errors and profiles call it. By default "kernel", or the file's path.
  std::string name{};
  /// What an index outside an array does. By default "raise", an IndexError. With "clamp" it goes inside, or nowhere.
  std::string bounds{};
};

using PrintCallback = std::function<void(std::string_view)>;

/// Gives `callback` all the lines that one launch printed, on the thread that launched it. An empty one restores the
/// default: they go to stdout.
WGX_API void set_print_callback(PrintCallback callback);

struct VariableInfo {
  std::string name;
  std::string kind;  ///< "storage", "uniform" or "override".
  std::string type;  ///< As the shader writes it.
  std::uint32_t group = 0;
  std::uint32_t binding = 0;
  bool used = false;     ///< By the entry point. Others need no value.
  bool written = false;  ///< By any function of the shader.
  /// Of its numbers. Unset if it mixes them.
  std::optional<DType> dtype{};
};

/// A compiled shader. Copies are cheap, and any thread may launch it. After a lost device it compiles again.
class WGX_API Kernel {
 public:
  /// Raises ShaderError if it does not compile.
  explicit Kernel(std::string_view source, const KernelOptions& options = {});
  static Kernel load(const std::filesystem::path& path, const KernelOptions& options = {});

  // No move, so that a Kernel always holds one.
  Kernel(const Kernel&) = default;
  Kernel& operator=(const Kernel&) = default;
  ~Kernel() = default;

  /// As run_kernel. A tensor that it writes is copied first only if something shares it.
  void operator()(const KernelArguments& arguments, const LaunchOptions& options = {}) const;

  /// In the order of declaration.
  [[nodiscard]] std::vector<VariableInfo> variables() const;
  /// Zeros for an array of `count` WGSL elements: of shape (count, 4) for an `array<vec3f>`, with its padding.
  [[nodiscard]] Tensor zeros(const std::string& name, std::int64_t count) const;

 private:
  friend struct detail::Access;

  std::shared_ptr<const detail::KernelState> state_;
};

}  // namespace wgx
