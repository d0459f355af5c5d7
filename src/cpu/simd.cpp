// The loops round the functions of lanes_*.hpp. Highway compiles this file once for each instruction set.
#include "cpu/simd.hpp"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <numbers>
#include <tuple>
#include <utility>

#include "core/numbers.hpp"
#include "cpu/scalar_ops.hpp"
#include "platform/files.hpp"
#include "platform/machine.hpp"

// On x86, SSE2, AVX2 and AVX-512 only: each further set adds much to the build and little to the speed.
// The code keeps vectors in structs, which those of a size unknown to the compiler do not allow.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_RVV | HWY_SCALAR)
#define HWY_HEADER_ONLY
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd.cpp"
#include <hwy/foreach_target.h>
// These must follow it.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wgx::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using ir::Op;

#include "cpu/lanes_basic.hpp"
#include "cpu/lanes_math.hpp"
#include "cpu/lanes_order.hpp"
#include "cpu/lanes_random.hpp"
#include "cpu/lanes_rows.hpp"
#include "cpu/lanes_taps.hpp"
#include "cpu/long_ops.hpp"

template <Op op>
struct Function;
#define WGX_OP(name, ...)                 \
  template <>                             \
  struct Function<Op::name> {             \
    template <class... V>                 \
    HWY_INLINE static auto call(V... v) { \
      return name(v...);                  \
    }                                     \
  };
#include "ir/all_ops.def"
#undef WGX_OP

template <class T>
HWY_INLINE auto load(const Word* words) {
  return hn::BitCast(Tag<T>(), hn::LoadU(du, words));
}

template <Op op, class T, std::size_t... I>
void loop(const Run* arguments, Word* out, std::size_t count) {
  const std::array runs{arguments[I]...};
  HWY_UNROLL(2)
  for (std::size_t i = 0; i < count; i += hn::Lanes(du)) {
    hn::StoreU(hn::BitCast(du, Function<op>::call(load<T>(runs[I].data + (i & runs[I].mask))...)), du, out + i);
  }
}

namespace longs {

template <Op op>
struct Function;

#define WGX_OP(name, ...)                 \
  template <>                             \
  struct Function<Op::name> {             \
    template <class... T>                 \
    HWY_INLINE static auto call(T... x) { \
      return name(x...);                  \
    }                                     \
  };
#include "ir/all_ops.def"
#undef WGX_OP

template <Op op, class T, std::size_t I>
using Argument = std::conditional_t<op == Op::where && I == 0, Word, T>;

// Results go through an array, which tells the compiler that they overlap no argument.
template <Op op, class T, std::size_t... I>
void loop(const Run* arguments, Word* out, std::size_t count) {
  using Given = decltype(Function<op>::call(Argument<op, T, I>()...));
  std::array<std::conditional_t<std::same_as<Given, bool>, Word, Given>, max_lanes> results{};
  const std::array runs{arguments[I]...};
  for (std::size_t i = 0; i < count; i += max_lanes) {
    const std::tuple from{as<Argument<op, T, I>>(runs[I].data) + (i & runs[I].mask)...};
    const std::size_t wanted = ir::info(op).cost > 15 ? std::min(max_lanes, count - i) : max_lanes;
    HWY_UNROLL(1)
    for (std::size_t k = 0; k < wanted; ++k) results[k] = Function<op>::call(std::get<I>(from)[k]...);
    constexpr std::size_t words = sizeof(results[0]) / sizeof(Word);  // NOLINT(bugprone-sizeof-expression): 1 or 2.
    std::memcpy(out + i * words, results.data(), sizeof(results));
  }
}

// Highway's is as accurate as the C library's, and several times as fast.
template <>
void loop<Op::exp, double, 0>(const Run* arguments, Word* out, std::size_t count) {
  for (std::size_t i = 0; i < count; i += hn::Lanes(dd)) {
    const double* from = as<double>(arguments[0].data) + (i & arguments[0].mask);
    double* to = reinterpret_cast<double*>(out) + i;
    const F64 x = hn::LoadU(dd, from);
    if (hn::AllTrue(dd, hn::Lt(hn::Abs(x), f64(706)))) {
      hn::StoreU(hn::Exp(dd, x), dd, to);
      continue;
    }
    // A value's result does not depend on its neighbours.
    for (std::size_t k = 0; k < hn::Lanes(dd); ++k)
      to[k] = abs(from[k]) < 706 ? hn::GetLane(hn::Exp(dd, f64(from[k]))) : exp(from[k]);
  }
}

template <Op op, class T>
LongWord fold(const Word* words, std::size_t count) {
  const T* values = as<T>(words);
  std::array<T, max_lanes> totals{};
  totals.fill(op == Op::add ? T{0} : op == Op::multiply ? T{1} : values[0]);
  std::size_t i = 0;
  for (; i + max_lanes <= count; i += max_lanes) {
    HWY_UNROLL(1)
    for (std::size_t k = 0; k < max_lanes; ++k) totals[k] = Function<op>::call(totals[k], values[i + k]);
  }
  for (std::size_t k = 0; i + k < count; ++k) totals[k] = Function<op>::call(totals[k], values[i + k]);
  for (std::size_t half = max_lanes / 2; half > 0; half /= 2) {
    for (std::size_t k = 0; k < half; ++k) totals[k] = Function<op>::call(totals[k], totals[k + half]);
  }
  return std::bit_cast<LongWord>(totals[0]);
}

}  // namespace longs

