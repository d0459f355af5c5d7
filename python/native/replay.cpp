// Running a traced Python function on the tensors of a call.
#include <algorithm>

#include "order.hpp"
#include "tracing.hpp"

namespace native {
namespace {

nb::object view_into(nb::handle argument, Window window, bool is_read_only) {
  window.offset += Span(*cell_of(argument)).first;
  return make_view(argument, window, is_read_only);
}

// A trace takes its inputs to be apart, which only matters where one is written.
bool writes_overlap(std::span<const Source> sources, std::span<const std::optional<Span>> spans) {
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const std::optional<Span>& own = spans[i];
    const auto overlaps = [&](const std::optional<Span>& other) {
      return &other != &own && own && other && own->overlaps(*other);
    };
    if (sources[i].is_written && std::ranges::any_of(spans, overlaps)) return true;
  }
  return false;
}

// What a function has kept of an argument is that argument, or a view of it.
void tie_to_arguments(std::span<const nb::object> weak_cells, const nb::list& arguments) {
  std::vector<std::pair<nb::object, nb::object>> ties;
  for (const nb::object& weak : weak_cells) {
    const nb::object object = weak();
    Cell* cell = cell_of(object);
    if (cell == nullptr) continue;
    const nb::object argument = arguments[cell->base().argument.value_or(0)];
    ties.emplace_back(object, cell->is_scalar ? argument : view_into(argument, cell->window(), cell->is_read_only));
  }
  for (const auto& [object, real] : ties) {
    Cell& cell = *cell_of(object);
    cell.tensor = cell_of(real)->tensor;
    cell.owner = cell_of(real)->owner;
    if (cell.owner) cell.own_window = std::make_unique<const Window>(*cell_of(real)->own_window);
    cell.argument.reset();
  }
}

nb::object with_value(Output& output, wgx::Tensor value) {
  const nb::object weak = std::exchange(output.weak_cell, {});
  if (nb::object kept = weak ? weak() : nb::none(); !kept.is_none()) {
    cell_of(kept)->tensor = std::move(value);
    return kept;
  }
  nb::object object = to_python(std::move(value), output.is_scalar);
  if (output.order) cell_of(object)->order = std::make_unique<const wgx::Shape>(*output.order);
  return object;
}

}  // namespace

Span::Span(Cell& cell) {
  apply_order(cell);
  base = &cell.base();
  count = cell.base_tensor().size();
  if (!cell.owner) return;
  const Window& window = *cell.own_window;
  first = window.offset;
  std::int64_t last = window.offset;
  for (std::size_t axis = 0; axis < window.shape.size(); ++axis)
    (window.strides[axis] < 0 ? first : last) += (window.shape[axis] - 1) * window.strides[axis];
  if (std::ranges::count(window.shape, 0) > 0) {
    first = 0;
    last = -1;
  }
  is_all = std::exchange(count, last - first + 1) == last - first + 1;
}

wgx::Tensor Span::read() const {
  wgx::Tensor whole = base->base_tensor();
  return is_all ? whole : unlocked([&] { return wgx::detail::read_window(whole, window()); });
}

nb::object Call::run(const nb::list& arguments, const std::vector<double>& numbers) {
  std::vector<std::optional<Span>> spans(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Source& source = sources[i];
    if (source.kind != Source::Kind::number)
      spans[i].emplace(
          *cell_of(source.kind == Source::Kind::argument ? nb::object(arguments[source.index]) : source.cell));
  }
  if (!is_careful && writes_overlap(sources, spans)) return nb::none();
  std::vector<std::optional<std::uint64_t>> keys;
  keys.reserve(seeds.size());
  for (const nb::object& seed : seeds)
    keys.push_back(seed.is_none() ? std::nullopt : nb::cast<std::optional<std::uint64_t>>(seed()));

  std::vector<wgx::Tensor> values;
  std::exception_ptr failure;
  {
    std::vector<Cell*> written;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (const std::optional<Span>& span = spans[i]; span && sources[i].is_written) written.push_back(span->base);
    }
    // A tensor that is only read is read first, since waiting for its writer with others taken could be a deadlock.
    std::vector<wgx::Tensor> held(sources.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (const std::optional<Span>& span = spans[i]; span && !sources[i].is_written) held[i] = span->read();
    }
    const Writing writing(written);
    const Unlocked guard;
    std::vector<wgx::Tensor*> inputs;
    inputs.reserve(sources.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const Source& source = sources[i];
      const std::optional<Span>& span = spans[i];
      if (!span) held[i] = wgx::asarray(numbers.at(source.index), {source.dtype, source.device});
      const bool is_in_place = span && source.is_written && span->is_all && !is_careful;
      if (span && source.is_written && !is_in_place)
        held[i] = span->is_all ? span->base->tensor : wgx::detail::read_window(span->base->tensor, span->window());
      inputs.push_back(is_in_place ? &span->base->tensor : &held[i]);
    }
    // What the function has stored must not be left without a value.
    std::vector<wgx::Tensor> first = is_careful ? held : std::vector<wgx::Tensor>();
    try {
      values = replay.run(inputs, keys);
    } catch (const wgx::Error&) {
      if (!is_careful) throw;
      failure = std::current_exception();
      held = std::move(first);
      for (std::size_t i = 0; i < held.size(); ++i) inputs[i] = &held[i];
      values = replay.without_checks().run(inputs, keys);
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (!sources[i].is_written) held[i] = {};
    }
    for (std::size_t i = 0; i < sources.size() && !failure; ++i) {
      if (const std::optional<Span>& span = spans[i]; span && sources[i].is_written && inputs[i] == &held[i]) {
        wgx::detail::set_item(span->base->tensor, span->is_all ? Window::of_all(held[i].shape()) : span->window(),
                              wgx::ellipsis, held[i]);
      }
    }
  }

  tie_to_arguments(std::exchange(left_proxies, {}), arguments);
  std::vector<nb::object> made;
  made.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) made.push_back(with_value(outputs[i], std::move(values[i])));
  if (failure) std::rethrow_exception(failure);
  nb::list given;
  for (const auto& [kind, index, cell, window, is_read_only] : results) {
    const nb::object whole = kind == Result::Kind::argument   ? arguments[index]
                             : kind == Result::Kind::captured ? cell
                                                              : made[index];
    given.append(!window                          ? whole
                 : kind == Result::Kind::argument ? view_into(whole, *window, is_read_only)
                                                  : make_view(whole, *window, is_read_only));
  }
  return given;
}

}  // namespace native
