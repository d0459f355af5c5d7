// Cumulative sums, products and extremes. The work is cut up by shape alone, so threads do not change the result.
#include <bit>

#include "backend/scan.hpp"
#include "cpu/reader.hpp"
#include "cpu/wide_product.hpp"

namespace wgx::cpu {
namespace {

using backend::Scan;
using ir::Reduction;

// Each of these is made from a value's bits, takes what comes after it, and gives bits again.

struct FloatSum {
  double total;
  explicit FloatSum(Word word) : total(std::bit_cast<float>(word)) {}
  void take(const FloatSum& more) { total += more.total; }
  [[nodiscard]] Word word() const { return std::bit_cast<Word>(static_cast<float>(total)); }
};

struct FloatProduct {
  WideProduct total;
  explicit FloatProduct(Word word) : total{std::bit_cast<float>(word)} {}
  void take(const FloatProduct& more) { total.multiply(more.total); }
  [[nodiscard]] Word word() const { return std::bit_cast<Word>(total.value()); }
};

template <class Op>
struct Wrapping {
  Word total;
  explicit Wrapping(Word word) : total(word) {}
  void take(const Wrapping& more) { total = Op()(total, more.total); }
  [[nodiscard]] Word word() const { return total; }
};

// As a key of which the largest wins. NaN is the largest of all, and -0 is below 0.
template <class T, bool smallest_wins>
struct Extreme {
  static constexpr Word sign = 0x80000000U;
  static constexpr Word flip = (smallest_wins ? ~0U : 0) ^ (std::is_unsigned_v<T> ? 0 : sign);
  static Word spread(Word word) { return std::is_floating_point_v<T> && word >= sign ? word ^ ~sign : word; }

  Word key;
  explicit Extreme(Word word) : key(std::isnan(std::bit_cast<T>(word)) ? ~0U : spread(word) ^ flip) {}
  void take(const Extreme& more) { key = std::max(key, more.key); }
  [[nodiscard]] Word word() const { return spread(key ^ flip); }
};

// Rows are numbered through all matrices, in the order of the scan.
template <class Total>
class Scanner {
 public:
  Scanner(const Scan& scan, const Expression& input, const Operand& out)
      : scan_(scan),
        input_(input),
        out_(out),
        box_(sequence_box(input)),
        neutral_(scan.neutral(out.dtype)),
        rows_(out.layout.count() / scan.width),
        band_(std::min(scan.width, longest_run)),
        bands_(ceil_div(scan.width, band_)) {}

  void run() {
    constexpr std::int64_t enough_tasks = 16;
    const std::int64_t matrices = rows_ / scan_.length;
    const std::int64_t chunk = std::max<std::int64_t>(4 * task_size / band_, 1024);
    if (matrices * bands_ >= enough_tasks || scan_.length <= chunk) {
      const std::int64_t per_task = ceil_div(task_size, scan_.length * band_) * scan_.length;
      return parallel_for(ceil_div(rows_, per_task) * bands_, [&](std::int64_t task) {
        std::vector<Total> totals(band_, neutral_);
        sweep<true>(task / bands_ * per_task, std::min(rows_, (task / bands_ + 1) * per_task), task % bands_,
                    totals.data());
      });
    }
    // Too few to share out: first the total of each chunk, then each chunk from the total of those before it.
    const std::int64_t chunks = ceil_div(scan_.length, chunk);
    std::vector<Total> parts(matrices * bands_ * chunks * band_, neutral_);
    const auto pass = [&]<bool writes>(std::bool_constant<writes>) {
      parallel_for(matrices * bands_ * chunks, [&](std::int64_t task) {
        const std::int64_t top = task / (bands_ * chunks) * scan_.length;
        const std::int64_t first = task % chunks * chunk;
        if (!writes && first + chunk >= scan_.length) return;
        std::vector<Total> own(&parts[task * band_], &parts[task * band_] + band_);  // Neighbours share cache lines.
        if (!writes) std::ranges::fill(own, neutral_);
        sweep<writes>(top + first, top + std::min(scan_.length, first + chunk), task / chunks % bands_, own.data());
        if (!writes) std::ranges::copy(own, &parts[(task + 1) * band_]);
      });
    };
    pass(std::false_type());
    for (std::int64_t i = 0; i < std::ssize(parts); ++i) {
      if (i / band_ % chunks == 0) continue;
      Total total = parts[i - band_];
      total.take(parts[i]);
      parts[i] = total;
    }
    pass(std::true_type());
  }