template <Op op, class T, Lane lane, std::size_t... I>
constexpr Simd::Loop loop_if_defined(std::index_sequence<I...> /*arguments*/) {
  if constexpr (!ir::info(op).takes(lane)) {
    return nullptr;
  } else if constexpr (is_long(lane) || op == Op::to_float64 || op == Op::to_int64 || op == Op::to_uint64) {
    return &longs::loop<op, T, I...>;
  } else {
    return &loop<op, T, I...>;
  }
}

template <Op op>
constexpr std::array<Simd::Loop, lane_count> loops_of() {
  constexpr auto arguments = std::make_index_sequence<ir::info(op).arity>();
  return {loop_if_defined<op, float, Lane::f32>(arguments),
          loop_if_defined<op, std::int32_t, Lane::i32>(arguments),
          loop_if_defined<op, std::uint32_t, Lane::u32>(arguments),
          loop_if_defined<op, double, Lane::f64>(arguments),
          loop_if_defined<op, std::int64_t, Lane::i64>(arguments),
          loop_if_defined<op, std::uint64_t, Lane::u64>(arguments)};
}

template <Op op, class T>
LongWord fold(const Word* values, std::size_t count) {
  const Tag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  // Taking an element twice does not change an extreme.
  const auto neutral = hn::Set(d, op == Op::add ? T{0} : op == Op::multiply ? T{1} : std::bit_cast<T>(values[0]));
  auto a = neutral;
  auto b = neutral;
  auto c = neutral;
  auto e = neutral;
  std::size_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    a = Function<op>::call(a, load<T>(values + i));
    b = Function<op>::call(b, load<T>(values + i + lanes));
    c = Function<op>::call(c, load<T>(values + i + 2 * lanes));
    e = Function<op>::call(e, load<T>(values + i + 3 * lanes));
  }
  for (; i < count; i += lanes)
    a = Function<op>::call(a, hn::IfThenElse(hn::FirstN(d, count - i), load<T>(values + i), neutral));
  a = Function<op>::call(Function<op>::call(a, b), Function<op>::call(c, e));
  for (std::size_t half = lanes / 2; half > 0; half /= 2) a = Function<op>::call(a, hn::SlideDownLanes(d, a, half));
  return std::bit_cast<Word>(hn::GetLane(a));
}

template <Op op>
constexpr std::array<Simd::Fold, lane_count> folds_of() {
  return {&fold<op, float>,         &fold<op, std::int32_t>,        &fold<op, std::uint32_t>,
          &longs::fold<op, double>, &longs::fold<op, std::int64_t>, &longs::fold<op, std::uint64_t>};
}

// The compiler vectorises the dense cases.
template <class From, class To>
HWY_INLINE void convert(const From* HWY_RESTRICT from, std::int64_t from_stride, To* HWY_RESTRICT to,
                        std::int64_t to_stride, std::size_t count) {
  const auto n = static_cast<std::int64_t>(count);
  if (from_stride == 1 && to_stride == 1) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number.
    for (std::int64_t i = 0; i < n; ++i) to[i] = static_cast<To>(from[i]);
  } else {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number.
    for (std::int64_t i = 0; i < n; ++i) to[i * to_stride] = static_cast<To>(from[i * from_stride]);
  }
}

