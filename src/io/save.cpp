// From tensors to files, with nothing lost that the caller did not ask to replace.
#include <deque>

#include "core/stop.hpp"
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

// Two names may only prove to be one file once it exists.
void refuse_namesakes(std::span<const detail::Save> saves) {
  for (const detail::Save& earlier : saves.first(saves.size() - 1)) {
    if (platform::is_one_file(earlier.path, saves.back().path))
      refuse("it is the same file as {}, and is named for two results", platform::to_text(earlier.path));
  }
}

// A save, with all that can be found wrong before there is data.
class Saving {
 public:
  explicit Saving(const detail::Save& save)
      : save_(save), format_(format_for(save.path, save.is_named, save.options)), file_(save.path) {
    if (!save.options.like.empty()) read_notes();
    std::error_code ignored;
    if (!fs::exists(save.path, ignored) || fs::is_empty(save.path, ignored)) return;
    try {
      read_old(save.path, save.is_named);
    } catch (const FileError&) {
      // Nothing can be taken over from a file that is damaged, or of another format.
      if (save.options.keep_others) throw;
      old_.reset();
    }
    if (!loss_.empty()) refuse("{}, or remove the file first", loss_);
  }

  // Beside the target.
  void write() {
    std::vector<Entry> entries;
    entries.reserve(save_.tensors.size());
    for (const auto& [name, x] : save_.tensors) entries.push_back(entry_for(save_.is_named ? name : only_name_, x));
    const Inheritance old{old_ ? &*old_ : nullptr, save_.options.keep_others};
    if (format_ == Format::npy) {
      file_.write(npy_header(entries[0]));
      file_.write(entries[0].fetch());
    } else if (format_ == Format::png) {
      write_png([&](std::span<const std::byte> bytes) { file_.write(bytes); }, entries[0], notes_);
    } else if (format_ == Format::safetensors) {
      write_safetensors(file_, entries, old, save_.options.metadata);
    } else {
      changes_ = write_npz(file_, entries, old);
    }
    old_.reset();
    file_.finish();
  }

  void commit() {
    if (changes_) file_.commit();
  }

 private:
  void read_notes() {
    const InputFile file(save_.options.like);
    const Format format = format_of(file);
    if (format != Format::png && format != Format::jpeg) return;
    const Array picture = format == Format::png ? read_png(file) : read_jpeg(file);
    if (picture.has_trailer && platform::is_one_file(save_.options.like, save_.path))
      refuse("it holds more than its picture, and the rest would be lost; save to another file");
    notes_ = notes_to_pass_on(picture);
  }

  void read_old(const fs::path& path, bool is_named) {
    const InputFile& old = old_.emplace(path);
    const Format format = format_of(old);
    if (!is_named && (format == Format::npz || format == Format::safetensors))
      loss_ = "it is damaged, and may hold several arrays; save to another file";
    const Contents contents = format == Format::npz ? read_npz(old, false) : contents_of(old, path);
    loss_.clear();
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
    if (contents.size() == 1) only_name_ = contents.begin()->first;
  }

  const detail::Save& save_;
  Format format_;
  OutputFile file_;
  std::optional<InputFile> old_;
  PictureNotes notes_;
  std::string only_name_ = only_key;  // For an array that was given none.
  std::string loss_;                  // Why the old file cannot be replaced.
  bool changes_ = true;
};

// Of updates to one archive from several processes, none is lost. They all take their locks in one order.
std::map<fs::path, std::optional<platform::FolderLock>> lock_folders(std::span<const detail::Save> saves) {
  std::map<fs::path, std::optional<platform::FolderLock>> locks;
  for (const detail::Save& save : saves) {
    if (save.options.keep_others) locks[platform::file_behind(save.path).parent_path()].reset();
  }
  for (auto& [folder, lock] : locks) {
    lock.emplace(folder, [name = platform::to_text(folder), tries = 0]() mutable {
      check_stop_while_waiting();
      if (++tries == 500) log_message(LogLevel::warning, text("[save] waiting for another program's lock on {}", name));
    });
  }
  return locks;
}

}  // namespace

void save(const fs::path& path, const Tensor& x, const SaveOptions& options) {
  detail::save_all(std::array{detail::Save{path, options, false, {{"", x}}}});
}

void save(const fs::path& path, const std::map<std::string, Tensor>& tensors, const SaveOptions& options) {
  detail::save_all(std::array{detail::Save{path, options, true, tensors}});
}

void detail::check_save(const Save& save) {
  // On Windows, a file that is open is missing for a moment while another program replaces it.
  const auto locks = lock_folders(std::span(&save, 1));
  about_file("save", save.path, [&] { const Saving saving(save); });
}

void detail::save_all(std::span<const Save> saves) {
  const auto locks = lock_folders(saves);
  std::deque<Saving> savings;
  const auto for_each = [&](const std::function<void(std::size_t)>& work) {
    for (std::size_t i = 0; i < saves.size(); ++i) {
      about_file("save", saves[i].path, [&] {
        refuse_namesakes(saves.first(i + 1));
        work(i);
      });
    }
  };
  for_each([&](std::size_t i) { savings.emplace_back(saves[i]).write(); });
  for_each([&](std::size_t i) { savings[i].commit(); });
}

}  // namespace wgx
