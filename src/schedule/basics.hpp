// The rules for the primitives of ir/basics.hpp.
#pragma once

#include "schedule/run.hpp"

namespace wgx::schedule {

Nodes rule(const ir::Fill& fill, const Call& call);
Nodes rule(const ir::Empty& /*empty*/, const Call& call);
Nodes rule(const ir::Positions& positions, const Call& call);
Nodes rule(const ir::Elementwise& elementwise, const Call& call);
Nodes rule(const ir::Part& which, const Call& call);
Nodes rule(const ir::View& picked, const Call& call);
Nodes rule(const ir::Concat& concat, const Call& call);
Nodes rule(const ir::Roll& how, const Call& call);
Nodes rule(const ir::Gather& gather, const Call& call);
Nodes rule(const ir::Update& update, const Call& call);
Nodes rule(const ir::Combine& combine, const Call& call);
Nodes rule(const ir::Compute& how, const Call& call);
Nodes rule(const ir::Check& /*check*/, const Call& call);
Nodes rule(const ir::Require& require, const Call& call);
Nodes rule(const ir::Transfer& /*transfer*/, const Call& call);

// What the ticket of a gather is about.
backend::IndexCheck check_of(const ir::Gather& gather, const ir::Type& table, const ir::Type& indices);

}  // namespace wgx::schedule
