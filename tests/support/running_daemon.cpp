#include "tests/support/running_daemon.h"

#include <arpa/inet.h>
#include <gtest/gtest.h>

#include <csignal>

#include "core/error.h"
#include "io/user_text.h"
#include "store/event_json.h"
#include "transport/zmq/zmq_socket.h"

// After Eigen, which one of its macros would break.
#include <httplib.h>

namespace eigenwatch::test {

using namespace std::chrono_literals;

namespace {

// A publisher does not say when a subscription has arrived. But a subscriber sends it with its handshake, and
// the publisher reads its connections in turn, so it has arrived once later connections have been answered.
void await_subscription(const std::string& endpoint) {
  for (int round = 0; round < 3; ++round) {
    ZmqSocket probe({"sub", false, endpoint}, zmq::socket_type::sub);
    probe.watch(ZMQ_EVENT_ALL & ~(ZMQ_EVENT_CONNECTED | ZMQ_EVENT_CONNECT_DELAYED));
    probe.attach();
    EXPECT_TRUE(eventually([&] { return probe.next_event() != 0; }));
  }
}

}  // namespace

Json daemon_config(const Json& changes) {
  Json config = Json::parse(R"({
    "state_dir": "state",
    "inputs": [{"type": "zmq", "socket": "pull", "bind": "tcp://127.0.0.1:*"}],
    "outputs": [{"type": "zmq", "socket": "pub", "bind": "tcp://127.0.0.1:*"}],
    "http": {"listen": "127.0.0.1:0"},
    "assets": {"pump-1": {"model": "pump-1.model.json", "silence": "1h"}}})");
  config.merge_patch(changes);
  return config;
}

RunningDaemon::RunningDaemon(const Json& config, const std::vector<std::string>& launcher, Path folder)
    : folder_(std::move(folder)) {
  if (!folder_.empty()) std::filesystem::create_directories(folder_);
  write(config_file(), to_text(config));
  std::filesystem::remove(folder_ / "state/endpoints.json");
  const File log = create(folder_ / "daemon.log");
  std::vector<std::string> command = launcher;
  command.insert(command.end(), {EIGENWATCH_BINARY, "run", "--config", config_file()});
  child_.emplace(command, &log, &log);
  eventually(
      [&] { return std::filesystem::exists(folder_ / "state/endpoints.json") || child_->has_ended(); });
  if (child_->has_ended()) throw Error("{}", log_text());
  endpoints_ = Json::parse(read_file(folder_ / "state/endpoints.json"));
  if (endpoints_["outputs"].empty() || !output().starts_with("tcp://")) return;
  subscription_ = open_zmq_input({"sub", false, output()}, {});
  await_subscription(output());
}

std::pair<int, std::string> RunningDaemon::get(const std::string& path,
                                               const std::multimap<std::string, std::string>& headers) const {
  const httplib::Result result =
      httplib::Client(http()).Get(path, httplib::Headers(headers.begin(), headers.end()));
  return result ? std::pair(result->status, result->body) : std::pair(0, std::string());
}

int RunningDaemon::post(const std::string& path, const std::string& body) const {
  const httplib::Result result = httplib::Client(http()).Post(path, body, "application/json");
  return result ? result->status : 0;
}

std::pair<int, Json> RunningDaemon::act(const Json& action) const {
  httplib::Client client(http());
  client.set_bearer_token_auth(std::string(trim(read_file(folder_ / "state/api-token"))));
  const httplib::Result result = client.Post("/api/actions", to_text(action), "application/json");
  return result ? std::pair(result->status, Json::parse(result->body)) : std::pair(0, Json());
}

double RunningDaemon::metric(const std::string& series) const {
  const std::string text = get("/metrics").second;
  const std::size_t at = text.find('\n' + series + ' ');
  return at == std::string::npos ? -1 : std::stod(text.substr(at + series.size() + 2));
}

