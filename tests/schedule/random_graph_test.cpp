// Seeded random graphs of ops, views, reductions, products and writes. All their ops are exact, so results must be
// equal.
#include <algorithm>

#include "support/reference.hpp"

namespace test {
namespace {

using namespace wgx;

struct Pair {
  Tensor tensor;
  Array array;
};

class Graph {
 public:
  explicit Graph(std::uint64_t seed) : random_(seed) {
    Shape shape;
    const std::int64_t rank = pick(random_, 1, 4);
    for (std::int64_t axis = 0; axis < rank; ++axis)
      shape.push_back(pick(random_, 1, std::array{6000, 90, 20, 9}[rank - 1]));
    pairs.push_back(fresh(shape, any_dtype()));
  }

  void grow() {
    // Mostly the newest, which makes chains; sometimes an older one, which makes sharing.
    const Pair x = pairs[pick(random_, 0, 2) > 0 ? pairs.size() - 1 : pick(random_, 0, std::ssize(pairs) - 1)];
    const std::int64_t choice = pick(random_, 0, x.array.shape.empty() ? 9 : 19);
    if (choice < 7) return pairs.push_back(binary(x));
    if (choice < 8) return pairs.push_back(cast_of(x));
    if (choice < 9) return compute(x.tensor);
    if (choice < 11) return pairs.push_back(reshaped(x));
    if (choice < 14) return pairs.push_back(sliced(x));
    if (choice < 16) return pairs.push_back(swapped(x));
    if (choice < 17) return pairs.push_back(largest(x));
    pairs.push_back(choice < 19 ? updated(x) : multiplied(x));
  }

  std::vector<Pair> pairs;

 private:
  DType any_dtype() { return all_dtypes[pick(random_, 1, 5)]; }
  std::size_t any_axis(const Pair& x) { return pick(random_, 0, std::ssize(x.array.shape) - 1); }

  Pair fresh(const Shape& shape, DType dtype) {
    const Array array = Array::random(shape, dtype, random_);
    return {pick(random_, 0, 1) == 0 ? array.tensor() : array.scrambled(random_), array};
  }

  Pair partner(const Pair& x) {
    for (const Pair& other : pairs) {
      if (other.array.shape == x.array.shape && other.array.dtype == x.array.dtype && pick(random_, 0, 2) == 0)
        return other;
    }
    Shape shape = x.array.shape;
    for (std::int64_t& size : shape) size = pick(random_, 0, 3) == 0 ? 1 : size;
    return fresh(shape, x.array.dtype);
  }

  Pair binary(const Pair& x) {
    const std::string name = std::array{"add", "subtract", "maximum", "minimum", "add", "step"}[pick(random_, 0, 5)];
    const Pair y = partner(x);
    const DType dtype = x.array.dtype;
    return {eval(name + "(x, y)", {{"x", x.tensor}, {"y", y.tensor}}),
            Array::generate(x.array.shape, dtype, [&](const Shape& i) {
              return stored(references().at(name).exact(dtype, x.array.at(i), y.array.at(i)), dtype);
            })};
  }

  static Pair cast_to(const Pair& x, DType to) {
    return {astype(x.tensor, to),
            Array::generate(x.array.shape, to, [&](const Shape& i) { return cast(x.array.at(i), x.array.dtype, to); })};
  }
  Pair cast_of(const Pair& x) { return cast_to(x, any_dtype()); }

  Pair reshaped(const Pair& x) {
    Shape shape;
    std::int64_t left = std::ssize(x.array.values);
    for (std::int64_t axes = pick(random_, 0, 3); axes > 0; --axes) {
      std::int64_t size = pick(random_, 1, std::min<std::int64_t>(left, 30));
      while (left % size != 0) --size;
      shape.push_back(size);
      left /= size;
    }
    shape.push_back(left);
    return {reshape(x.tensor, shape), {shape, x.array.dtype, x.array.values}};
  }

  struct Cut {
    std::vector<Index> index;
    Shape shape;
    std::size_t axis;
    std::int64_t start;
    std::int64_t step;
  };