template <DType dtype>
void load_run(const std::byte* from, std::int64_t stride, Word* to, std::size_t count) {
  using Bits = hwy::UnsignedFromSize<itemsize(dtype)>;
  using Stored = std::conditional_t<lane_of(dtype) == Lane::i32, std::make_signed_t<Bits>, Bits>;
  convert(reinterpret_cast<const Stored*>(from), stride, reinterpret_cast<WordFor<Stored>*>(to), 1, count);
  if constexpr (is_floating(dtype) && itemsize(dtype) == 2) {
    for (std::size_t i = 0; i < count; i += hn::Lanes(du)) {
      const U32 bits = hn::LoadU(du, to + i);
      hn::StoreU(dtype == float16 ? hn::BitCast(du, from_half_bits(bits)) : hn::ShiftLeft<16>(bits), du, to + i);
    }
  }
}

template <DType dtype>
void store_run(const Word* from, std::byte* to, std::int64_t stride, std::size_t count) {
  using Stored = hwy::UnsignedFromSize<itemsize(dtype)>;
  auto* stored = reinterpret_cast<Stored*>(to);
  if constexpr (is_floating(dtype) && itemsize(dtype) == 2) {
    std::array<Word, 16 * max_lanes> halves{};
    for (std::size_t done = 0; done < count; done += halves.size()) {
      const std::size_t n = std::min(halves.size(), count - done);
      for (std::size_t i = 0; i < n; i += hn::Lanes(du)) {
        const F32 x = load<float>(from + done + i);
        hn::StoreU(dtype == float16 ? to_half_bits(x) : hn::ShiftRight<16>(hn::BitCast(du, to_bfloat16(x))), du,
                   &halves[i]);
      }
      convert(halves.data(), 1, stored + static_cast<std::int64_t>(done) * stride, stride, n);
    }
  } else {
    convert(as<WordFor<Stored>>(from), 1, stored, stride, count);
  }
}

template <class W>
void multiply_add(W factor, const W* HWY_RESTRICT row, W* HWY_RESTRICT total, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) total[i] += factor * row[i];
}

}  // namespace

const Simd* table() {
  static const Simd functions{
      hwy::TargetName(HWY_TARGET),
      {
#define WGX_OP(name, ...) loops_of<Op::name>(),
#include "ir/all_ops.def"
#undef WGX_OP
      },
      {folds_of<Op::add>(), folds_of<Op::multiply>(), folds_of<Op::minimum>(), folds_of<Op::maximum>()},
      {
#define WGX_DTYPE(id, ...) load_run<real_dtype(id)>,
#include "wgx/detail/dtypes.def"
      },
      {
#define WGX_DTYPE(id, ...) store_run<real_dtype(id)>,
#include "wgx/detail/dtypes.def"
      },
      multiply_add<Word>,
      multiply_add<LongWord>,
      filters_at_once,
      convolve<filters_at_once, 3, false>,
      convolve<1, 8, false>,
      convolve<1, 4, true>,
      softmax_row,
      standardize_row};
  return &functions;
}

}  // namespace wgx::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wgx::cpu {

namespace {

// Highway's own dispatch is in its shared library, whose packaged builds need a newer C++ runtime than we do.
const Simd* best_table() {
#if HWY_ARCH_X86
  // Tests use this to reach the code for older processors.
  const std::string most = platform::variable("WGX_DEBUG_SIMD");
  const bool avx2 = most != "sse2" && platform::widest_x86_vectors() >= platform::X86Vectors::avx2;
  const bool avx512 = avx2 && most != "avx2" && platform::widest_x86_vectors() == platform::X86Vectors::avx512;
  const Simd* (*const chosen)() = avx512 ? HWY_CHOOSE_AVX3(table)
                                  : avx2 ? HWY_CHOOSE_AVX2(table)
                                         : &HWY_STATIC_DISPATCH(table);
  if (chosen != nullptr) return chosen();
#endif
  return HWY_STATIC_DISPATCH(table)();
}

}  // namespace

const Simd& simd() {
  static const Simd* const best = best_table();
  return *best;
}

}  // namespace wgx::cpu
#endif
