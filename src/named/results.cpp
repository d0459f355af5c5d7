#include <algorithm>

#include "core/fail.hpp"
#include "core/strings.hpp"
#include "named/definition.hpp"

namespace wgx {

Results::Results(std::vector<std::string> names, std::vector<Tensor> tensors)
    : names_(std::move(names)), tensors_(std::move(tensors)) {
  if (names_.size() != tensors_.size())
    fail<ArgumentError>("run", "the operation gave {} results, and its outputs are {}", tensors_.size(), join(names_));
}

Tensor Results::operator[](std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  if (found == names_.end())
    fail<ArgumentError>("results", "there is no output {}; there are {}", quote(name), join(names_));
  return tensors_[found - names_.begin()];
}

Tensor Results::tensor() const {
  if (size() != 1) fail<ArgumentError>("results", "there are {} outputs, so name one: {}", size(), join(names_));
  return tensors_[0];
}

}  // namespace wgx
