// einsum: its subscripts, and the order in which its operands are joined.
#include "composed/helpers.hpp"
#include "core/strings.hpp"
#include "wgx/numerics.hpp"

namespace wgx {
namespace {

constexpr std::string_view function = "einsum";
constexpr std::size_t most_operands = 64;

// A label is a letter. The axes of "..." have the labels 1, 2, ..., counted from the last.
using Labels = std::string;

struct Term {
  Tensor values;
  Labels labels;
};

bool has(const Labels& labels, char label) { return labels.find(label) != Labels::npos; }

Labels filtered(const Labels& labels, const auto& keeps) {
  Labels kept;
  std::ranges::copy_if(labels, std::back_inserter(kept), keeps);
  return kept;
}

std::int64_t count_of_letters(std::string_view subscripts) {
  return std::ranges::count_if(subscripts, [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); });
}

Labels labels_of(std::string subscripts, std::int64_t unnamed) {
  const std::size_t dots = subscripts.find("...");
  if (count_of_letters(subscripts) + (dots != Labels::npos ? 3 : 0) != std::ssize(subscripts))
    fail<ArgumentError>(function, "the subscripts {} are not letters with at most one '...'", quote(subscripts));
  if (dots == Labels::npos) return subscripts;
  subscripts.erase(dots, 3);
  for (std::int64_t label = 1; label <= unnamed; ++label) subscripts.insert(dots, 1, static_cast<char>(label));
  return subscripts;
}

class Contraction {
 public:
  Contraction(std::string subscripts, const std::vector<Tensor>& operands) {
    if (operands.size() > most_operands)
      fail<LimitError>(function, "{} operands are over the limit of {}", operands.size(), most_operands);
    std::erase(subscripts, ' ');
    const std::size_t arrow = subscripts.find("->");
    std::string inputs = subscripts.substr(0, arrow);
    if (const auto named = std::ranges::count(inputs, ',') + 1; named != std::ssize(operands))
      fail<ArgumentError>(function, "{} names {} operands, and there are {}", quote(subscripts), named,
                          operands.size());
    sizes_.fill(1);
    for (const Tensor& operand : operands) {
      const std::string own = inputs.substr(0, inputs.find(','));
      inputs.erase(0, own.size() + 1);
      add(operand, own);
    }
    arrow == Labels::npos ? infer_output() : set_output(subscripts.substr(arrow + 2));
  }

  Tensor run() {
    for (Term& term : terms_) term = without_repeats(term);
    for (std::size_t i = 0; i < terms_.size(); ++i) terms_[i] = summed(terms_[i], needed_without(i, i));
    while (terms_.size() > 1) {
      const auto [i, j] = cheapest_pair();
      terms_[i] = product(terms_[i], terms_[j], needed_without(i, j));
      terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(j));
    }
    return arranged(terms_[0], output_);
  }

 private:
  void add(const Tensor& operand, const std::string& subscripts) {
    const Shape shape = node_of(operand, function)->shape;
    const std::int64_t unnamed = operand.ndim() - count_of_letters(subscripts);
    const Labels labels = labels_of(subscripts, unnamed);
    if (labels.size() != shape.size())
      fail<ShapeError>(function, "the subscripts {} do not suit shape {}", quote(subscripts), shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      std::int64_t& known = sizes_.at(labels[axis]);
      if (shape[axis] != shape[labels.find(labels[axis])] || (known != 1 && shape[axis] != 1 && known != shape[axis]))
        fail<ShapeError>(function, "axis {} of operand {}, of shape {}, does not suit another with its subscript", axis,
                         terms_.size(), shape);
      if (shape[axis] != 1) known = shape[axis];
    }
    unnamed_ = std::max(unnamed_, unnamed);
    dtype_ = promote(dtype_, operand.dtype());
    all_ += labels;
    terms_.push_back({operand, labels});
  }

  void infer_output() {
    Labels once = filtered(all_, [&](char label) { return label >= 'A' && std::ranges::count(all_, label) == 1; });
    std::ranges::sort(once);
    output_ = labels_of("..." + once, unnamed_);
  }

  void set_output(const std::string& subscripts) {
    output_ = labels_of(subscripts, unnamed_);
    const auto is_bad = [&](char label) { return !has(all_, label) || std::ranges::count(output_, label) > 1; };
    if (std::ranges::any_of(output_, is_bad) || (unnamed_ > 0 && !has(output_, 1))) {
      fail<ArgumentError>(function,
                          "the result's subscripts {} must be among the operands', each once, with their '...'",
                          quote(subscripts));
    }
  }

