// The primitives that need no kernel of their own: they are views, steps of a Program, or orders to the scheduler.
#pragma once

#include <optional>
#include <vector>

#include "ir/op.hpp"
#include "ir/type.hpp"

namespace wgx::ir {

// One real value everywhere, given as its lane holds it.
struct Fill {
  DType dtype{};
  Shape shape;
  std::uint64_t bits = 0;

  WGX_PRIMITIVE(Fill, "fill", bits);
  [[nodiscard]] Types infer(InputTypes /*in*/) const { return Type{dtype, shape}; }
};

// Memory for a shader that writes all of it.
struct Empty {
  DType dtype;
  Shape shape;

  WGX_PRIMITIVE(Empty, "empty");
  [[nodiscard]] Types infer(InputTypes /*in*/) const { return Type{dtype, shape}; }
};

// A layout's positions, wrapped to 32 bits. Generators are expressions over these, so views apply to them too.
struct Positions {
  Layout layout;

  WGX_PRIMITIVE(Positions, "positions", layout);
  [[nodiscard]] Types infer(InputTypes /*in*/) const { return Type{uint32, layout.shape}; }
};

// The inputs have one shape. Unless the op is a cast, they have the dtypes that its rule asks for. A cast to the
// input's own dtype is a copy.
struct Elementwise {
  Op op;
  DType dtype;

  WGX_PRIMITIVE(Elementwise, "elementwise", op);
  [[nodiscard]] Types infer(InputTypes in) const { return Type{dtype, in[0]->shape}; }
};

// The real or the imaginary parts of complex numbers.
struct Part {
  bool imaginary;

  WGX_PRIMITIVE(Part, "part", imaginary);
  [[nodiscard]] static Types infer(InputTypes in) { return Type{real_dtype(in[0]->dtype), in[0]->shape}; }
};

// Picks elements by their row-major number.
struct View {
  Layout layout;

  WGX_PRIMITIVE(View, "view", layout);
  [[nodiscard]] Types infer(InputTypes in) const { return Type{in[0]->dtype, layout.shape}; }
};

// Puts each input at its corner. They have one dtype, and cover the result once.
struct Concat {
  Shape shape;
  std::vector<Shape> corners;

  WGX_PRIMITIVE(Concat, "concat", corners);
  [[nodiscard]] Types infer(InputTypes in) const { return Type{in[0]->dtype, shape}; }
};

// Moves the elements along an axis, and brings those that pass its end round to its start. 0 < shift < its size.
struct Roll {
  std::size_t axis;
  std::int64_t shift;

  WGX_PRIMITIVE(Roll, "roll", axis, shift);
  [[nodiscard]] static Types infer(InputTypes in) { return *in[0]; }
};

// Of a table, and indices of up to 32 bits with the result's shape. Neither is empty. A bad index is reported through a
// ticket.
struct Gather {
  // The table's axis that is indexed.
  std::size_t axis;
  // For each axis of the result, the table's axis that moves with it, or -1.
  Shape follows;
  // Whether negative indices count from the end.
  bool wraps;
  // What the error names. The first is a literal.
  std::string_view function;
  std::size_t named_axis;

  WGX_PRIMITIVE(Gather, "gather", axis, follows, wraps);
  [[nodiscard]] static Types infer(InputTypes in) { return Type{in[0]->dtype, in[1]->shape}; }
};

// The first input, with the second over the elements that `where` picks. It works in place.
struct Update {
  Layout where;

  WGX_PRIMITIVE(Update, "update", where);
  [[nodiscard]] static Types infer(InputTypes in) { return *in[0]; }
};

// `first op= second`, worked out in the dtype of the second, on all elements or those that `where` picks. It works in
// place.
struct Combine {
  Op op;
  std::optional<Layout> where{};

  WGX_PRIMITIVE(Combine, "combine", op, where);
  [[nodiscard]] static Types infer(InputTypes in) { return *in[0]; }
};

// Its inputs, with their pending work queued.
struct Compute {
  bool dense = false;

  WGX_PRIMITIVE(Compute, "compute", dense);
  [[nodiscard]] static Types infer(InputTypes in) {
    Types types;
    for (const Type* type : in) types.push_back(*type);
    return types;
  }
};

// Its input. It waits for the checks of the indices that this depends on, and raises if one was bad.
struct Check {
  WGX_PRIMITIVE(Check, "check");
  [[nodiscard]] static Types infer(InputTypes in) { return *in[0]; }
};

// Its input, a 0-d bool. It waits for that, and raises unless it is true.
struct Require {
  std::string message;
  // Or else an ArgumentError.
  bool is_linalg_error = false;

  WGX_PRIMITIVE(Require, "require", message);
  [[nodiscard]] static Types infer(InputTypes in) { return *in[0]; }
};

// Between the CPU back end and another device. It is the one primitive whose input is not on the device of the call.
struct Transfer {
  WGX_PRIMITIVE(Transfer, "transfer");
  [[nodiscard]] static Types infer(InputTypes in) { return *in[0]; }
};

}  // namespace wgx::ir
