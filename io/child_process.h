#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "io/file.h"

namespace eigenwatch {

// Another program, which ends no later than this object or this process.
class ChildProcess {
 public:
  // `command` starts with the program's path. Its output goes to these files, or else where ours does.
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
