#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/child_process.h"
#include "io/json.h"
#include "io/scratch_folder.h"

namespace eigenwatch::test {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

// A scratch folder that is the working directory while it lasts, and the real binary run in it.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

 private:
  ScratchFolder folder_;
  Path before_;
};

void write(const Path& path, std::string_view content);
File create(const Path& path);

Finished execute(const std::vector<std::string>& command, std::string_view input = "");

// Runs eigenwatch with these arguments, which spaces separate.
Finished eigenwatch(std::string_view arguments, std::string_view input = "");

// As eigenwatch(), and fails the test unless it succeeds. Returns its standard output.
std::string succeed(std::string_view arguments);

// Fits pump-1.model.json on normal rows of the simulated plant.
void fit_plant();

// NAME.pem and NAME.key, for 127.0.0.1 and signed by itself.
void make_certificate(const std::string& name);

std::vector<Json> json_lines(std::string_view text);

// Waits, for far longer than it should take, until this holds.
bool eventually(const std::function<bool()>& condition);

}  // namespace eigenwatch::test
