// Cumulative sums, products and extremes. The work is cut up by shape alone, so threads do not change the result.
#include <bit>

#include "backend/scan.hpp"
#include "cpu/reader.hpp"
#include "cpu/scalar_ops.hpp"
#include "cpu/wide_product.hpp"

namespace wgx::cpu {
namespace {

using backend::Scan;
using ir::Reduction;

// Each of these is made from a value's bits, takes what comes after it, and gives bits again.

template <class T>
struct FloatSum {
  using W = WordFor<T>;
  double total;
  explicit FloatSum(W word) : total(std::bit_cast<T>(word)) {}
  void take(const FloatSum& more) { total += more.total; }
  [[nodiscard]] W word() const { return std::bit_cast<W>(static_cast<T>(total)); }
};

template <class T>
struct FloatProduct {
  using W = WordFor<T>;
  WideProduct total;
  explicit FloatProduct(W word) : total{std::bit_cast<T>(word)} {}
  void take(const FloatProduct& more) { total.multiply(more.total); }
  [[nodiscard]] W word() const { return std::bit_cast<W>(static_cast<T>(total.value())); }
};

template <class Bits, class Op>
struct Wrapping {
  using W = Bits;
  W total;
  explicit Wrapping(W word) : total(word) {}
  void take(const Wrapping& more) { total = Op()(total, more.total); }
  [[nodiscard]] W word() const { return total; }
};

// As a key of which the largest wins. NaN is the largest of all, and -0 is below 0.
template <class T, bool smallest_wins>
struct Extreme {
  using W = WordFor<T>;
  static constexpr W sign = scalar::top_bit<W>;
  static constexpr W flip = (smallest_wins ? ~W{0} : 0) ^ (std::is_unsigned_v<T> ? 0 : sign);
  static W spread(W word) { return std::is_floating_point_v<T> && word >= sign ? word ^ ~sign : word; }

  W key;
  explicit Extreme(W word) : key(std::isnan(std::bit_cast<T>(word)) ? ~W{0} : spread(word) ^ flip) {}
  void take(const Extreme& more) { key = std::max(key, more.key); }
  [[nodiscard]] W word() const { return spread(key ^ flip); }
};

// A chunk is scanned by itself, and each result is then put after those before it. So it ends with the very value
// that the next one starts from, and no sum steps back.
enum class Sweep : std::uint8_t { totals, whole, chunk };

// Rows are numbered through all matrices, in the order of the scan.
template <class Total>
class Scanner {
  using W = typename Total::W;

 public:
  Scanner(const Scan& scan, const Expression& input, const Operand& out)
      : scan_(scan),
        input_(input),
        out_(out),
        box_(sequence_box(input)),
        neutral_(static_cast<W>(scan.neutral(out.dtype))),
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
        sweep<Sweep::whole>(task / bands_ * per_task, std::min(rows_, (task / bands_ + 1) * per_task), task % bands_,
                            totals.data(), nullptr);
      });
    }
    // Too few to share out: first the total of each chunk, then each chunk from the total of those before it.
    const std::int64_t chunks = ceil_div(scan_.length, chunk);
    std::vector<Total> parts(matrices * bands_ * chunks * band_, neutral_);
    const auto each_chunk = [&]<Sweep kind>(std::integral_constant<Sweep, kind>) {
      parallel_for(matrices * bands_ * chunks, [&](std::int64_t task) {
        const std::int64_t top = task / (bands_ * chunks) * scan_.length;
        const std::int64_t first = task % chunks * chunk;
        if (kind == Sweep::totals && first + chunk >= scan_.length) return;
        std::vector<Total> own(band_, neutral_);  // In `parts`, neighbours share cache lines.
        sweep<kind>(top + first, top + std::min(scan_.length, first + chunk), task / chunks % bands_, own.data(),
                    &parts[task * band_]);
        if (kind == Sweep::totals) std::ranges::copy(own, &parts[(task + 1) * band_]);
      });
    };
    each_chunk(std::integral_constant<Sweep, Sweep::totals>());
    for (std::int64_t i = 0; i < std::ssize(parts); ++i) {
      if (i / band_ % chunks == 0) continue;
      Total total = parts[i - band_];
      total.take(parts[i]);
      parts[i] = total;
    }
    each_chunk(std::integral_constant<Sweep, Sweep::chunk>());
  }

 private:
  template <Sweep kind>
  void sweep(std::int64_t first, std::int64_t end, std::int64_t band, Total* totals, const Total* starts) const {
    Reader reader(input_, box_);
    std::array<W, longest_run + max_lanes> results{};
    const std::int64_t width = std::min(band_, scan_.width - band * band_);
    const std::int64_t rows_per_run = bands_ == 1 ? longest_run / width : 1;
    for (std::int64_t rows = 0; first < end; first += rows) {
      rows = std::min(rows_per_run, end - first);
      const std::int64_t start = (scan_.reverse ? rows_ - first - rows : first) * scan_.width + band * band_;
      const W* values = as<W>(reader.read(start, rows * width));
      const std::int64_t step = scan_.reverse ? -width : width;
      std::int64_t at = scan_.reverse ? (rows - 1) * width : 0;
      // A stretch of one matrix at a time.
      for (std::int64_t done = 0, left = scan_.length - first % scan_.length; done < rows; left = scan_.length) {
        if (left == scan_.length) std::fill_n(totals, width, neutral_);
        const std::int64_t count = std::min(left, rows - done);
        accumulate<kind>(values + at, results.data() + at, count, step, width, totals, starts);
        done += count;
        at += count * step;
      }
      if (kind != Sweep::totals) store_run(as_words(results.data()), out_, start, rows * width);
    }
  }

  template <Sweep kind>
  void accumulate(const W* values, W* results, std::int64_t rows, std::int64_t step, std::int64_t width, Total* totals,
                  const Total* starts) const {
    const bool exclusive = scan_.exclusive;
    const auto start_of = [&](std::int64_t column) { return kind == Sweep::chunk ? starts[column] : Total(neutral_); };
    const auto next = [&](Total start, Total& total, std::int64_t i) {
      const Total before = total;
      total.take(Total(values[i]));
      const Total own = exclusive ? before : total;
      if (kind == Sweep::chunk) start.take(own);
      if (kind != Sweep::totals) results[i] = (kind == Sweep::chunk ? start : own).word();
    };
    if (width == 1) {
      const Total start = start_of(0);
      Total total = *totals;  // In a register.
      for (std::int64_t row = 0; row < rows; ++row) next(start, total, row * step);
      *totals = total;
      return;
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t column = 0; column < width; ++column)
        next(start_of(column), totals[column], row * step + column);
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

template <class T>
void scan_as(const Scan& scan, const Expression& input, const Operand& out) {
  using Sum = std::conditional_t<std::floating_point<T>, FloatSum<T>, Wrapping<WordFor<T>, std::plus<>>>;
  using Product = std::conditional_t<std::floating_point<T>, FloatProduct<T>, Wrapping<WordFor<T>, std::multiplies<>>>;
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
  runtime().launch(scan.name(), input, {out.storage}, [&] {
    switch (input.program.result_lane()) {
      case Lane::f32: return scan_as<float>(scan, input, out);
      case Lane::i32: return scan_as<std::int32_t>(scan, input, out);
      case Lane::u32: return scan_as<std::uint32_t>(scan, input, out);
      case Lane::f64: return scan_as<double>(scan, input, out);
      case Lane::i64: return scan_as<std::int64_t>(scan, input, out);
      case Lane::u64: return scan_as<std::uint64_t>(scan, input, out);
    }
  });
}

}  // namespace wgx::cpu
