#include "store/numbered_files.h"

#include <algorithm>

#include "core/error.h"
#include "io/user_text.h"

namespace eigenwatch {

Path numbered_file(const Path& folder, std::uint64_t number) {
  return folder / fmt::format("{:012}.jsonl", number);
}

std::vector<Path> numbered_files(const Path& folder) {
  std::vector<Path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string stem = entry.path().stem().string();
    if (entry.path().extension() == ".jsonl" && stem.size() == 12 && std::ranges::all_of(stem, is_digit))
      files.push_back(entry.path());
  }
  if (error) throw Error("cannot open {}: {}", folder.string(), error.message());
  std::ranges::sort(files);
  return files;
}

}  // namespace eigenwatch
