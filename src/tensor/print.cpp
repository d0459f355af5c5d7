// Tensors as text, the way NumPy prints arrays.
#include <algorithm>
#include <cmath>
#include <ostream>

#include "core/scalar.hpp"
#include "platform/numbers.hpp"
#include "tensor/access.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

constexpr std::int64_t most_shown = 1000;
constexpr std::int64_t edge_items = 3;
constexpr std::size_t line_width = 75;
constexpr int most_decimals = 8;

// A float's text in pieces, so that a column can line up.
struct Digits {
  std::string whole;
  std::string fraction;
  int exponent = 0;
};

Digits split(const std::string& number) {
  const std::size_t e = std::min(number.find('e'), number.size());
  const std::size_t point = std::min(number.find('.'), e);
  Digits digits{number.substr(0, point), point < e ? number.substr(point + 1, e - point - 1) : ""};
  if (e < number.size()) digits.exponent = std::stoi(number.substr(e + 1));
  return digits;
}

// The fewest digits that give the value back in its dtype.
Digits shortest(double value, DType dtype, bool scientific, int decimals) {
  std::string number;
  for (int precision = 0; precision <= decimals; ++precision) {
    number = scientific ? text("{:.{}e}", value, precision) : text("{:.{}f}", value, precision);
    double back = 0;
    platform::read_float(number, back);
    if (value == cast_to(dtype, back).value()) break;
  }
  Digits digits = split(number);
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  return digits;
}

bool needs_exponent(double size, DType dtype, bool is_alone = false) {
  return size >= (dtype == float16 ? 1e3 : dtype != float64 ? 1e6 : is_alone ? 1e16 : 1e8) || size < 1e-4;
}
std::string special(double value) { return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf"; }

std::string lone_float(double value, DType dtype) {
  if (!std::isfinite(value)) return special(value);
  const bool scientific = value != 0 && needs_exponent(std::abs(value), dtype, true);
  const Digits digits = shortest(value, dtype, scientific, 3 * most_decimals);
  if (!scientific) return digits.whole + "." + (digits.fraction.empty() ? "0" : digits.fraction);
  return text("{}{}{}e{:+03d}", digits.whole, digits.fraction.empty() ? "" : ".", digits.fraction, digits.exponent);
}

std::vector<std::string> float_cells(const std::vector<double>& values, DType dtype) {
  double largest = 0;
  double smallest = INFINITY;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    largest = std::max(largest, std::abs(value));
    smallest = std::min(smallest, std::abs(value));
  }
  const bool scientific =
      largest > 0 && (needs_exponent(largest, dtype) || needs_exponent(smallest, dtype) || largest / smallest > 1000);
  std::size_t decimals = 0;
  const int exponent_width = largest >= 1e100 || smallest < 1e-99 ? 4 : 3;
  for (const double value : values) {
    if (std::isfinite(value))
      decimals = std::max(decimals, shortest(value, dtype, scientific, most_decimals).fraction.size());
  }
  std::vector<std::string> cells;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      cells.push_back(special(value));
    } else if (scientific) {
      const Digits digits = split(text("{:.{}e}", value, decimals));
      cells.push_back(text("{}.{}e{:+0{}d}", digits.whole, digits.fraction, digits.exponent, exponent_width));
    } else {
      const Digits digits = shortest(value, dtype, false, most_decimals);
      cells.push_back(text("{}.{:{}}", digits.whole, digits.fraction, decimals));
    }
  }
  return cells;
}

void align(std::vector<std::string>& cells) {
  const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
  for (std::string& cell : cells) cell.insert(0, width - cell.size(), ' ');
}

std::string with_sign(const std::string& cell) { return cell.starts_with('-') ? cell : "+" + cell; }

std::string lone_complex(std::complex<double> z, DType part) {
  const auto spelt = [&](double value) {
    const std::string number = lone_float(value, part);
    return number.substr(0, number.size() - (number.ends_with(".0") ? 2 : 0));
  };
  if (z.real() == 0 && !std::signbit(z.real())) return spelt(z.imag()) + "j";
  return text("({}{}j)", spelt(z.real()), with_sign(spelt(z.imag())));
}

std::vector<std::string> complex_cells(const Tensor& z) {
  const DType part = real_dtype(z.dtype());
  if (z.ndim() == 0) return {lone_complex(z.item<std::complex<double>>(), part)};
  std::vector<std::string> cells = float_cells(imag(z).to_vector<double>(), part);
  for (std::string& cell : cells) {
    cell = with_sign(cell);
    cell.insert(cell.find_last_not_of(' ') + 1, 1, 'j');
  }
  align(cells);
  const std::vector<std::string> reals = float_cells(real(z).to_vector<double>(), part);
  std::ranges::transform(reals, cells, cells.begin(), std::plus<>());
  return cells;
}

template <class T>
std::vector<std::string> integer_cells(const Tensor& x) {
  std::vector<std::string> cells;
  const char* yes = x.ndim() == 0 ? "True" : " True";
  for (const T value : x.to_vector<T>())
    cells.push_back(x.dtype() == bool_ ? (value != 0 ? yes : "False") : text("{}", value));
  return cells;
}

std::vector<std::string> cells_of(const Tensor& x) {
  if (is_complex(x.dtype())) return complex_cells(x);
  if (!is_floating(x.dtype()))
    return x.dtype() == uint64 ? integer_cells<std::uint64_t>(x) : integer_cells<std::int64_t>(x);
  const std::vector<double> values = x.to_vector<double>();
  return x.ndim() == 0 ? std::vector{lone_float(values[0], x.dtype())} : float_cells(values, x.dtype());
}

class Printer {
 public:
  explicit Printer(Tensor x) : whole_shape_(x.shape()) {
    const bool abridged = x.size() > most_shown;
    for (int axis = 0; abridged && axis < x.ndim(); ++axis) {
      if (x.shape(axis) <= 2 * edge_items) continue;
      std::vector<Index> first(axis, Slice{});
      std::vector<Index> last = first;
      first.emplace_back(Slice{0, edge_items});
      last.emplace_back(Slice{-edge_items});
      x = concat({x.index(first), x.index(last)}, axis);
    }
    shape_ = x.shape();
    cells_ = cells_of(x);
    align(cells_);
  }

  std::string block(std::size_t axis) {
    if (axis == shape_.size()) return cells_[next_++];
    std::vector<std::string> items;
    for (std::int64_t i = 0; i < shape_[axis]; ++i) {
      if (i == edge_items && shape_[axis] != whole_shape_[axis]) items.emplace_back("...");
      items.push_back(block(axis + 1));
    }
    const std::string indent(axis + 1, ' ');
    std::string result = "[" + items[0];
    std::size_t column = indent.size() + items[0].size();
    for (std::size_t i = 1; i < items.size(); ++i) {
      column += 1 + items[i].size();
      if (axis + 1 < shape_.size() || column + shape_.size() > line_width) {
        result.erase(result.find_last_not_of(' ') + 1);
        result.append(std::max<std::size_t>(1, shape_.size() - axis - 1), '\n').append(indent);
        column = indent.size() + items[i].size();
      } else {
        result += ' ';
      }
      result += items[i];
    }
    return result + "]";
  }

 private:
  Shape whole_shape_;
  Shape shape_;
  std::vector<std::string> cells_;
  std::size_t next_ = 0;
};

}  // namespace

std::string to_string(const Tensor& x) { return x.size() == 0 ? "[]" : Printer(x).block(0); }

std::ostream& operator<<(std::ostream& out, const Tensor& x) { return out << to_string(x); }

}  // namespace wgx
