#include "tracing.hpp"

#include <nanobind/stl/string_view.h>

#include "order.hpp"

namespace native {
namespace {

struct Plans {
  std::shared_ptr<wgx::detail::Plans> plans = wgx::detail::new_plans();
};

// All that a trace takes for granted of its tensors.
nb::bytes signature(const nb::list& tensors) {
  std::vector<std::int64_t> words{static_cast<std::int64_t>(defaults_version)};
  const auto add = [&](const wgx::Shape& sizes) {
    words.push_back(std::ssize(sizes));
    words.insert(words.end(), sizes.begin(), sizes.end());
  };
  for (const nb::handle tensor : tensors) {
    Cell& cell = *cell_of(tensor);
    const Span span(cell);
    const wgx::Tensor& base = cell.base_tensor();
    words.insert(words.end(), {static_cast<std::int64_t>(base.dtype()), cell.is_scalar, cell.is_read_only,
                               cell.owner.is_valid(), reinterpret_cast<std::intptr_t>(wgx::detail::opening_of(base))});
    add(span.is_all ? base.shape() : wgx::Shape{span.count});
    if (!cell.owner) continue;
    add(cell.own_window->shape);
    add(cell.own_window->strides);
    words.push_back(static_cast<std::int64_t>(cell.own_window->part));
  }
  return nb::bytes(words.data(), words.size() * sizeof(std::int64_t));
}

}  // namespace

void Tracing::outside(const std::function<void()>& work) {
  const auto resume = [](Tracing* paused) { current = paused; };
  const std::unique_ptr<Tracing, decltype(resume)> paused(std::exchange(current, nullptr));
  wgx::detail::Trace::outside(work);
}

Tracing::Tracing(nb::object without_floats)
    : without_floats_(std::move(without_floats)), trace_(std::make_unique<wgx::detail::Trace>()) {
  static std::uint64_t made = 0;
  number_ = ++made;
  current = this;
}

void Tracing::stop() {
  if (current == this) current = nullptr;
}

void Tracing::note_birth(nb::handle object) {
  nb::inst_ptr<Cell>(object)->trace = number_;
  weak_births_.push_back(nb::weakref(object));
}

Tracing::Input& Tracing::add_input(const wgx::Tensor& like, Source source) {
  const wgx::Tensor input = trace_->add_input(like);
  call_.sources.push_back(std::move(source));
  return inputs_.emplace_back(Input{input, input});
}

wgx::Tensor& Tracing::tensor_of(Cell& base) {
  if (!captures(base) && !base.argument) return base.tensor;
  if (captures(base) && captured_.try_emplace(&base, inputs_.size()).second) {
    Span span;
    outside([&] { span = Span(base); });
    find_overlaps(add_input(base.tensor, {.kind = Source::Kind::captured, .cell = nb::find(base)}), span);
  }
  Input& input = inputs_[captures(base) ? captured_.at(&base) : base.argument.value_or(0)];
  for (Input* other : input.overlaps) share_writes(*other);
  return input.value();
}

void Tracing::find_overlaps(Input& input, const Span& span) {
  input.span = span;
  for (auto [entry, end] = by_base_.equal_range(span.base); entry != end; ++entry) {
    Input& other = *entry->second;
    if (!span.overlaps(other.span)) continue;
    share_writes(other);
    if (!wgx::detail::is_same_tensor(other.before, other.value())) copy_overlap(other, input);
    other.overlaps.push_back(&input);
    other.shared = other.value();
    input.overlaps.push_back(&other);
  }
  input.shared = input.value();
  by_base_.emplace(span.base, &input);
}

void Tracing::share_writes(Input& input) {
  if (input.overlaps.empty() || wgx::detail::is_same_tensor(input.shared, input.value())) return;
  for (Input* other : input.overlaps) {
    if (!wgx::detail::is_same_tensor(other->shared, other->value())) {
      input.shared = input.value();
      throw wgx::ArgumentError("[compile] one kernel cannot write to two overlapping inputs of a compiled function");
    }
    copy_overlap(input, *other);
  }
  input.shared = input.value();
}

void Tracing::copy_overlap(Input& from, Input& to) {
  const Span& source = from.span;
  const Span& target = to.span;
  const std::int64_t first = std::max(source.first, target.first);
  const std::int64_t count = std::min(source.first + source.count, target.first + target.count) - first;
  wgx::detail::set_item(to.value(), {{count}, {1}, first - target.first}, wgx::ellipsis,
                        wgx::detail::read_window(from.value(), {{count}, {1}, first - source.first}));
  to.shared = to.value();
  writes_overlap_ = true;
}

nb::tuple Tracing::without_floats(std::string_view function, nb::handle arguments) const {
  return nb::cast<nb::tuple>(without_floats_(function, arguments));
}

nb::object Tracing::add_argument(Cell& cell) {
  wgx::Tensor like;
  Span span;
  outside([&] {
    span = Span(cell);
    like = span.read();
  });
  const std::size_t index = inputs_.size();
  Input& input = add_input(like, {Source::Kind::argument, index});
  input.proxy = input.proxy_base = to_python(input.now, cell.is_scalar);
  cell_of(input.proxy_base)->argument = index;
  find_overlaps(input, span);
  if (cell.owner) {
    Window window = *cell.own_window;
    window.offset -= span.first;
    input.proxy = make_view(input.proxy_base, window, cell.is_read_only);
  }
  return input.proxy;
}

nb::object Tracing::add_number(std::size_t index, wgx::DType dtype, const MaybeDevice& device) {
  wgx::Tensor like;
  outside([&] { like = unlocked([&] { return wgx::asarray(0.0, {dtype, device}); }); });
  return to_python(add_input(like, {Source::Kind::number, index, {}, dtype, like.device()}).now);
}

void Tracing::set_next_seed(nb::object source) {
  call_.seeds.resize(trace_->seeds(), nb::none());
  call_.seeds.push_back(std::move(source));
}

std::size_t Tracing::output_of(nb::handle base) {
  const Cell& cell = *cell_of(base);
  const auto [found, is_new] = output_numbers_.try_emplace(&cell, values_.size());
  if (is_new) {
    values_.push_back(cell.tensor);
    call_.outputs.push_back(
        {cell.is_scalar, cell.order ? std::optional(*cell.order) : std::nullopt, nb::weakref(base)});
  }
  return found->second;
}

Result Tracing::result_for(nb::handle object) {
  const Cell& cell = *cell_of(object);
  if (captures(cell)) return {.kind = Result::Kind::captured, .cell = nb::borrow(object)};
  const nb::handle base = cell.owner ? nb::handle(cell.owner) : object;
  Result result{.kind = Result::Kind::output, .is_read_only = cell.is_read_only};
  if (cell.owner) result.window = *cell.own_window;
  if (captures(*cell_of(base))) {
    result.kind = Result::Kind::captured;
    result.cell = nb::borrow(base);
  } else if (const std::optional<std::size_t> argument = cell_of(base)->argument) {
    result.kind = Result::Kind::argument;
    result.index = *argument;
    result.window = object.is(inputs_[*argument].proxy) ? std::nullopt : std::optional(cell.window());
  } else {
    result.index = output_of(base);
  }
  return result;
}

void Tracing::set_results(const nb::list& cells, bool keeps_writes) {
  const auto stop_at_last = [](Tracing* tracing) { tracing->stop(); };
  const std::unique_ptr<Tracing, decltype(stop_at_last)> guard(this);
  for (Input& input : inputs_) share_writes(input);
  for (const nb::handle object : cells) call_.results.push_back(result_for(object));
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    Input& input = inputs_[i];
    if (input.proxy_base) input.now = cell_of(input.proxy_base)->tensor;
    input.proxy = input.proxy_base = {};
    call_.sources[i].is_written = keeps_writes && !wgx::detail::is_same_tensor(input.before, input.now);
    if (call_.sources[i].is_written) written_.emplace_back(i, input.now);
  }
}

