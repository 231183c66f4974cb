#include "daemon/api/client.h"

#include <httplib.h>

#include "core/error.h"
#include "daemon/base/state_folder.h"
#include "io/user_text.h"

namespace eigenwatch {

namespace {

template <typename Request>
Json call_daemon(const Path& state_dir, Request request) {
  const Path endpoints = endpoints_file(state_dir);
  std::error_code error;
  const bool is_running = std::filesystem::exists(endpoints, error);
  if (error) throw Error("cannot look into {}: {}; try as root", state_dir.string(), error.message());
  if (!is_running) throw Error("no daemon is running on {}", state_dir.string());
  const Json address = parse_json(read_file(endpoints), endpoints.string()).value("http", Json());
  if (!address.is_string()) throw Error(R"(the daemon has no "http" in its config, so it cannot be reached)");
  httplib::Client client(address.get<std::string>());
  client.set_read_timeout(60);
  client.set_bearer_token_auth(std::string(trim(read_file(token_file(state_dir)))));
  const httplib::Result result = request(client);
  if (!result) throw Error("the daemon does not answer at {}", address.get<std::string>());
  Json reply = parse_json(result->body, "the daemon's answer");
  if (result->status != 200) throw Error("{}", reply.value("error", "the daemon refused"));
  return reply;
}

}  // namespace

Json get_from_daemon(const Path& state_dir, const std::string& path,
                     const std::map<std::string, std::string>& query) {
  return call_daemon(state_dir, [&](httplib::Client& client) {
    client.set_url_encode(false);  // the query is encoded already
    return client.Get(path, httplib::Params(query.begin(), query.end()), httplib::Headers());
  });
}

Json post_to_daemon(const Path& state_dir, const std::string& path, const Json& body) {
  return call_daemon(state_dir, [&](httplib::Client& client) {
    return client.Post(path, to_text(body), "application/json");
  });
}

}  // namespace eigenwatch
