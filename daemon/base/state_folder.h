#pragma once

#include <atomic>
#include <string>

#include "io/file.h"
#include "io/json.h"
#include "io/log_once.h"

namespace eigenwatch {

// Where a running daemon says that it listens, and the token for its API.
Path endpoints_file(const Path& state_dir);
Path token_file(const Path& state_dir);

// A daemon's exclusive lock on its state folder. It can start even if it cannot write there.
class StateFolder {
 public:
  // Throws an Error if another daemon has it.
  explicit StateFolder(Path path);

  [[nodiscard]] const std::string& api_token() const { return token_; }

  void set_endpoints(const Json& endpoints);
  void withdraw_endpoints() const;

  // Writes the token and the endpoints, if they are not yet on disk and now can be.
  void save();

  // Whether commands can find the daemon and its token. Thread-safe.
  [[nodiscard]] bool is_saved() const { return is_saved_; }

 private:
  Path path_;
  File lock_;
  std::string token_;
  bool token_saved_;
  std::string unsaved_endpoints_;
  std::atomic<bool> is_saved_ = false;
  LogOnce failure_log_;
};

}  // namespace eigenwatch