bool Tracing::has_survivors() const {
  return std::ranges::any_of(weak_births_, [](const nb::object& weak) { return !weak().is_none(); });
}

Call Tracing::finish(wgx::detail::Plans& plans) {
  for (const nb::object& weak : weak_births_) {
    const nb::object object = weak();
    if (object.is_none()) continue;
    Cell& cell = *cell_of(object);
    if (cell.base().argument && cell.base().trace == number_) {
      call_.left_proxies.push_back(weak);
    } else if (!cell.owner) {
      output_of(object);
    }
  }
  call_.seeds.resize(trace_->seeds(), nb::none());
  call_.is_careful = writes_overlap_ || has_survivors();
  call_.replay =
      unlocked([&] { return std::exchange(trace_, nullptr)->finish(plans, values_, written_, call_.is_careful); });
  return std::move(call_);
}

void bind_tracing(nb::module_& module) {
  const auto one = nb::arg();
  module.def("signature", signature);
  module.def("opening_of", [](const Cell& cell) {
    return reinterpret_cast<std::uintptr_t>(wgx::detail::opening_of(cell.base_tensor()));
  });
  nb::class_<Plans>(module, "Plans").def(nb::init<>());
  nb::class_<Tracing>(module, "Tracing")
      .def(nb::init<nb::object>())
      .def("add_argument", &Tracing::add_argument)
      .def("add_number", &Tracing::add_number, one, one, nb::arg().none())
      .def("set_next_seed", &Tracing::set_next_seed)
      .def("set_results", &Tracing::set_results)
      .def("has_survivors", &Tracing::has_survivors)
      .def("writes_overlap", &Tracing::writes_overlap)
      .def("finish", [](Tracing& tracing, Plans& plans) { return tracing.finish(*plans.plans); });
  nb::class_<Call>(module, "Call")
      .def("run", &Call::run)
      .def("is_usable", [](const Call& call) { return call.replay.is_usable(); })
      .def("written", [](const Call& call) {
        std::vector<std::size_t> arguments;
        for (const Source& source : call.sources) {
          if (source.is_written && source.kind == Source::Kind::argument) arguments.push_back(source.index);
        }
        return arguments;
      });
}

}  // namespace native
