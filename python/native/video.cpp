// Frame filters.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include "casts.hpp"

namespace native {
namespace {

using Path = std::filesystem::path;
using wgx::FrameFilter;
using wgx::FrameFormat;

// Each is text or a path.
std::vector<wgx::FrameShader> to_shaders(const nb::list& given) {
  std::vector<wgx::FrameShader> shaders;
  shaders.reserve(given.size());
  for (const nb::handle shader : given)
    shaders.push_back(nb::isinstance<nb::str>(shader) ? nb::cast<std::string>(shader)
                                                      : wgx::FrameShader::load(nb::cast<Path>(shader)));
  return shaders;
}

std::optional<wgx::FrameSize> to_size(const std::vector<int>& sides) {
  return sides.empty() ? std::nullopt : std::optional(wgx::FrameSize{sides.at(0), sides.at(1)});
}

std::optional<wgx::ColorMatrix> to_matrix(std::optional<int> number) {
  return number ? std::optional(static_cast<wgx::ColorMatrix>(*number)) : std::nullopt;
}

FrameFormat to_format(int width, int height, const std::string& name, std::optional<int> matrix,
                      std::optional<bool> full_range, int siting, bool interlaced) {
  FrameFormat format = FrameFormat::named(name, {width, height});
  format.matrix = to_matrix(matrix);
  format.full_range = full_range;
  format.siting = static_cast<wgx::ChromaSiting>(siting);
  format.interlaced = interlaced;
  return format;
}

FrameFilter make_filter(const nb::list& given, const FrameFormat& format, const nb::dict& values,
                        const std::vector<int>& out_size, double fps, const std::optional<FrameFormat>& second,
                        const MaybeDevice& device, const std::string& bounds) {
  const wgx::FilterOptions options{to_inputs(values), to_size(out_size), fps, second, device, {}, bounds};
  return unlocked([&, shaders = to_shaders(given)] { return FrameFilter(shaders, format, options); });
}

template <class Work>
auto with_bytes(nb::handle pair, Work work) {
  const wgx::detail::HostArray array = to_host_array(pair);
  return unlocked(
      [&] { return work(std::span(static_cast<std::byte*>(const_cast<void*>(array.data)), array.bytes())); });
}

std::uint64_t filter_stream(const nb::list& given, const Path& input, const Path& output, const Path& second,
                            const std::vector<int>& size, const std::string& format, std::optional<int> matrix,
                            std::optional<bool> full_range, std::optional<double> fps, const nb::dict& values,
                            const std::vector<int>& out_size, const MaybeDevice& device, const std::string& bounds,
                            nb::handle report) {
  const auto progress = [&](std::uint64_t count) {
    check_signals();
    locked([&] { report(count); });
  };
  const wgx::StreamOptions options{input,
                                   output,
                                   second,
                                   to_size(size),
                                   format,
                                   to_matrix(matrix),
                                   full_range,
                                   fps,
                                   to_inputs(values),
                                   to_size(out_size),
                                   device,
                                   bounds,
                                   progress};
  return unlocked([&, shaders = to_shaders(given)] { return wgx::filter_stream(shaders, options); });
}

}  // namespace

void bind_video(nb::module_& module) {
  const auto one = nb::arg();
  const auto any = nb::arg().none();
  nb::class_<FrameFormat>(module, "FrameFormat").def("bytes", &FrameFormat::bytes).def_ro("bits", &FrameFormat::bits);
  nb::class_<wgx::PendingFrame>(module, "PendingFrame").def("take", [](wgx::PendingFrame& frame, nb::handle to) {
    with_bytes(to, [&](auto bytes) { frame.take(bytes); });
  });
  nb::class_<FrameFilter>(module, "FrameFilter")
      .def("has_bt709",
           [](const FrameFilter& filter) { return filter.output_format().matrix == wgx::ColorMatrix::bt709; })
      .def("submit",
           [](FrameFilter& filter, nb::handle frame) {
             return with_bytes(frame, [&](auto bytes) { return filter.submit(bytes); });
           })
      .def("set_second", [](FrameFilter& filter,
                            nb::handle frame) { with_bytes(frame, [&](auto bytes) { filter.set_second(bytes); }); })
      .def("set", [](FrameFilter& filter, const nb::dict& given) {
        unlocked([&, values = to_inputs(given)] { filter.set(values); });
      });
  module.def("frame_format", to_format, one, one, one, any, any, one, one);
  module.def("frame_filter", make_filter, one, one, one, one, one, any, any, one);
  module.def("filter_stream", filter_stream, one, one, one, one, one, one, any, any, any, one, one, any, one, one);
  module.def("filters", [] {
    nb::list all;
    for (const wgx::FilterInfo& info : wgx::filters())
      all.append(fields(WGX_FIELD(info, name), WGX_FIELD(info, summary), WGX_FIELD(info, parameters)));
    return all;
  });
}

}  // namespace native
