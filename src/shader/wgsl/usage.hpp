// What a user's shader does with the names at the top of its module.
#pragma once

#include <functional>
#include <set>

#include "shader/wgsl/module.hpp"

namespace wgx::wgsl {

using Names = std::set<std::string_view>;

// Calls visit(token) for each name in a declaration that is not a member's, and that nothing inside it declares.
void for_each_free_name(const Declaration& declaration, const std::function<void(const Token&)>& visit);

// The names that a function uses, and those that they use, built-in functions included.
Names reachable(const Module& module, const Declaration& function);

// Whether this use of a variable assigns to it, or takes a pointer that could.
bool may_write(const Token& use);
// Whether this use is arrayLength's.
bool is_measured(const Token& use);

}  // namespace wgx::wgsl
