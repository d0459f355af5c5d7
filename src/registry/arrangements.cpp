// The functions of wgx/arrange.hpp.
#include "registry/registry.hpp"
#include "wgx/arrange.hpp"

namespace wgx::registry {
namespace {

using Tensors = std::vector<Tensor>;

Index one_entry(const Converter& given) {
  const auto* sequence = given.value().as<Sequence>();
  return sequence != nullptr ? Index(given.tensor()) : given.index().at(0);
}

}  // namespace

WGX_TAKES(Index, "Any", index, one_entry(given));

void add_arrangements(Table& t) {
  t.family = "arrange";
  const auto view = [&](std::string_view name, std::string_view parameters, std::string_view summary, auto function) {
    t.add(name, parameters, summary, function);
    t.last().gives_view = true;
  };
  view("swapaxes", "x, axis1, axis2", "With two axes exchanged", swapaxes);
  view("moveaxis", "x, source, destination", "With these axes in new places, and the others in their order", moveaxis);
  view("atleast_1d", "x", "With at least one dimension", atleast_1d);
  view("atleast_2d", "x", "With at least two", atleast_2d);
  view("atleast_3d", "x", "With at least three", atleast_3d);
  view("diagonal", "x, offset=0, axis1=0, axis2=1", "A diagonal of two axes, as the last one", diagonal);
  view("rot90", "x, k=1, axes=(0,1)", "Turned by k quarters, from the first of two axes toward the second", rot90);
  view("sliding_window_view", "x, window_shape, axis=None", "Each window, along new last axes", sliding_window_view);

  const auto cut = [&](std::string_view name, std::string_view summary,
                       Tensors (*evenly)(const Tensor&, std::int64_t, int)) {
    t.add(name, "x, indices_or_sections, axis=0", summary, [=](const Tensor& x, const Converter& how, int axis) {
      return how.value().is_number() ? evenly(x, how.integer(), axis) : split(x, how.integers(), axis);
    });
    t.last().parameters[1].type = Takes<Shape>::type();
  };
  cut("split", "That many equal parts, or those between the indices", split);
  cut("array_split", "The same, but the parts may differ by one", array_split);

  t.add("hstack", "tensors", "Joined along the second axis, or vectors along their only one", hstack);
  t.add("vstack", "tensors", "Joined along the first axis, with vectors as rows", vstack);
  t.add("dstack", "tensors", "Joined along the third axis", dstack);
  t.add("column_stack", "tensors", "Joined along the second axis, with vectors as columns", column_stack);
  t.add("append", "x, values, axis=None", "With values at the end", append);
  t.add("insert", "x, obj, values, axis=None", "With values before an index, or before each of several", insert);
  t.add("delete", "x, obj, axis=None", "Without what an index picks", delete_);
  t.add("tile", "x, reps", "All of it repeated along each axis", tile);
  t.add("repeat", "x, repeats, axis=None", "Each element repeated", repeat);
  t.add("tril", "x, k=0", "With zeros above a diagonal", tril);
  t.add("triu", "x, k=0", "With zeros below a diagonal", triu);
  t.add("diag", "x, k=0", "A matrix with that diagonal, or a matrix's diagonal", diag);
  t.add("trace", "x, offset=0, axis1=0, axis2=1, dtype=None", "The sum of a diagonal", trace);
  t.add("meshgrid", "vectors, indexing='xy', sparse=False", "Each vector repeated along the others' axes",
        [](const Tensors& vectors, const std::string& indexing, bool sparse) {
          return meshgrid(vectors, {indexing, sparse});
        });
  t.add("indices", "dimensions, dtype=None, *, device=None", "For each axis, each element's position along it",
        [](const Shape& shape, MaybeDType dtype, const Device& device) { return indices(shape, {dtype, device}); });
  t.add("ravel_multi_index", "multi_index, dims, mode='raise'", "The row-major numbers of positions",
        ravel_multi_index);
  t.add("unravel_index", "indices, shape", "The positions of row-major numbers", unravel_index);
}

}  // namespace wgx::registry
