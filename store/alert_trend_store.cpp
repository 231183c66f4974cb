#include "store/alert_trend_store.h"

#include <algorithm>
#include <vector>

#include "core/error.h"
#include "io/digest.h"
#include "store/checksummed_file.h"

namespace eigenwatch {
namespace {

constexpr std::string_view kOnsetKind = "eigenwatch onset";
constexpr std::size_t kOnsetsKept = 10000;

}  // namespace

void AlertTrendStore::put(const std::string& id, const Json& trend) {
  write_sealed(folder_ / file_name_for(id), kOnsetKind, trend, false);
  if (puts_++ % (kOnsetsKept / 10) == 0) prune();
}

void AlertTrendStore::prune() const {
  std::vector<std::pair<std::filesystem::file_time_type, Path>> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder_))
    files.emplace_back(entry.last_write_time(), entry);
  std::ranges::sort(files);
  for (std::size_t i = 0; i + kOnsetsKept < files.size(); ++i) std::filesystem::remove(files[i].second);
}

Json AlertTrendStore::get(const std::string& id) const {
  try {
    return read_sealed(folder_ / file_name_for(id), kOnsetKind).value_or(Json());
  } catch (const Error&) {
    return {};
  }
}

}  // namespace eigenwatch
