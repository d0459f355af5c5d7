// The scans, for each other and for the routines that are built on them.
#pragma once

#include "backend/scan.hpp"
#include "gpu/kernels/backend.hpp"

namespace wgx::gpu {

// The running sum of the counts that another routine has made. There are few, so its tiles are small.
void scan_counts(Backend& backend, const backend::Storage& counts, const backend::Storage& out, std::int64_t count,
                 bool exclusive);

void scan_columns(Backend& backend, const backend::Scan& scan, const Expression& input, const Operand& out);

}  // namespace wgx::gpu
