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
  explicit Span(Cell& cell);

  [[nodiscard]] Window window() const { return {{count}, {1}, first}; }
  [[nodiscard]] wgx::Tensor read() const;

  Cell* base;
  std::int64_t first = 0;
  std::int64_t count = 0;
  bool is_all = true;
};

// What a trace has become. Any thread may run it.
struct Call {
  // Gives a tensor for each result; or None, with nothing done, if one that is written overlaps another input.
  nb::object run(const nb::list& arguments, const std::vector<double>& numbers);

  wgx::detail::Replay replay;
  std::vector<Source> sources;
  std::vector<Output> outputs;
  std::vector<Result> results;
  // Each is None, or gives a seed or None.
  std::vector<nb::object> seeds;
  // Weak references to what is left of the proxies, which the first call ties to its arguments.
  std::vector<nb::object> left_proxies;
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
  wgx::Tensor& stand_in(Cell& base);
  [[nodiscard]] nb::tuple without_floats(std::string_view function, nb::handle arguments) const;

  // For Python, in this order.
  nb::object add_argument(Cell& cell);
  nb::object add_number(std::size_t index, wgx::DType dtype, const MaybeDevice& device);
  void set_next_seed(nb::object source);
  // It then holds none of the tensors that it has made.
  void set_results(const nb::list& cells, bool keeps_writes);
  [[nodiscard]] bool has_survivors() const;
  Call finish(wgx::detail::Plans& plans);

 private:
  struct Input {
    wgx::Tensor before;
    wgx::Tensor now;
    nb::object proxy{};
    nb::object proxy_base{};
  };

  Input& add_input(const wgx::Tensor& like, Source source);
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
  std::vector<std::pair<std::size_t, wgx::Tensor>> written_;
  // By output.
  std::vector<wgx::Tensor> values_;
  std::unordered_map<const Cell*, std::size_t> output_numbers_;
  std::vector<nb::object> weak_births_;
};

}  // namespace native
