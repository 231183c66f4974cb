#pragma once

#include <string>

#include "io/file.h"
#include "io/json.h"

namespace eigenwatch {

// Where a running daemon says that it listens, and the token for its API.
Path endpoints_file(const Path& state_dir);
Path token_file(const Path& state_dir);

// A daemon's hold on its state folder, which it needs to read but not to write.
class StateFolder {
 public:
  // Throws an Error if another daemon has it.
  explicit StateFolder(Path path);

  [[nodiscard]] const std::string& api_token() const { return token_; }

  void set_endpoints(const Json& endpoints);
  void withdraw_endpoints() const;

  // Writes the token and the endpoints, if they are not yet on disk and now can be.
  void save();

 private:
  Path path_;
  File lock_;
  std::string token_;
  bool token_saved_;
  std::string unsaved_endpoints_;
  bool has_complained_ = false;
};

}  // namespace eigenwatch
