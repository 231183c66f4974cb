#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "io/file.h"

namespace eigenwatch {

// A child process, which is killed when this object is destroyed or this process ends.
class ChildProcess {
 public:
  // `command` starts with the program's path. A null file leaves that stream shared with this process.
  explicit ChildProcess(const std::vector<std::string>& command, const File* out = nullptr,
                        const File* err = nullptr, const File* in = nullptr);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] pid_t id() const { return id_; }
  void signal(int number) const;

  // Its exit status, or 128 plus the signal that ended it.
  int wait();
  bool has_ended();

 private:
  void reap(int options);

  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace eigenwatch