  // A label that repeats takes the diagonal. An axis of size 1 goes, since it broadcasts.
  [[nodiscard]] Term without_repeats(const Term& term) const {
    Labels labels;
    const NodePtr node = prim::view(node_of(term.values, function), [&](const Layout& whole) {
      Layout layout;
      for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
        if (whole.shape[axis] == 1) continue;
        if (!has(labels, term.labels[axis])) {
          labels += term.labels[axis];
          layout.add_axis(whole.shape[axis], 0);
        }
        layout.strides[labels.find(term.labels[axis])] += whole.strides[axis];
      }
      return layout;
    });
    return {astype(wrap(node), dtype_), labels};
  }

  [[nodiscard]] Labels needed_without(std::size_t i, std::size_t j) const {
    Labels needed = output_;
    for (std::size_t k = 0; k < terms_.size(); ++k) needed += k != i && k != j ? terms_[k].labels : "";
    return needed;
  }

  [[nodiscard]] Term summed(const Term& term, const Labels& needed) const {
    std::vector<std::size_t> axes;
    for (std::size_t axis = 0; axis < term.labels.size(); ++axis) {
      if (!has(needed, term.labels[axis])) axes.push_back(axis);
    }
    if (axes.empty()) return term;
    return {dtype_ == bool_ ? any(term.values, axes) : sum(term.values, axes, {.dtype = dtype_}),
            filtered(term.labels, [&](char label) { return has(needed, label); })};
  }

  [[nodiscard]] double count_of(const Labels& labels) const {
    double count = 1;
    for (const char label : labels) count *= static_cast<double>(sizes_.at(label));
    return count;
  }

  [[nodiscard]] Shape shape_of(const Labels& labels) const {
    Shape shape;
    for (const char label : labels) shape.push_back(sizes_.at(label));
    return shape;
  }

  static Labels of_both(const Term& a, const Term& b) {
    return a.labels + filtered(b.labels, [&](char label) { return !has(a.labels, label); });
  }

  // Of those that share a label, the one whose product adds least to what is held, and then takes least work.
  [[nodiscard]] std::pair<std::size_t, std::size_t> cheapest_pair() const {
    std::tuple<bool, double, double, std::size_t, std::size_t> best{true, HUGE_VAL, HUGE_VAL, 0, 1};
    for (std::size_t j = 1; j < terms_.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const Labels both = of_both(terms_[i], terms_[j]);
        const double growth =
            count_of(filtered(both, [needed = needed_without(i, j)](char c) { return has(needed, c); })) -
            count_of(terms_[i].labels) - count_of(terms_[j].labels);
        const bool are_apart = both.size() == terms_[i].labels.size() + terms_[j].labels.size();
        best = std::min(best, {are_apart, growth, count_of(both), i, j});
      }
    }
    return {std::get<3>(best), std::get<4>(best)};
  }

  // With its axes in that order, and one of size 1 for each label that it lacks.
  [[nodiscard]] static Tensor arranged(const Term& term, const Labels& labels) {
    std::vector<std::size_t> order;
    Shape shape;
    for (const char label : labels) {
      if (has(term.labels, label)) order.push_back(term.labels.find(label));
      shape.push_back(has(term.labels, label) ? term.values.shape()[order.back()] : 1);
    }
    return reshape(permute_dims(term.values, order), shape);
  }

  [[nodiscard]] Term product(const Term& a, const Term& b, const Labels& needed) const {
    const Labels batch = filtered(a.labels, [&](char label) { return has(b.labels, label) && has(needed, label); });
    const Labels inside = filtered(a.labels, [&](char label) { return !has(needed, label); });
    const Labels rows = filtered(a.labels, [&](char label) { return !has(b.labels, label); });
    const Labels columns = filtered(b.labels, [&](char label) { return !has(a.labels, label); });
    if (inside.empty() || (rows.empty() && columns.empty())) {
      const Labels both = of_both(a, b);
      return summed({arranged(a, both) * arranged(b, both), both}, needed);
    }
    const auto matrices = [&](const Term& term, const Labels& first, const Labels& second) {
      return reshape(arranged(term, batch + first + second),
                     {element_count(shape_of(batch)), element_count(shape_of(first)), element_count(shape_of(second))});
    };
    const Labels labels = batch + rows + columns;
    return {reshape(matmul(matrices(a, rows, inside), matrices(b, inside, columns)), shape_of(labels)), labels};
  }

  std::vector<Term> terms_;
  Labels all_;
  Labels output_;
  std::array<std::int64_t, 128> sizes_{};
  std::int64_t unnamed_ = 0;
  DType dtype_ = bool_;
};

}  // namespace

Tensor einsum(std::string_view subscripts, const std::vector<Tensor>& operands) {
  return Contraction(std::string(subscripts), operands).run();
}

}  // namespace wgx