  Cut any_cut(const Pair& x) {
    const std::size_t axis = any_axis(x);
    const std::int64_t size = x.array.shape[axis];
    const std::int64_t step = std::array{1, 1, -1, 2, -3}[pick(random_, 0, 4)];
    const std::int64_t skipped = pick(random_, 0, size / 4);
    Cut cut{std::vector<Index>(axis, Slice{}), x.array.shape, axis, step > 0 ? skipped : size - 1 - skipped, step};
    cut.index.emplace_back(Slice{cut.start, {}, step});
    cut.shape[axis] = (size - skipped - 1) / std::abs(step) + 1;
    return cut;
  }

  Pair sliced(const Pair& x) {
    const Cut cut = any_cut(x);
    return {x.tensor.index(cut.index), Array::generate(cut.shape, x.array.dtype, [&](Shape i) {
              i[cut.axis] = cut.start + i[cut.axis] * cut.step;
              return x.array.at(i);
            })};
  }

  Pair updated(const Pair& x) {
    const Cut cut = any_cut(x);
    const Pair value = binary(fresh(cut.shape, x.array.dtype));
    return {slice_update(x.tensor, cut.index, value.tensor),
            Array::generate(x.array.shape, x.array.dtype, [&](Shape i) {
              const std::int64_t distance = i[cut.axis] - cut.start;
              if (distance % cut.step != 0 || distance / cut.step < 0) return x.array.at(i);
              i[cut.axis] = distance / cut.step;
              return value.array.at(i);
            })};
  }

  Pair swapped(const Pair& x) {
    const std::size_t a = any_axis(x);
    const std::size_t b = any_axis(x);
    const auto swap = [&](auto list) {
      std::swap(list[a], list[b]);
      return list;
    };
    std::vector<int> order;
    while (order.size() < x.array.shape.size()) order.push_back(static_cast<int>(order.size()));
    return {permute_dims(x.tensor, swap(order)),
            Array::generate(swap(x.array.shape), x.array.dtype, [&](const Shape& i) { return x.array.at(swap(i)); })};
  }

  // Broadcast back, so that the graph does not shrink away.
  Pair largest(const Pair& x) {
    const std::size_t axis = any_axis(x);
    Shape kept = x.array.shape;
    kept[axis] = 1;
    const Array result = Array::generate(kept, x.array.dtype, [&](Shape i) {
      double most = -inf;
      for (; i[axis] < x.array.shape[axis]; ++i[axis])
        most = references().at("maximum").on_floats(most, x.array.at(i), 0);
      return most;
    });
    return {broadcast_to(max(x.tensor, axis, {.keepdims = true}), x.array.shape),
            Array::generate(x.array.shape, x.array.dtype, [&](const Shape& i) { return result.at(i); })};
  }

  Pair multiplied(const Pair& any) {
    const Pair x = cast_to(cast_to(any, uint8), int32);
    const std::size_t last = x.array.shape.size() - 1;
    Shape shape = x.array.shape;
    shape[last] = std::min(2 * shape[last], pick(random_, 1, 24));
    const Pair w = fresh({x.array.shape[last], shape[last]}, int32);
    return {matmul(x.tensor, w.tensor), Array::generate(shape, int32, [&](Shape i) {
              const std::int64_t column = std::exchange(i[last], 0);
              double total = 0;
              for (; i[last] < x.array.shape[last]; ++i[last]) total += x.array.at(i) * w.array.at({i[last], column});
              return stored(total, int32);
            })};
  }

  Random random_;
};

class RandomGraph : public testing::TestWithParam<int> {};

TEST_P(RandomGraph, AgreesWithTheReference) {
  // Each graph compiles its own kernels, so the CPU back end, which shares the graph code, takes many more.
  const int count = default_device().info().backend == "cpu" ? 40 : 2;
  for (int seed = 1000 * GetParam(); seed < 1000 * GetParam() + count; ++seed) {
    Graph graph(seed);
    for (int step = 0; step < (seed % 10 == 9 ? 150 : 14); ++step) graph.grow();
    const std::size_t size = graph.pairs.size();
    for (const std::size_t i : {size - 1, size - 2, size / 2})
      ASSERT_TRUE(matches(graph.pairs[i].tensor, graph.pairs[i].array)) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Graph, RandomGraph, testing::Range(0, 25));

}  // namespace
}  // namespace test