double RunningDaemon::rejected(const std::string& reason) const {
  return metric("eigenwatch_messages_rejected_total{reason=\"" + reason + "\"}");
}

bool RunningDaemon::reaches(double samples, const std::string& asset) const {
  return eventually([&] { return metric("eigenwatch_samples_total{asset=\"" + asset + "\"}") == samples; });
}

void RunningDaemon::push(const std::vector<std::string>& messages) const {
  ZmqSender sender({"push", false, input()}, 20s);
  for (const std::string& message : messages) sender.send("", message);
  sender.finish();
}

void RunningDaemon::send_log(const std::string& csv, const std::string& asset) const {
  write("sent.csv", csv);
  succeed("send sent.csv --asset " + asset + " --to " + input());
}

const std::vector<Json>& RunningDaemon::published() {
  subscription_->receive(1'000'000, [&](const ReceivedMessage& delivery) {
    published_.push_back(Json::parse(delivery.payload));
  });
  return published_;
}

bool RunningDaemon::publishes(std::size_t count) {
  return eventually([&] { return published().size() >= count; });
}

int RunningDaemon::stop() {
  signal(SIGTERM);
  return child_->wait();
}

void RunningDaemon::crash() {
  signal(SIGKILL);
  child_->wait();
}

bool RunningDaemon::reload(const Json& config) {
  const auto count = [this](std::string_view phrase) {
    const std::string log = log_text();
    int found = 0;
    for (std::size_t at = log.find(phrase); at != std::string::npos; at = log.find(phrase, at + 1)) ++found;
    return found;
  };
  const int applied = count("Reloaded the config");
  const int announced = count("Watching ");
  std::filesystem::remove(folder_ / "state/endpoints.json");
  write(config_file(), to_text(config));
  signal(SIGHUP);
  EXPECT_TRUE(eventually([&] {
    return count("Watching ") > announced && std::filesystem::exists(folder_ / "state/endpoints.json");
  }));
  endpoints_ = Json::parse(read_file(folder_ / "state/endpoints.json"));
  return count("Reloaded the config") > applied;
}

std::vector<Json> audited_events() {
  std::vector<Json> events;
  for (const Json& record : audit_records("alert")) events.push_back(event_in(record));
  return events;
}

std::map<std::string, std::vector<Json>> by_asset(std::vector<Json> events) {
  std::map<std::string, std::vector<Json>> result;
  for (Json& event : events) {
    event.erase("sequence");
    result[event["asset"]].push_back(event);
  }
  return result;
}

std::string reserve_endpoint() { return fmt::format("tcp://127.0.0.1:{}", reserve_port()); }

std::vector<Json> audit_records(const std::string& type, const Path& folder) {
  return json_lines(succeed(fmt::format("audit show {} --type {}", (folder / "state/audit").string(), type)));
}

std::vector<Json> replayed(const std::string& log) {
  return json_lines(succeed("replay " + log + " --model pump-1.model.json --asset pump-1 --alerts -"));
}

std::pair<int, std::string> request(const std::string& method, const std::string& origin,
                                    const std::string& path, const std::string& body) {
  httplib::Client client(origin);
  client.set_read_timeout(60);
  httplib::Request asked;
  asked.method = method;
  asked.path = path;
  asked.body = body;
  asked.set_header("Content-Type",
                   body.starts_with("query=") ? "application/x-www-form-urlencoded" : "application/json");
  const httplib::Result result = client.send(asked);
  return result ? std::pair(result->status, result->body) : std::pair(0, std::string());
}

// The socket stays bound for as long as the test runs. It never listens, so with SO_REUSEADDR another may.
int reserve_port() {
  const int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t length = sizeof address;
  auto* plain = reinterpret_cast<sockaddr*>(&address);
  EXPECT_EQ(bind(holder, plain, length), 0);
  getsockname(holder, plain, &length);
  return ntohs(address.sin_port);
}

}  // namespace eigenwatch::test
