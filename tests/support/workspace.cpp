#include "tests/support/workspace.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <thread>

#include "ingest/history/csv.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {

Workspace::Workspace() : before_(std::filesystem::current_path()) {
  std::filesystem::current_path(folder_.path());
}

Workspace::~Workspace() { std::filesystem::current_path(before_); }

File create(const Path& path) { return File::open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644); }

void write(const Path& path, std::string_view content) { create(path).write(content); }

Finished execute(const std::vector<std::string>& command, std::string_view input) {
  const ScratchFolder streams;
  write(streams / "in", input);
  const File in = File::open(streams / "in");
  const File out = create(streams / "out");
  const File err = create(streams / "err");
  const int status = ChildProcess(command, &out, &err, &in).wait();
  return {status, read_file(streams / "out"), read_file(streams / "err")};
}

Finished eigenwatch(std::string_view arguments, std::string_view input) {
  std::vector<std::string> command = split_fields(arguments, ' ');
  command.insert(command.begin(), EIGENWATCH_BINARY);
  return execute(command, input);
}

std::string succeed(std::string_view arguments) {
  const Finished finished = eigenwatch(arguments);
  EXPECT_EQ(finished.status, 0) << arguments << "\n" << finished.err;
  return finished.out;
}

void fit_plant() {
  write("train.csv", to_csv(simulate(1, 3000), -3000));
  succeed("fit train.csv --out pump-1.model.json");
}

void make_certificate(const std::string& name) {
  execute({"/usr/bin/env", "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
           "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=" + name, "-addext",
           "subjectAltName=IP:127.0.0.1", "-keyout", name + ".key", "-out", name + ".pem"});
}

std::vector<Json> json_lines(std::string_view text) {
  std::vector<Json> lines;
  while (!text.empty()) lines.push_back(Json::parse(take_line(text, {.quoting = false})));
  return lines;
}

bool eventually(const std::function<bool()>& condition) {
  for (const auto deadline = std::chrono::steady_clock::now() + 30s;
       std::chrono::steady_clock::now() < deadline;) {
    if (condition()) return true;
    std::this_thread::sleep_for(10ms);
  }
  return false;
}

}  // namespace eigenwatch::test
