#include "shader/grid.hpp"

#include "shader/rewrite/rewrite.hpp"

namespace wgx::shader {
namespace {

using Counts = std::array<std::uint64_t, 3>;

// Ids are 32-bit.
constexpr std::uint64_t most_threads_along = std::uint64_t{1} << 32;
constexpr double most_workgroups = 0x1p40;

Counts workgroup_counts(const Shader& shader, const Grid& grid, const std::array<std::uint32_t, 3>& size) {
  Counts counts{1, 1, 1};
  for (std::size_t i = 0; i < grid.workgroups.size(); ++i) counts[i] = grid.workgroups[i];
  for (std::size_t i = 0; i < grid.threads.size(); ++i) counts[i] = ceil_div<std::uint64_t>(grid.threads[i], size[i]);
  if (grid.threads.empty() && grid.workgroups.empty()) {
    if (!grid.elements || (shader.reads_thread_id && size[1] * size[2] > 1)) {
      fail<ArgumentError>(
          shader.label, "give the grid, in threads or in workgroups: {}",
          grid.elements ? "the workgroup has more than one dimension" : "the shader has no array to take it from");
    }
    counts[0] = ceil_div<std::uint64_t>(*grid.elements, size[0] * size[1] * size[2]);
  }
  double total = 1;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > most_threads_along / size[i] || counts[i] == most_threads_along) {
      fail<LimitError>(shader.label, "the grid has {} workgroups of {} threads along {}, and the limit is {} threads",
                       counts[i], size[i], "xyz"[i], most_threads_along - 1);
    }
    total *= static_cast<double>(counts[i]);
  }
  if (total > most_workgroups)
    fail<LimitError>(shader.label, "the grid has {} workgroups, and the limit is {}", total, most_workgroups);
  return counts;
}

}  // namespace

void Resources::add_buffer(const Variable& variable, const schedule::Node& array, std::uint64_t bytes) {
  if (variable.type->is_open && bytes % 4 != 0) padded_buffers |= 1U << buffers.size();
  buffers.push_back({&webgpu::Buffer::of(*array.storage),
                     static_cast<std::uint64_t>(array.layout.offset) * itemsize(array.dtype),
                     round_up(variable.type->is_open ? bytes : variable.type->size, 4)});
}

void Grid::check(std::string_view label) const {
  if (!threads.empty() && !workgroups.empty())
    fail<ArgumentError>(label, "give the grid in threads or in workgroups, not both");
  const Shape& given = threads.empty() ? workgroups : threads;
  if (given.size() > 3 || std::ranges::any_of(given, [](std::int64_t count) { return count < 0; }))
    fail<ArgumentError>(label, "a grid is one to three numbers that are not negative, and this is {}", given);
}

Printed dispatch(gpu::Backend& backend, const Shader& shader, const std::shared_ptr<const webgpu::Pipeline>& pipeline,
                 const Grid& grid, Resources resources, backend::Tickets& tickets) {
  const Counts counts = workgroup_counts(shader, grid, pipeline->workgroup_size);
  if (counts[0] * counts[1] * counts[2] == 0) return {};
  const auto [x, y, z] = pipeline->workgroup_size;
  GridUniform uniform{.last_thread = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
                      .last_local = UINT32_MAX,
                      .padded_buffers = resources.padded_buffers};
  for (std::size_t i = 0; i < 3 && !grid.threads.empty(); ++i)
    uniform.last_thread[i] = i < grid.threads.size() ? static_cast<std::uint32_t>(grid.threads[i] - 1) : 0;
  if (grid.threads.empty() && grid.workgroups.empty())
    uniform.last_local = static_cast<std::uint32_t>((grid.elements.value_or(0) - 1) % (std::uint64_t{x} * y * z));
  resources.uniforms.push_back(std::as_bytes(std::span(&uniform, 1)));

  if (pipeline->reports) {
    const backend::Slot slot = tickets.issue(
        backend, backend::ShaderCheck{shader.shared_from_this(), &backend.runtime().context().capabilities().info});
    uniform.slot = slot.number;
    resources.buffers.push_back(webgpu::Binding::whole(*slot.report));
  }
  Printed printed;
  if (!shader.prints.empty()) {
    printed = backend.runtime().allocate(shader.prints.buffer_bytes());
    backend.runtime().fill_with_zeros(*printed);
    resources.buffers.push_back(webgpu::Binding::whole(*printed));
  }

  const std::uint64_t most = backend.limits().max_workgroups_per_axis;
  const Counts parts{ceil_div(counts[0], most), ceil_div(counts[1], most), ceil_div(counts[2], most)};
  for (std::uint64_t part = 0; part < parts[0] * parts[1] * parts[2]; ++part) {
    const Counts place{part % parts[0], part / parts[0] % parts[1], part / parts[0] / parts[1]};
    std::array<std::uint32_t, 3> size{};
    // What a thread does is unknown, so this counts a little for each.
    std::uint64_t weight = 16;
    for (std::size_t i = 0; i < size.size(); ++i) {
      uniform.workgroups[i] = static_cast<std::uint32_t>(counts[i]);
      uniform.first_workgroup[i] = static_cast<std::uint32_t>(place[i] * most);
      size[i] = static_cast<std::uint32_t>(std::min(most, counts[i] - place[i] * most));
      weight *= std::uint64_t{size[i]} * pipeline->workgroup_size[i];
    }
    backend.runtime().dispatch(
        webgpu::Stream::Launch{pipeline, resources.buffers, resources.views, resources.uniforms, size, weight});
  }
  return printed;
}

void show_printed(gpu::Backend& backend, const Shader& shader, const Printed& printed) {
  if (!printed) return;
  std::vector<std::uint32_t> words(shader.prints.buffer_bytes() / 4);
  backend.runtime().download(*printed, 0, std::as_writable_bytes(std::span(words)));
  shader.prints.show(words, shader.label);
}

}  // namespace wgx::shader
