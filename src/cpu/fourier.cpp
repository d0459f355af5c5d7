// A pass of the FFT. Several transforms go in step, one in each lane of a vector.
#include <complex>

#include "core/parallel.hpp"
#include "cpu/backend.hpp"
#include "platform/vectors.hpp"

namespace wgx::cpu {
namespace {

template <class T>
struct Lanes {
  static constexpr std::int64_t count = 16 / sizeof(T);
  using Vector = platform::Sixteen<T>;

  Vector re{};
  Vector im{};

  static Lanes of(auto lane) {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*lanes*/) {
      return Lanes{Vector{lane(I).real()...}, Vector{lane(I).imag()...}};
    }(std::make_index_sequence<count>());
  }

  friend Lanes operator+(Lanes a, Lanes b) { return {a.re + b.re, a.im + b.im}; }
  friend Lanes operator-(Lanes a, Lanes b) { return {a.re - b.re, a.im - b.im}; }
  friend Lanes operator*(Lanes a, T b) { return {a.re * b, a.im * b}; }
  friend Lanes operator*(Lanes a, std::complex<T> b) {
    return {a.re * b.real() - a.im * b.imag(), a.re * b.imag() + a.im * b.real()};
  }
  friend Lanes operator*(Lanes a, Lanes b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
  [[nodiscard]] Lanes times_i() const { return {-im, re}; }
};

template <class T>
class Pass {
 public:
  using Number = std::complex<T>;
  using Cell = Lanes<T>;
  // So many vectors are loaded together, which is a line of the cache where they are neighbours.
  static constexpr std::int64_t vectors = 4;
  static constexpr std::int64_t together = vectors * Cell::count;

  Pass(const ir::Fourier& how, const Work& work)
      : how_(how),
        sizes_(how.butterflies(4)),
        is_real_(!is_complex(work.arrays[0].dtype)),
        in_(reinterpret_cast<const T*>(memory_of(*work.arrays[0].storage)) +
            work.arrays[0].layout.offset * (is_real_ ? 1 : 2)),
        roots_(reinterpret_cast<const Number*>(memory_of(*work.arrays[1].storage)) + work.arrays[1].layout.offset),
        out_(reinterpret_cast<T*>(memory_of(*work.outputs[0].storage))),
        inner_(work.arrays[0].layout.shape[2]),
        columns_(work.arrays[0].layout.shape[1] / how.radix * inner_),
        kept_(std::min(how.kept, how.radix)),
        places_(1) {
    std::int64_t part = how.radix;
    for (const std::int64_t size : sizes_) {
      part /= size;
      const std::size_t known = places_.size();
      for (std::size_t k = known; k < known * size; ++k) places_.push_back(places_[k - known] + part);
    }
  }

  [[nodiscard]] std::int64_t columns() const { return columns_; }

  // Transforms are numbered through all the columns of all the outer positions.
  void run(std::int64_t first, std::int64_t end) const {
    thread_local std::vector<Cell> kept;
    kept.resize(vectors * (how_.radix + 1));
    for (; first < end; first += together) {
      const std::int64_t count = std::min(together, end - first);
      load(kept.data(), first, count);
      for (std::int64_t v = 0; v * Cell::count < count; ++v) {
        Cell* cells = kept.data() + v * (how_.radix + 1);
        if (how_.done > 1) turn(cells, first + v * Cell::count);
        transform(cells);
      }
      store(kept.data(), first, count);
    }
  }

 private:
  // Calls visit(vector, r) in the order that suits memory.
  template <class Visit>
  static void walk(bool by_rows, std::int64_t count, std::int64_t length, Visit visit) {
    const std::int64_t used = ceil_div(count, Cell::count);
    for (std::int64_t v = 0; by_rows && v < used; ++v) {
      for (std::int64_t r = 0; r < length; ++r) visit(v, r);
    }
    for (std::int64_t r = 0; !by_rows && r < length; ++r) {
      for (std::int64_t v = 0; v < used; ++v) visit(v, r);
    }
  }

  // An inverse transform is a forward one with the parts exchanged.
  void load(Cell* cells, std::int64_t first, std::int64_t count) const {
    std::array<const T*, together> from{};
    const std::int64_t parts = is_real_ ? 1 : 2;
    for (std::int64_t i = 0; i < together; ++i) {
      const std::int64_t t = first + std::min(i, count - 1);
      from[i] = in_ + parts * (t / columns_ * columns_ * how_.radix + t % columns_);
    }
    walk(columns_ == 1, count, how_.radix, [&, step = parts * columns_](std::int64_t v, std::int64_t r) {
      const T* const* own = &from[v * Cell::count];
      const Cell cell = is_real_
                            ? Cell::of([&](std::int64_t i) { return Number(own[i][r * step]); })
                            : Cell::of([&](std::int64_t i) { return Number(own[i][r * step], own[i][r * step + 1]); });
      cells[v * (how_.radix + 1) + r] = how_.inverse ? Cell{cell.im, cell.re} : cell;
    });
  }