 private:
  template <bool writes>
  void sweep(std::int64_t first, std::int64_t end, std::int64_t band, Total* totals) const {
    Reader reader(input_, box_);
    std::array<Word, longest_run + max_lanes> results{};
    const std::int64_t width = std::min(band_, scan_.width - band * band_);
    const std::int64_t rows_per_run = bands_ == 1 ? longest_run / width : 1;
    for (std::int64_t rows = 0; first < end; first += rows) {
      rows = std::min(rows_per_run, end - first);
      const std::int64_t start = (scan_.reverse ? rows_ - first - rows : first) * scan_.width + band * band_;
      const Word* values = reader.read(start, rows * width);
      const std::int64_t step = scan_.reverse ? -width : width;
      std::int64_t at = scan_.reverse ? (rows - 1) * width : 0;
      // A stretch of one matrix at a time.
      for (std::int64_t done = 0, left = scan_.length - first % scan_.length; done < rows; left = scan_.length) {
        if (left == scan_.length) std::fill_n(totals, width, neutral_);
        const std::int64_t count = std::min(left, rows - done);
        accumulate<writes>(values + at, results.data() + at, count, step, width, totals);
        done += count;
        at += count * step;
      }
      if (writes) store_run(results.data(), out_, start, rows * width);
    }
  }

  template <bool writes>
  void accumulate(const Word* values, Word* results, std::int64_t rows, std::int64_t step, std::int64_t width,
                  Total* totals) const {
    const bool exclusive = scan_.exclusive;
    const auto next = [&](Total& total, std::int64_t i) {
      const Total before = total;
      total.take(Total(values[i]));
      if (writes) results[i] = (exclusive ? before : total).word();
    };
    if (width == 1) {
      Total total = *totals;  // In a register.
      for (std::int64_t row = 0; row < rows; ++row) next(total, row * step);
      *totals = total;
      return;
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t column = 0; column < width; ++column) next(totals[column], row * step + column);
    }
  }

  const Scan& scan_;
  const Expression& input_;
  const Operand& out_;
  backend::Box box_;
  Total neutral_;
  std::int64_t rows_;
  std::int64_t band_;  // How many columns one task takes.
  std::int64_t bands_;
};

template <class T, class Sum, class Product>
void scan_as(const Scan& scan, const Expression& input, const Operand& out) {
  switch (scan.reduction) {
    case Reduction::sum: return Scanner<Sum>(scan, input, out).run();
    case Reduction::prod: return Scanner<Product>(scan, input, out).run();
    case Reduction::min: return Scanner<Extreme<T, true>>(scan, input, out).run();
    default: return Scanner<Extreme<T, false>>(scan, input, out).run();
  }
}

}  // namespace

void Backend::run(const ir::Scan& primitive, const Work& work) {
  const Expression& input = work.expression;
  const Operand& out = work.outputs[0];
  const Scan scan(primitive, input.shape);
  using Sum = Wrapping<std::plus<>>;
  using Product = Wrapping<std::multiplies<>>;
  runtime().launch(scan.name(), input, {out.storage}, [&] {
    switch (input.program.result_lane()) {
      case Lane::f32: return scan_as<float, FloatSum, FloatProduct>(scan, input, out);
      case Lane::i32: return scan_as<std::int32_t, Sum, Product>(scan, input, out);
      case Lane::u32: return scan_as<Word, Sum, Product>(scan, input, out);
    }
  });
}

}  // namespace wgx::cpu
