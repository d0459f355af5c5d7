#include "gpu/kernels/settings.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "gpu/codegen/text.hpp"

namespace wgx::gpu {

std::string Setting::title() const { return text("{}.{}", routine, name); }

std::string Setting::key() const {
  return tuning_key(title(), std::ranges::find(wgsl::files(), kernel, &wgsl::File::path)->text);
}

// masked_select has none: its two kernels must agree on theirs, and a change could come between them.
std::span<const Setting> settings() {
#define WGX_FIELD(path) [](Policy& policy) -> int& { return policy.path; }  // NOLINT(*-macro-parentheses)
  static const auto* const list = new std::vector<Setting>{
      {"map", "threads", WGX_FIELD(map.threads), {64, 128, 256}, "gpu/kernels/map/map.wgsl"},
      {"map", "quads", WGX_FIELD(map.quads), {1, 2, 4}, "gpu/kernels/map/map.wgsl"},
      {"transpose", "tile", WGX_FIELD(map.tile), {32, 64}, "gpu/kernels/map/map_tiled.wgsl"},
      {"reduce", "unroll", WGX_FIELD(reduce.unroll), {2, 4, 8}, "gpu/kernels/reduce/reduce.wgsl"},
      {"reduce", "workgroups", WGX_FIELD(reduce.workgroups), {128, 512, 2048}, "gpu/kernels/reduce/reduce.wgsl"},
      {"scan", "quads", WGX_FIELD(scan.quads), {2, 4, 8, 16}, "gpu/kernels/scan/scan_rows.wgsl"},
      {"histogram", "workgroups", WGX_FIELD(count.workgroups), {256, 1024, 4096}, "gpu/kernels/count/count.wgsl"},
      {"gather", "quads", WGX_FIELD(gather.quads), {1, 2, 4}, "gpu/kernels/map/map.wgsl"},
      {"sort", "items", WGX_FIELD(sort.items), {4, 8, 16}, "gpu/kernels/sort/sort_move.wgsl"},
      {"softmax", "quads", WGX_FIELD(normalize.quads), {2, 4, 8}, "gpu/kernels/normalize/normalize.wgsl"},
      {"matmul", "largest_tile", WGX_FIELD(largest_tile), {4096, 8192, 16384}, "gpu/kernels/product/tiles.wgsl"},
      {"matmul",
       "largest_unit_tile",
       WGX_FIELD(units.largest_tile),
       {8192, 16384, 32768},
       "gpu/kernels/units/units.wgsl"},
      {"conv", "cores", WGX_FIELD(tile_costs.cores), {16, 48, 132}, "gpu/kernels/product/tiles.wgsl"},
      {"conv", "direct_rows", WGX_FIELD(conv.direct_rows), {1, 2, 4}, "gpu/kernels/product/conv_direct.wgsl"}};
#undef WGX_FIELD
  return *list;
}

void apply_tuning(TuningCache& cache, Policy& policy) {
  if (cache.is_empty()) return;
  for (const Setting& setting : settings()) {
    const std::optional<int> value = cache.find(setting.key());
    if (value && std::ranges::count(setting.values, *value) > 0) setting.field(policy) = *value;
  }
}

}  // namespace wgx::gpu
