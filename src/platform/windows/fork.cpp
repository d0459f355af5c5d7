// Windows has none.
#include "platform/fork.hpp"

namespace wgx::platform {

void on_fork(const ForkHandlers& /*handlers*/) {}

void skip_exit_handlers_if(const bool& /*flag*/) {}

}  // namespace wgx::platform
