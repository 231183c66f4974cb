#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/workspace.h"
#include "transport/zmq/zmq_endpoints.h"
#include "transport/zmq/zmq_sender.h"

namespace eigenwatch::test {

// pump-1 with pump-1.model.json, on any free loopback ports. `changes` is a JSON merge patch.
Json daemon_config(const Json& changes = Json::object());

// The real daemon on eigenwatch.json in the working directory or a `folder`, with a subscriber to its first
// output.
class RunningDaemon {
 public:
  explicit RunningDaemon(const Json& config = daemon_config(), const std::vector<std::string>& launcher = {},
                         Path folder = "");

  [[nodiscard]] std::string input() const { return endpoints_["inputs"][0]; }
  [[nodiscard]] std::string output() const { return endpoints_["outputs"][0]; }
  [[nodiscard]] std::string http() const { return endpoints_["http"]; }
  [[nodiscard]] std::pair<int, std::string> get(
      const std::string& path, const std::multimap<std::string, std::string>& headers = {}) const;
  [[nodiscard]] Json api(const std::string& path) const { return Json::parse(get("/api/" + path).second); }
  [[nodiscard]] int post(const std::string& path, const std::string& body) const;

  // Posts an action with the token, and returns the status and the answer.
  [[nodiscard]] std::pair<int, Json> act(const Json& action) const;

  // The value of a series such as eigenwatch_samples_total{asset="pump-1"}, or -1 if there is none.
  [[nodiscard]] double metric(const std::string& series) const;
  [[nodiscard]] double rejected(const std::string& reason) const;
  [[nodiscard]] bool reaches(double samples, const std::string& asset = "pump-1") const;

  void push(const std::vector<std::string>& messages) const;
  void send_log(const std::string& csv, const std::string& asset = "pump-1") const;

  // Everything published so far.
  const std::vector<Json>& published();
  bool publishes(std::size_t count);

  [[nodiscard]] std::string config_file() const { return folder_ / "eigenwatch.json"; }
  [[nodiscard]] std::string log_text() const { return read_file(folder_ / "daemon.log"); }
  [[nodiscard]] bool logs(const std::string& phrase) const {
    return eventually([&] { return log_text().find(phrase) != std::string::npos; });
  }
  [[nodiscard]] pid_t id() const { return child_->id(); }
  void signal(int number) const { child_->signal(number); }

  // Stops it with SIGTERM, and returns its exit status.
  int stop();
  void crash();

  // Writes this config, sends SIGHUP, and returns whether it was applied.
  bool reload(const Json& config);

 private:
  Path folder_;
  std::optional<ChildProcess> child_;
  Json endpoints_;
  std::unique_ptr<Input> subscription_;
  std::vector<Json> published_;
};

// The audit log's records of one type.
std::vector<Json> audit_records(const std::string& type, const Path& folder = "");

// The events of the audit log, as they were published.
std::vector<Json> audited_events();

// Each asset's events, in order and without their numbers among all.
std::map<std::string, std::vector<Json>> by_asset(std::vector<Json> events);

// What `replay` makes of a log, as pump-1.
std::vector<Json> replayed(const std::string& log);

std::string reserve_endpoint();

// The status, or 0 for no answer, and the body.
std::pair<int, std::string> request(const std::string& method, const std::string& origin,
                                    const std::string& path, const std::string& body = "");

// A loopback port that the kernel gives to no other process, though a server that is told it can listen
// there.
int reserve_port();

}  // namespace eigenwatch::test
