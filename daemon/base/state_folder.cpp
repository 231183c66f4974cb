#include "daemon/base/state_folder.h"

#include <fcntl.h>

#include <utility>

#include "core/error.h"
#include "io/digest.h"
#include "io/log.h"
#include "io/settings/secret.h"

namespace eigenwatch {
namespace {

File lock_folder(const Path& folder) {
  // One that exists may hold a user's own files too, so only what the daemon puts in it is made private.
  if (!std::filesystem::is_directory(folder)) make_private_folder(folder);
  File lock = File::open(folder, O_RDONLY | O_DIRECTORY, 0);
  if (!lock.try_lock()) throw Error("another daemon is using the state folder {}", folder.string());
  return lock;
}

// Makes the daemon's own folders private, and removes the temporary files that a crash left in them.
void tidy(const Path& state_dir) {
  std::error_code ignored;
  for (const char* name :
       {"audit", "assets", "checkpoints", "models", "mqtt", "onsets", "outputs", "recording"}) {
    std::filesystem::permissions(state_dir / name, std::filesystem::perms::owner_all, ignored);
    for (const auto& entry : std::filesystem::directory_iterator(state_dir / name, ignored)) {
      if (entry.path().extension() == ".tmp") std::filesystem::remove(entry, ignored);
    }
  }
}

}  // namespace

Path endpoints_file(const Path& state_dir) { return state_dir / "endpoints.json"; }
Path token_file(const Path& state_dir) { return state_dir / "api-token"; }

StateFolder::StateFolder(Path path)
    : path_(std::move(path)),
      lock_(lock_folder(path_)),
      token_saved_(std::filesystem::exists(token_file(path_))) {
  token_ = token_saved_ ? read_secret(token_file(path_)) : random_secret();
  tidy(path_);
}

void StateFolder::set_endpoints(const Json& endpoints) {
  unsaved_endpoints_ = to_text(endpoints, 2) + '\n';
  save();
}

void StateFolder::withdraw_endpoints() const {
  std::error_code ignored;
  std::filesystem::remove(endpoints_file(path_), ignored);
}

void StateFolder::save() {
  try {
    if (!token_saved_) write_file_atomically(token_file(path_), token_ + '\n', kPrivateFile);
    token_saved_ = true;
    if (!unsaved_endpoints_.empty())
      write_file_atomically(endpoints_file(path_), unsaved_endpoints_, kPrivateFile);
    unsaved_endpoints_.clear();
    is_saved_ = true;
  } catch (const std::exception& error) {
    if (failure_log_.is_due())
      log_error(fmt::format(
          "{}. Until that is written, commands such as `eigenwatch status` cannot reach this daemon.",
          error.what()));
  }
}

}  // namespace eigenwatch