  void store(const Cell* cells, std::int64_t first, std::int64_t count) const {
    std::array<T*, together> to{};
    const std::int64_t stride = how_.done * inner_;
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t column = (first + i) % columns_;
      to[i] =
          out_ + 2 * ((first + i) / columns_ * columns_ * kept_ + column / stride * stride * kept_ + column % stride);
    }
    std::array<T, 2> spare{};
    walk(stride == 1, count, kept_, [&, factor = static_cast<T>(how_.factor)](std::int64_t v, std::int64_t r) {
      const Cell cell = cells[v * (how_.radix + 1) + places_[r]] * factor;
      const Cell value = how_.inverse ? Cell{cell.im, cell.re} : cell;
      for (std::int64_t i = 0; i < Cell::count; ++i) {
        T* place = v * Cell::count + i < count ? to[v * Cell::count + i] + 2 * r * stride : spare.data();
        place[0] = value.re[i];
        place[1] = value.im[i];
      }
    });
  }

  void turn(Cell* cells, std::int64_t first) const {
    constexpr std::uint64_t fine = ir::Fourier::fine_roots;
    const Number* roots = roots_ + how_.radix;
    std::array<std::uint64_t, Cell::count> steps{};
    for (std::int64_t i = 0; i < Cell::count; ++i) steps[i] = (first + i) % columns_ / inner_ % how_.done;
    for (std::int64_t r = 1; r < how_.radix; ++r) {
      const Cell low = Cell::of([&](std::int64_t i) { return roots[steps[i] * r % fine]; });
      const Cell high = Cell::of([&](std::int64_t i) { return roots[fine + steps[i] * r / fine]; });
      cells[r] = cells[r] * (low * high);
    }
  }

  // In place, so the results lie at `places_`.
  void transform(Cell* cells) const {
    std::int64_t block = how_.radix;
    for (const std::int64_t size : sizes_) {
      switch (size) {
        case 2: butterflies<2>(cells, block, size); break;
        case 3: butterflies<3>(cells, block, size); break;
        case 4: butterflies<4>(cells, block, size); break;
        case 5: butterflies<5>(cells, block, size); break;
        default: butterflies<0>(cells, block, size);
      }
      block /= size;
    }
  }

  template <std::int64_t Known>
  void butterflies(Cell* cells, std::int64_t block, std::int64_t given) const {
    const std::int64_t size = Known > 0 ? Known : given;
    const std::int64_t part = block / size;
    const std::int64_t root_step = how_.radix / block;
    std::array<Cell, (Known > 0 ? Known : ir::Fourier::largest_prime)> v;
    std::array<Number, v.size()> own;
    for (std::int64_t q = 0; q < size; ++q) own[q] = roots_[how_.radix / size * q];
    for (Cell* start = cells; start < cells + how_.radix; start += block) {
      for (std::int64_t j = 0; j < part; ++j) {
        for (std::int64_t q = 0; q < size; ++q) v[q] = start[j + q * part];
        const auto put = [&](std::int64_t q, Cell value) {
          start[j + q * part] = q == 0 || j == 0 ? value : value * roots_[j * q * root_step];
        };
        if constexpr (Known == 2) {
          put(0, v[0] + v[1]);
          put(1, v[0] - v[1]);
        } else if constexpr (Known == 4) {
          const Cell across = (v[1] - v[3]).times_i();
          put(0, (v[0] + v[2]) + (v[1] + v[3]));
          put(1, (v[0] - v[2]) - across);
          put(2, (v[0] + v[2]) - (v[1] + v[3]));
          put(3, (v[0] - v[2]) + across);
        } else {
          odd_butterfly<Known>(v.data(), own.data(), size, put);
        }
      }
    }
  }

  // Outputs q and size - q share their products.
  template <std::int64_t Known>
  static void odd_butterfly(Cell* v, const Number* roots, std::int64_t given, auto put) {
    const std::int64_t size = Known > 0 ? Known : given;
    Cell total = v[0];
    for (std::int64_t r = 1; r <= size / 2; ++r) {
      v[size - r] = std::exchange(v[r], v[r] + v[size - r]) - v[size - r];
      total = total + v[r];
    }
    put(0, total);
    for (std::int64_t q = 1; q <= size / 2; ++q) {
      Cell even = v[0];
      Cell odd;
      for (std::int64_t r = 1, power = q; r <= size / 2; ++r, power += power + q < size ? q : q - size) {
        even = even + v[r] * roots[power].real();
        odd = odd + v[size - r] * roots[power].imag();
      }
      put(q, even + odd.times_i());
      put(size - q, even - odd.times_i());
    }
  }

  const ir::Fourier& how_;
  std::vector<std::int64_t> sizes_;
  bool is_real_;
  const T* in_;
  const Number* roots_;
  T* out_;
  std::int64_t inner_;
  std::int64_t columns_;
  std::int64_t kept_;
  std::vector<std::int64_t> places_;
};

template <class T>
void run_pass(const ir::Fourier& how, const Work& work) {
  const Pass<T> pass(how, work);
  parallel_ranges(work.arrays[0].layout.shape[0] * pass.columns(),
                  round_up(ceil_div<std::int64_t>(32768, how.radix), Pass<T>::together),
                  [&](std::int64_t first, std::int64_t end) { pass.run(first, end); });
}

}  // namespace

void Backend::run(const ir::Fourier& how, const Work& work) {
  runtime().launch("fft", work.expression, {work.arrays[0].storage, work.outputs[0].storage}, [&] {
    work.outputs[0].dtype == complex64 ? run_pass<float>(how, work) : run_pass<double>(how, work);
  });
}

}  // namespace wgx::cpu
