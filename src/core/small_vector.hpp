// A list that allocates nothing while it is short. Each call of a function makes a few of them.
#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <vector>

namespace wgx {

template <class T, std::size_t N>
class SmallVector {
 public:
  SmallVector() = default;
  SmallVector(T only) { push_back(std::move(only)); }

  void push_back(T item) {
    if (size_ == N) many_.assign(std::make_move_iterator(few_.begin()), std::make_move_iterator(few_.end()));
    if (size_ < N) {
      few_[size_] = std::move(item);
    } else {
      many_.push_back(std::move(item));
    }
    ++size_;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T* begin() { return size_ <= N ? few_.data() : many_.data(); }
  T* end() { return begin() + size_; }
  [[nodiscard]] const T* begin() const { return size_ <= N ? few_.data() : many_.data(); }
  [[nodiscard]] const T* end() const { return begin() + size_; }
  T& operator[](std::size_t i) { return begin()[i]; }
  const T& operator[](std::size_t i) const { return begin()[i]; }

 private:
  std::array<T, N> few_{};
  std::vector<T> many_;
  std::size_t size_ = 0;
};

}  // namespace wgx
