// Programs with several outputs, and with loads anywhere in them, on each back end.
#include "support/array.hpp"
#include "tensor/access.hpp"

namespace test {
namespace {

using namespace wgx;
using backend::Expression;
using backend::Lookup;
using backend::Operand;
using ir::Op;

class Map : public testing::TestWithParam<DeviceOptions> {
 protected:
  Tensor upload(const Array& array) const {
    return contiguous(asarray(array.values, array.shape, {array.dtype, device}));
  }
  Tensor room(const Shape& shape, DType dtype) const { return contiguous(full(shape, 1, {dtype, device})); }
  static Operand operand(const Tensor& x) { return node_of(x, "test")->operand(); }
  // A vector, as a table for indices of that shape.
  static Operand table(const Tensor& x, const Shape& shape, const Lookup& lookup) {
    return {operand(x).storage, x.dtype(), Layout().broadcast(shape), Operand::Source::memory, &lookup};
  }

  void map(const Expression& expression, const std::vector<Operand>& outputs) const {
    const BackendPtr backend = open(device);
    const std::scoped_lock lock(backend->runtime().mutex);
    backend->map(expression, outputs);
  }

  Device device{GetParam()};
  Random random{1};
};

TEST_P(Map, WritesEachOutputInItsOwnDTypeAndLayout) {
  const Shape shape{37, 103};
  const Array a = Array::random(shape, float32, random);
  const Tensor x = upload(a);
  Expression expression{.shape = shape};
  ir::Program& program = expression.program;
  const ir::Value value = expression.read(operand(x));
  const ir::Value zero = expression.constant(0, float32);
  const ir::Value twice = program.apply(Op::add, float32, {value, value});
  const ir::Value positive = program.apply(Op::greater, bool_, {twice, zero});
  for (const ir::Value output : {program.cast(twice, float32, float16), positive, zero, value}) program.output(output);
  const std::array results{room(shape, float16), room({103, 37}, bool_).T(), room(shape, float32),
                           room(shape, float32)};
  map(expression, {operand(results[0]), operand(results[1]), operand(results[2]), operand(results[3])});

  EXPECT_TRUE(matches(results[0], Array::generate(shape, float16, [&](const Shape& i) { return 2 * a.at(i); })));
  EXPECT_TRUE(matches(results[1], Array::generate(shape, bool_, [&](const Shape& i) { return a.at(i) > 0; })));
  EXPECT_TRUE(matches(results[2], Array::generate(shape, float32, [](const Shape&) { return 0; })));
  EXPECT_TRUE(matches(results[3], a));
}

TEST_P(Map, LoadsAtIndicesThatItComputesAndLoads) {
  constexpr std::int64_t size = 3001;
  const Shape shape{1203};
  const Array indices = Array::generate(shape, int32, [&](const Shape&) { return pick(random, -size, size - 2); });
  const Array order = Array::generate(size, int32, [&](const Shape&) { return pick(random, 0, size - 1); });
  for (const DType dtype : {float32, float16, uint8}) {
    const Array values = Array::random(size, dtype, random);
    const std::array inputs{upload(indices), upload(order), upload(values)};
    const Lookup lookup{size, 1, true};
    // place = order[indices + 1], and values[place] squared.
    Expression expression{.shape = shape};
    ir::Program& program = expression.program;
    const ir::Value next =
        program.apply(Op::add, int32, {expression.read(operand(inputs[0])), expression.constant(1, int32)});
    const ir::Value place = expression.load(table(inputs[1], shape, lookup), next);
    const ir::Value found = program.cast(expression.load(table(inputs[2], shape, lookup), place), dtype, float32);
    program.output(program.apply(Op::multiply, float32, {found, found}));
    program.output(place);
    const std::array results{room(shape, float32), room(shape, int32)};
    map(expression, {operand(results[0]), operand(results[1])});

    const auto place_of = [&](const Shape& i) {
      return order.values[(static_cast<std::int64_t>(indices.at(i)) + 1 + size) % size];
    };
    EXPECT_TRUE(matches(results[1], Array::generate(shape, int32, place_of)));
    EXPECT_TRUE(matches(results[0], Array::generate(shape, float32, [&](const Shape& i) {
                          return std::pow(values.values[static_cast<std::size_t>(place_of(i))], 2);
                        })));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Devices, Map,
    testing::Values(DeviceOptions{.device = "cpu"}, DeviceOptions{.device = "gpu"},
                    DeviceOptions{.device = "gpu", .baseline_limits = true, .max_binding_bytes = 4096}),
    [](const auto& info) { return info.param.device + (info.param.max_binding_bytes ? "_small" : ""); });

}  // namespace
}  // namespace test
