// The executables of one compiled function.
#pragma once

#include <list>

#include "core/fork_mutex.hpp"
#include "transform/executable.hpp"

namespace wgx::detail {

// Traces that differ only in constants share one, in which those constants are inputs. Any thread may use it.
class Plans {
 public:
  struct Plan {
    std::shared_ptr<const transform::Executable> executable;
    // The inputs that follow the function's own.
    std::vector<NodePtr> constants;

    // See Executable::run.
    [[nodiscard]] std::vector<NodePtr> run(std::vector<NodePtr*> inputs) const;
  };

  Plan find(transform::Traced traced);

 private:
  struct Entry {
    transform::Traced traced;
    // The equations whose constant has been seen to change, in order.
    std::vector<std::size_t> open{};
    std::shared_ptr<const transform::Executable> executable{};
  };

  ForkMutex mutex_;
  // The last used first.
  std::list<Entry> entries_;
};

}  // namespace wgx::detail
