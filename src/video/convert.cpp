#include "video/convert.hpp"

#include "gpu/codegen/text.hpp"
#include "shader/grid.hpp"

namespace wgx::video {
namespace {

constexpr std::uint64_t alignment = 256;

std::string constants_for(const FrameFormat& format, const Colors& colors) {
  const Planes layout(format);
  const auto plane = [&](std::size_t i) { return layout.planes[std::min(i, layout.planes.size() - 1)]; };
  const int scale = 1 << (format.bits - 8);
  const int peak = 256 * scale - 1;
  std::string lines;
  const auto add = [&](std::string_view name, std::string_view type, const auto& value) {
    lines += text("const {} = {}({});\n", name, type, value);
  };
  add("size", "vec2u", text("{}, {}", format.size.width, format.size.height));
  add("sample_bits", "u32", 8 * layout.sample_bytes);
  add("per_word", "u32", 4 / layout.sample_bytes);
  add("lanes", "u32", layout.pixels.lanes);
  add("is_bgr", "bool", format.pixels == PixelFormat::bgra);
  add("planes", "u32", layout.planes.size());
  add("starts", "vec4u", text("0, {}, {}, {}", plane(1).start, plane(2).start, plane(3).start));
  add("shift", "vec2u", text("{}, {}", layout.pixels.shift_x, layout.pixels.shift_y));
  add("chroma_pitch", "u32", plane(1).pitch);
  add("chroma_step", "u32", format.pixels == PixelFormat::nv12 ? 2 : 1);
  add("weights", "vec3f", text("{}, {}, {}", layout.weights[0], layout.weights[1], layout.weights[2]));
  add("peak", "f32", peak);
  add("black", "f32", layout.full_range ? 0 : 16 * scale);
  add("span", "f32", layout.full_range ? peak : 219 * scale);
  add("middle", "f32", 128 * scale);
  add("chroma_span", "f32", layout.full_range ? peak : 224 * scale);
  add("is_cosited", "vec2<bool>",
      text("{}, {}", format.siting != ChromaSiting::center && layout.pixels.shift_x > 0,
           format.siting == ChromaSiting::top_left && layout.pixels.shift_y > 0));
  add("is_interlaced", "bool", format.interlaced);
  add("clips", "bool", colors.clips);
  add("resizes", "bool", colors.resizes);
  return lines + text("alias Picture = {};\n", colors.output_type());
}

shader::ShaderPtr converter(const std::string& name, const std::string& constants, std::string_view storage_format) {
  return shader::Shader::cached(wgsl::Source().add(name, embedded(name)).add_own(embedded("frame")).add_own(constants),
                                {.bounds = "clamp", .storage_format = std::string(storage_format)});
}

std::string_view unpacked_format(const FrameFormat& format, const Colors& colors) {
  const Planes planes(format);
  return !planes.is_yuv() && planes.full_range && format.bits == 8 ? "rgba8unorm" : colors.texture_format;
}

}  // namespace

std::string_view embedded(std::string_view name) {
  return std::ranges::find(wgsl::files(), text("video/{}.wgsl", name), &wgsl::File::path)->text;
}

Unpacker::Unpacker(gpu::Backend& backend, const FrameFormat& format, const Colors& colors)
    : backend_(backend),
      format_(format),
      planes_(format),
      shader_(converter("unpack", constants_for(format, colors), unpacked_format(format, colors))),
      pipeline_(shader_->pipeline(backend, {})) {
  const std::uint64_t row_bytes = std::ranges::max(planes_.planes, {}, &Plane::pitch).pitch * planes_.sample_bytes;
  const std::uint64_t limit = backend.limits().max_binding_bytes;
  // A band of 8 rows leaves room for the chroma rows round it.
  const bool looks_round = colors.resizes || format.interlaced || format.siting == ChromaSiting::top_left;
  const std::uint64_t together = planes_.pixels.shift_y == 0 ? 1 : looks_round ? 8 : 2;
  band_rows_ = (limit - alignment) / row_bytes / together * together;
  if (band_rows_ == 0)
    fail<LimitError>(function, "a frame's rows need a binding of {} bytes, and this device's limit is {}",
                     row_bytes * together + alignment, limit);
}

void Unpacker::run(const backend::Storage& frame, const webgpu::Texture& picture, backend::Tickets& tickets) const {
  const webgpu::Buffer& buffer = webgpu::Buffer::of(frame);
  const std::uint64_t height = format_.size.height;
  for (std::uint64_t row = 0; row < height; row += band_rows_) {
    const std::uint64_t rows = std::min(band_rows_, height - row);
    std::array<std::uint32_t, 8> band{0, 0, 0, 0, static_cast<std::uint32_t>(row)};
    shader::Resources resources{{}, {picture.view()}, {std::as_bytes(std::span(band))}};
    for (std::size_t i = 0; i < 4; ++i) {
      const Plane& plane = planes_.planes[std::min(i, planes_.planes.size() - 1)];
      // A row may take its chroma from the band before.
      const std::uint64_t first = (row >> plane.shift_y) - (plane.shift_y > 0 && row >= 8 && band_rows_ >= 8 ? 2 : 0);
      const std::uint64_t offset = (plane.start + first * plane.pitch) * planes_.sample_bytes / alignment * alignment;
      band.at(i) = static_cast<std::uint32_t>(plane.start - offset / planes_.sample_bytes);
      resources.buffers.push_back(
          {&buffer, offset, std::min(backend_.limits().max_binding_bytes, buffer.padded_bytes() - offset)});
    }
    shader::dispatch(backend_, *shader_, pipeline_, {.threads = {format_.size.width, rows}}, std::move(resources),
                     tickets);
  }
}

Packer::Packer(gpu::Backend& backend, const FrameFormat& input, const FrameFormat& output, const Colors& colors)
    : backend_(backend),
      has_same_layout_(input.size == output.size && Planes(input).matrix == Planes(output).matrix),
      shader_(converter("pack", constants_for(output, colors) + text("const has_same_layout = {};", has_same_layout_),
                        colors.texture_format)),
      pipeline_(shader_->pipeline(backend, {})) {}

void Packer::run(const webgpu::Texture& picture, const webgpu::Texture& original, const backend::Storage& given,
                 const backend::Storage& frame, backend::Tickets& tickets) const {
  const std::uint64_t bytes = round_up(frame.bytes(), 4);
  const std::uint64_t most = backend_.limits().max_binding_bytes / alignment * alignment;
  for (std::uint64_t offset = 0; offset < bytes; offset += most) {
    const webgpu::Binding part{&webgpu::Buffer::of(frame), offset, std::min(most, bytes - offset)};
    const webgpu::Binding before{&webgpu::Buffer::of(given), has_same_layout_ ? offset : 0,
                                 has_same_layout_ ? part.bytes : 4};
    const std::array first_word{static_cast<std::uint32_t>(offset / 4)};
    shader::dispatch(backend_, *shader_, pipeline_, {.elements = part.bytes / 4},
                     {{part, before}, {picture.view(), original.view()}, {std::as_bytes(std::span(first_word))}},
                     tickets);
  }
}

}  // namespace wgx::video
