// Tracing a Python function for wgx.compile.
//
// The function gets proxies for its tensors. Any older tensor that it touches is captured: on this thread, a stand-in
// takes the place of its value. Both are inputs of the trace, and so are the floats that meet a tensor.
#pragma once

#include <deque>
#include <unordered_map>

#include "casts.hpp"
#include "wgx/detail/tracing.hpp"

namespace native {

// Where an input comes from in each call.
struct Source {
  enum class Kind : std::uint8_t { argument, captured, number };

  Kind kind;
  std::size_t index = 0;  // Among the call's tensors, or its numbers.
  nb::object cell{};      // A captured one.
  wgx::DType dtype{};     // A number's.
  MaybeDevice device{};
  bool is_written = false;
};

// A tensor that a call makes.
struct Output {
  bool is_scalar;
  std::optional<wgx::Shape> order;
  // The one of the trace, which takes the value of the first call if it is still about.
  nb::object weak_cell;
};

// A tensor that a call gives: one of these, or a view of it.
struct Result {
  enum class Kind : std::uint8_t { argument, captured, output };

  Kind kind;
  std::size_t index = 0;
  nb::object cell{};
  std::optional<Window> window{};
  bool is_read_only = false;
};

// The part of its base that an argument reaches, which is what a trace takes in. So views that differ only in where
// they start share a trace.
struct Span {
  Span() = default;
  explicit Span(Cell& cell);

  [[nodiscard]] Window window() const { return {{count}, {1}, first}; }
  [[nodiscard]] wgx::Tensor read() const;
  [[nodiscard]] bool overlaps(const Span& other) const {
    return base == other.base && std::max(first, other.first) < std::min(first + count, other.first + other.count);
  }

  Cell* base = nullptr;
  std::int64_t first = 0;
  std::int64_t count = 0;
  bool is_all = true;
};

// What a trace has become. Any thread may run it.
struct Call {
  // Gives a tensor for each result; or None, with nothing done, if one that is written overlaps another input and the
  // trace did not reckon with that.
  nb::object run(const nb::list& arguments, const std::vector<double>& numbers);

  wgx::detail::Replay replay;
  std::vector<Source> sources;
  std::vector<Output> outputs;
  std::vector<Result> results;
  // Each is None, or gives a seed or None.
  std::vector<nb::object> seeds;
  // Weak references to what is left of the proxies, which the first call ties to its arguments.
  std::vector<nb::object> left_proxies;
  // For one that runs once. It writes its inputs only at the end, so they may overlap, and outlast a failure.
  bool is_careful = false;
};

class Tracing {
 public:
  static inline thread_local Tracing* current = nullptr;

  // Whether this thread traces, and the cell is older than that.
  static bool captures(const Cell& cell) { return current != nullptr && cell.trace != current->number_; }
  static void outside(const std::function<void()>& work);

  // without_floats(function, arguments) gives them with a tensor or a plain float for each traced float.
  explicit Tracing(nb::object without_floats);
  Tracing(const Tracing&) = delete;
  Tracing& operator=(const Tracing&) = delete;
  ~Tracing() { stop(); }

  void note_birth(nb::handle object);
  // For a base: its tensor, or what stands for that, with the writes to other inputs that overlap it.
  wgx::Tensor& tensor_of(Cell& base);
  [[nodiscard]] nb::tuple without_floats(std::string_view function, nb::handle arguments) const;

  // For Python, in this order.
  nb::object add_argument(Cell& cell);
  nb::object add_number(std::size_t index, wgx::DType dtype, const MaybeDevice& device);
  void set_next_seed(nb::object source);
  // It then holds none of the tensors that it has made.
  void set_results(const nb::list& cells, bool keeps_writes);
  [[nodiscard]] bool has_survivors() const;
  [[nodiscard]] bool writes_overlap() const { return writes_overlap_; }
  Call finish(wgx::detail::Plans& plans);

 private:
  struct Input {
    wgx::Tensor before;
    wgx::Tensor now;
    nb::object proxy{};
    nb::object proxy_base{};
    Span span{};
    // The inputs that it overlaps, and the value of it that those have seen.
    std::vector<Input*> overlaps{};
    wgx::Tensor shared{};

    wgx::Tensor& value() { return proxy_base ? cell_of(proxy_base)->tensor : now; }
  };

  Input& add_input(const wgx::Tensor& like, Source source);
  void find_overlaps(Input& input, const Span& span);
  void share_writes(Input& input);
  void copy_overlap(Input& from, Input& to);
  std::size_t output_of(nb::handle base);
  Result result_for(nb::handle object);
  void stop();

  std::uint64_t number_;
  nb::object without_floats_;
  std::unique_ptr<wgx::detail::Trace> trace_;
  Call call_;
  // By source.
  std::deque<Input> inputs_;
  std::unordered_map<const Cell*, std::size_t> captured_;
  std::unordered_multimap<const Cell*, Input*> by_base_;
  bool writes_overlap_ = false;
  std::vector<std::pair<std::size_t, wgx::Tensor>> written_;
  // By output.
  std::vector<wgx::Tensor> values_;
  std::unordered_map<const Cell*, std::size_t> output_numbers_;
  std::vector<nb::object> weak_births_;
};

}  // namespace native
