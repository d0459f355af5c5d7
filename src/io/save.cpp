// From tensors to files, with nothing lost that the caller did not ask to replace.
#include <algorithm>

#include "core/strings.hpp"
#include "io/recognise.hpp"

namespace wgx {
namespace {

using namespace io;
namespace fs = std::filesystem;

Entry entry_for(const std::string& name, const Tensor& x) {
  const auto fetch = [x] {
    Bytes bytes(x.size() * itemsize(x.dtype()));
    detail::to_host(x, bytes.data(), x.size(), x.dtype(), "save");
    return bytes;
  };
  return {name, x.dtype(), x.shape(), fetch};
}

Format format_for(const fs::path& path, bool is_named, const SaveOptions& options) {
  const std::string extension = lowercase(platform::to_text(path.extension()));
  if (options.metadata && extension != ".safetensors") refuse("metadata goes to .safetensors");
  if (!options.like.empty() && extension != ".png") refuse("another picture's profile and notes go to .png");
  if (extension == ".npz" || extension == ".safetensors")
    return extension == ".npz" ? Format::npz : Format::safetensors;
  if (is_named || options.keep_others) refuse("named arrays go to .npz or .safetensors");
  if (extension != ".npy" && extension != ".png") refuse("the name must end in .npy, .npz, .safetensors or .png");
  return extension == ".npy" ? Format::npy : Format::png;
}

// A save, with all that can be found wrong before there is data.
class Saving {
 public:
  Saving(const fs::path& path, bool is_named, const SaveOptions& options)
      : options_(options), format_(format_for(path, is_named, options)), file_(path) {
    if (!options.like.empty()) read_notes();
    if (options.keep_others) lock_.emplace(platform::file_behind(path).parent_path());
    std::error_code ignored;
    if (!fs::exists(path, ignored) || fs::is_empty(path, ignored)) return;
    try {
      read_old(path, is_named);
    } catch (const FileError&) {
      // Nothing can be taken over from a file that is damaged, or of another format.
      if (options.keep_others) throw;
      old_.reset();
    }
    if (!loss_.empty()) refuse("{}, or remove the file first", loss_);
  }

  void check(const Entry& entry) const {
    if (format_ == Format::png) return check_png(entry);
    (format_ == Format::safetensors ? safetensors_code : npy_header)(entry);
  }

  void write(const std::vector<Entry>& entries) {
    const Inheritance old{old_ ? &*old_ : nullptr, options_.keep_others};
    if (format_ == Format::npy) {
      file_.write(npy_header(entries[0]));
      file_.write(entries[0].fetch());
    } else if (format_ == Format::png) {
      write_png([&](std::span<const std::byte> bytes) { file_.write(bytes); }, entries[0], notes_);
    } else if (format_ == Format::safetensors) {
      write_safetensors(file_, entries, old, options_.metadata);
    } else if (!write_npz(file_, entries, old)) {
      return;
    }
    old_.reset();
    file_.commit();
  }

  // For an array that was given none.
  std::string only_name = only_key;

 private:
  void read_notes() {
    const InputFile picture(options_.like);
    const Format format = format_of(picture);
    if (format != Format::png && format != Format::jpeg) return;
    notes_ = notes_to_pass_on(format == Format::png ? read_png(picture) : read_jpeg(picture));
  }

  void read_old(const fs::path& path, bool is_named) {
    const InputFile& old = old_.emplace(path);
    const Format format = format_of(old);
    const Contents contents = format == Format::npz ? read_npz(old, false) : contents_of(old, path);
    if (is_animated_png(old)) loss_ = "it is animated, and its frames would be lost; save to another file";
    if (format == Format::npy && has_more_arrays(old))
      loss_ = "it holds several arrays, and they would be lost; save to another file";
    if (!is_named && contents.size() > 1) {
      loss_ = text(
          "it holds {} arrays, which one array without a name would replace: {}. Name the one to write, as "
          "FILE:KEY in the tool or with keep_others",
          contents.size(), listed(contents));
    }
    if (format != format_) refuse("it is not of the format that its name says");
    if (contents.size() == 1) only_name = contents.begin()->first;
  }

  const SaveOptions& options_;
  Format format_;
  OutputFile file_;
  std::optional<InputFile> old_;
  // Of updates to one archive from several processes, none is lost.
  std::optional<platform::FolderLock> lock_;
  PictureNotes notes_;
  std::string loss_;  // Why the old file cannot be replaced.
};

}  // namespace

void save(const fs::path& path, const Tensor& x, const SaveOptions& options) {
  about_file("save", path, [&] {
    Saving saving(path, false, options);
    saving.write({entry_for(saving.only_name, x)});
  });
}

void save(const fs::path& path, const std::map<std::string, Tensor>& tensors, const SaveOptions& options) {
  about_file("save", path, [&] {
    std::vector<Entry> entries;
    entries.reserve(tensors.size());
    for (const auto& [name, x] : tensors) entries.push_back(entry_for(name, x));
    Saving(path, true, options).write(entries);
  });
}

void detail::check_save(const fs::path& path, bool is_named, const SaveOptions& options,
                        const std::map<std::string, Tensor>& tensors) {
  about_file("save", path, [&] {
    const Saving saving(path, is_named, options);
    for (const auto& [name, x] : tensors) saving.check(entry_for(name, x));
  });
}

}  // namespace wgx
