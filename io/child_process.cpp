#include "io/child_process.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/error.h"

namespace eigenwatch {

ChildProcess::ChildProcess(const std::vector<std::string>& command, const File* out, const File* err,
                           const File* in) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  id_ = fork();
  if (id_ < 0) throw Error("cannot start {}", command.front());
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (in != nullptr) dup2(in->descriptor(), STDIN_FILENO);
  if (out != nullptr) dup2(out->descriptor(), STDOUT_FILENO);
  if (err != nullptr) dup2(err->descriptor(), STDERR_FILENO);
  execv(arguments.front(), arguments.data());
  _exit(127);
}

ChildProcess::~ChildProcess() {
  signal(SIGKILL);
  wait();
}

void ChildProcess::signal(int number) const {
  if (!status_) kill(id_, number);
}

void ChildProcess::reap(int options) {
  int raw = 0;
  if (status_ || waitpid(id_, &raw, options) != id_) return;
  status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
}

int ChildProcess::wait() {
  do {
    reap(0);
  } while (!status_ && errno == EINTR);
  return status_.value_or(-1);
}

bool ChildProcess::has_ended() {
  reap(WNOHANG);
  return status_.has_value();
}

}  // namespace eigenwatch
