#include "tests/support/nats_cluster.h"

#include <gtest/gtest.h>

#include <csignal>

#include "store/alert_index.h"
#include "store/event_json.h"
#include "transport/nats/nats_client.h"

namespace eigenwatch::test {

NatsCluster::NatsCluster(std::size_t nodes, std::string more) : more_(std::move(more)), servers_(nodes) {
  while (ports_.size() < nodes) ports_.push_back({reserve_port(), reserve_port(), reserve_port()});
  for (std::size_t node = 0; node < nodes; ++node) start(node);
}

void NatsCluster::start(std::size_t node) {
  const std::string name = fmt::format("nats-{}", node);
  std::string settings = fmt::format(
      "server_name: {0}\nlisten: 127.0.0.1:{1}\nhttp: 127.0.0.1:{2}\njetstream {{ store_dir: {0} }}\n{3}\n",
      name, ports_[node].client, ports_[node].monitor, more_);
  if (ports_.size() > 1) {
    // As the Helm chart has it, the servers do not tell clients of each other.
    settings += fmt::format("cluster {{\nname: plant\nno_advertise: true\nlisten: 127.0.0.1:{}\nroutes: [\n",
                            ports_[node].route);
    for (const Ports& other : ports_) settings += fmt::format("nats://127.0.0.1:{}\n", other.route);
    settings += "]\n}\n";
  }
  write(name + ".conf", settings);
  const File log = create(name + ".log");
  servers_[node].emplace(std::vector<std::string>{"/usr/sbin/nats-server", "-c", name + ".conf"}, &log, &log);
  ASSERT_TRUE(eventually([&] {
    return read_file(name + ".log").find("Server is ready") != std::string::npos;
  })) << read_file(name + ".log");
}

Json NatsCluster::streams(std::size_t node) const {
  const std::string origin = fmt::format("http://127.0.0.1:{}", ports_[node].monitor);
  Json streams = Json::object();
  Json report = Json::parse(request("GET", origin, "/jsz?streams=true&consumers=true").second);
  for (Json& stream : report["account_details"][0]["stream_detail"])
    streams[stream["name"].get<std::string>()] = stream;
  return streams;
}

std::size_t NatsCluster::busiest() const {
  std::vector<int> led(ports_.size());
  for (const Json& stream : streams()) ++led.at(stream["cluster"].value("leader", "0").back() - '0');
  return std::ranges::max_element(led) - led.begin();
}

NatsSettings NatsCluster::settings() const {
  NatsSettings settings;
  for (const Ports& ports : ports_)
    settings.servers.push_back(fmt::format("nats://127.0.0.1:{}", ports.client));
  return settings;
}

Json NatsCluster::link(const Json& more) const {
  Json link{{"type", "nats"}, {"servers", settings().servers}};
  link.update(more);
  return Json::array({link});
}

std::vector<Json> NatsCluster::records(const std::string& type) const {
  NatsClient link(settings());
  EXPECT_TRUE(eventually([&] {
    try {
      while (const auto record = link.at("eigenwatch_events", records_.size() + 1))
        records_.push_back(Json::parse(*record));
      return true;
    } catch (const BrokerError&) {
      return false;
    }
  }));
  std::vector<Json> chosen = records_;
  std::erase_if(chosen, [&](const Json& record) { return !type.empty() && record["type"] != type; });
  return chosen;
}

std::vector<Json> NatsCluster::events() const {
  std::vector<Json> events = records("alert");
  for (Json& event : events) (event = event_in(event)).erase("daemon");
  return events;
}

}  // namespace eigenwatch::test
