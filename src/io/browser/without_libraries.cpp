// The browser has neither libpng, libjpeg nor libzip. It decodes pictures itself.
#include "io/formats.hpp"

namespace wgx::io {
namespace {

[[noreturn]] void refuse_format(std::string_view name) {
  refuse("in a browser, wgx has .npy and .safetensors, and no {}", name);
}

}  // namespace

Contents read_npz(const InputFile&, bool) { refuse_format(".npz"); }
bool write_npz(OutputFile&, const std::vector<Entry>&, const Inheritance&) { refuse_format(".npz"); }
Array read_png(const InputFile&) { refuse_format("PNG"); }
bool is_animated_png(const InputFile&) { return false; }
void write_png(const WriteNext&, const Entry&, const PictureNotes&) { refuse_format("PNG"); }
Array read_jpeg(const InputFile&) { refuse_format("JPEG"); }
void write_jpeg(const WriteNext&, const Entry&, const PictureNotes&) { refuse_format("JPEG"); }

}  // namespace wgx::io
