// The kernels that a device implements. Arguments have been checked, and nothing here is given an empty array.
#pragma once

#include "backend/runtime.hpp"
#include "ir/routines.hpp"

namespace wgx::backend {

// What a routine works on.
struct Work {
  // It has an output for each input that is fused. For a product it is the tail, which has any shape with the
  // product's number of elements, as has the output.
  const Expression& expression;
  // The other inputs. They are dense, unless it is a product or takes views.
  std::span<const Operand> arrays;
  // They are dense.
  std::span<const Operand> outputs;
};

// Reductions over the same axes that take one pass, with an output of the expression for each.
struct Reductions {
  static constexpr std::size_t most = 4;

  // If there are several, they are sums, minima and maxima in one lane of 32 bits.
  std::vector<ir::Reduction> each;
  ir::AxisSet axes = 0;
  // Only for a lone one that gives values. It keeps their dtype.
  std::optional<Expression> tail{};
};

// What a back end has worked out for a launch, so that the same launch on other buffers takes less.
class Prepared {
 public:
  virtual ~Prepared() = default;
  // The buffers are distinct, and as large as they were.
  virtual void launch(std::span<const Storage* const> buffers) const = 0;
};

// How many elements a mask selects.
struct Tally {
  // Running totals over some stretches, for the host to read: `count` words from `first`.
  std::shared_ptr<Storage> totals;
  std::int64_t first = 0;
  std::int64_t count = 0;
  // Whatever else the back end wants to keep.
  std::shared_ptr<Storage> detail;
};

// The most outputs of one map().
inline constexpr std::size_t max_outputs = 8;

// One opening of a device. Kernels only queue work, and their caller holds the runtime's mutex.
class Backend {
 public:
  explicit Backend(std::unique_ptr<Runtime> runtime) : runtime_(std::move(runtime)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] Runtime& runtime() const { return *runtime_; }
  [[nodiscard]] std::shared_ptr<Storage> allocate(std::uint64_t bytes) const { return runtime_->allocate(bytes); }

  // Writes each output of the expression, which may have loads. An operand may share the storage of a lone output, if
  // it has its dtype and layout too.
  virtual void map(const Expression& expression, std::span<const Operand> outputs) = 0;
  void map(const Expression& expression, const Operand& out) { map(expression, {&out, 1}); }
  // As map(), for a result that only the host wants. Empty, with nothing done, where map() and a download are as fast.
  virtual Readback map_to_host(const Expression& /*expression*/, DType /*dtype*/) { return {}; }

#define WGX_RUN(Routine) virtual void run(const ir::Routine&, const Work&) = 0;
  WGX_ROUTINES(WGX_RUN)
#undef WGX_RUN

  // Unless a back end does better, they take turns.
  virtual void run(const Reductions& reductions, const Work& work);

  // Calls `launch`, which works on those distinct buffers. It may give null.
  virtual std::unique_ptr<Prepared> prepare(std::span<const Storage* const> /*buffers*/,
                                            const std::function<void()>& launch) {
    launch();
    return nullptr;
  }

  // For each routine that has a decomposition: whether run() can do it.
  [[nodiscard]] virtual bool supports(const ir::Normalize& how, const Work& work) const = 0;
  [[nodiscard]] virtual bool supports(const ir::Attention& how, const Work& work) const = 0;

  // The halves of ir::Select. The second takes the first's tally, with its totals, which end above 0.
  virtual Tally count_selected(const Expression& masked) = 0;
  virtual void select(const Expression& masked, const Tally& tally, std::span<const std::uint32_t> totals,
                      const Operand& out) = 0;

  // Whether Reductions take one pass, in which the work that their inputs share is done once.
  [[nodiscard]] virtual bool shares_work_of_outputs() const { return false; }

  // Whether a matmul with a few terms to each element, and a few rows or columns, is faster as elementwise work.
  [[nodiscard]] virtual bool unrolls_thin_products() const { return false; }

  // The most operands of one Expression, for a kernel that has `others` buffers of its own. A product counts twice.
  [[nodiscard]] virtual std::size_t max_operands(std::size_t others) const = 0;

 private:
  // First, so that it outlasts the rest.
  std::unique_ptr<Runtime> runtime_;

 public:
  // The Device that opened it, which its tensors keep alive.
  std::weak_ptr<void> owner;
  // See schedule/leftovers.hpp and schedule/siblings.hpp.
  std::vector<std::weak_ptr<void>> leftovers;
  std::vector<std::weak_ptr<void>> recent;
  std::size_t next_recent = 0;
  // The effort of all the pending nodes that were ever made.
  std::uint64_t effort = 0;
  // Whether it only records a whole function, in which a tensor that has a handle is sure to be used again.
  bool looks_ahead = false;
  // Constants that were worked out on the host, with the last used last. See composed/roots.cpp.
  std::vector<std::pair<std::array<std::int64_t, 3>, std::shared_ptr<Storage>>> tables;
  // Where the next ticket comes from.
  std::shared_ptr<TicketPage> ticket_page;
};

using BackendPtr = std::shared_ptr<Backend>;

// `storage` gets what keeps the copy.
Operand dense_copy(Backend& backend, Operand operand, DType dtype, std::shared_ptr<Storage>& storage);

// Runs a product's tail as a kernel of its own. multiply(storage) writes the dense product.
template <class Multiply>
void multiply_then_map(Backend& backend, DType dtype, const Expression& tail, const Operand& out, Multiply multiply) {
  const bool in_place = out.dtype == dtype;
  const auto scratch = in_place ? nullptr : backend.allocate(out.layout.count() * itemsize(dtype));
  const Storage& product = in_place ? *out.storage : *scratch;
  multiply(product);
  if (!in_place || !tail.is_plain()) backend.map(tail.reading_product_from(product), out);
}

}  // namespace wgx::backend
