// Where results are saved: FILE, or FILE:KEY for one array of an archive.
#pragma once

#include "commands.hpp"

namespace cli {

class Outputs {
 public:
  // Raises now for what could not be saved later. `values` are the command's NAME=VALUE words.
  Outputs(const Words& words, const Words& values);

  // One for each word.
  void save(const std::vector<wgx::Tensor>& results) const;

 private:
  struct File {
    std::filesystem::path path;
    wgx::SaveOptions options;
    // The place of each result that it gets, by key. Without keys, it has one under "".
    std::map<std::string, std::size_t> places{};
  };

  std::vector<File> files_;
};

}  // namespace cli
