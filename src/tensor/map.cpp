// map, whose function sees whole tensors and must treat them as single elements.
#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

thread_local int map_depth = 0;

struct InsideMap {
  InsideMap() { ++map_depth; }
  InsideMap(const InsideMap&) = delete;
  InsideMap& operator=(const InsideMap&) = delete;
  ~InsideMap() { --map_depth; }
};

}  // namespace

void refuse_inside_map(std::string_view function) {
  if (map_depth == 0) return;
  // There, max(v, 0) reads as the larger of two numbers.
  const bool compares = function == "min" || function == "max";
  fail<ArgumentError>(function, "map's function works on elements and cannot reduce, scan or otherwise mix them{}",
                      compares ? "; to compare two values, use maximum or minimum" : "");
}

Tensor detail::map(const std::vector<Tensor>& inputs, const std::function<Argument()>& body) {
  Shape shape;
  for (const Tensor& input : inputs) shape = broadcast_shapes(shape, node_of(input, "map")->shape, "map");
  const InsideMap inside;
  const Argument result = body();
  const Tensor value = result.tensor() != nullptr ? *result.tensor() : asarray(result, {.device = inputs[0].device()});
  if (!broadcasts_to(value.shape(), shape)) {
    fail<ShapeError>("map", "the function gave shape {} for inputs of shape {}", value.shape(), shape);
  }
  return broadcast_to(value, shape);
}

}  // namespace wgx
