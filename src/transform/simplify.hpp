// Passes that leave a function's results and effects as they are.
#pragma once

#include "ir/function.hpp"

namespace wgx::transform {

// Without the equations that no output and no effect needs. Orders to compute are among those.
ir::Function without_dead_work(ir::Function function);

// With arithmetic on constants done, and with one equation for each set of equal ones.
ir::Function without_repeated_work(ir::Function function);

}  // namespace wgx::transform
