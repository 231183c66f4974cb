#include "config/config.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "config/running_rule.h"
#include "config/section.h"
#include "core/error.h"
#include "core/limits.h"
#include "io/digest.h"

namespace eigenwatch {
namespace {

constexpr std::uint64_t kMostSamples = 100'000'000;

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return host == "localhost" || host == "lo" || host == "::1";
}

// Splits "host:port". A port of * or 0 asks for any free one.
std::optional<HttpSettings> split_address(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  if (colon == std::string_view::npos || colon == 0) return std::nullopt;
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string_view digits = address.substr(colon + 1) == "*" ? "0" : address.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return HttpSettings{std::string(host), port};
}

class Parser {
 public:
  explicit Parser(const Path& folder) : folder_(folder) {}

  Config parse(Section root) {
    trusted_ = root.flag("trusted_network").value_or(false);
    config_.state_dir = path(root, "state_dir").value_or("");
    std::optional<Section> assets = root.section("assets");
    std::vector<Section> inputs = root.sections("inputs");
    std::vector<Section> outputs = root.sections("outputs");
    std::optional<Section> http = root.section("http");
    std::optional<Section> record = root.section("record");
    root.finish();  // first, for a misspelt key is the likeliest cause of a missing one

    if (config_.state_dir.empty()) root.refuse("state_dir", "is missing");
    if (!assets || assets->keys().empty()) root.refuse("assets", "must have at least one asset");
    if (assets->keys().size() > kMaxAssets)
      root.refuse("assets", fmt::format("may have at most {}", kMaxAssets));
    if (inputs.empty()) root.refuse("inputs", "must have at least one input");
    for (const std::string& name : assets->keys()) config_.assets.push_back(asset(name, *assets));
    for (Section& section : inputs) config_.inputs.push_back(input(section));
    for (Section& section : outputs) config_.outputs.push_back(output(section));
    if (http) {
      config_.http = listening_address(*http, "listen", http->required_text("listen"));
      http->finish();
    }
    if (record) {
      RecordSettings& settings = config_.record.emplace();
      settings.file_bytes = record->count("file_mb", 1, 1 << 20).value_or(settings.file_bytes >> 20) << 20;
      settings.files = record->count("files", 1, 100'000).value_or(settings.files);
      record->finish();
    }
    return std::move(config_);
  }

 private:
  std::optional<Path> path(Section& section, const std::string& key) const {
    const std::optional<std::string> text = section.text(key);
    return text ? std::optional((folder_ / *text).lexically_normal()) : std::nullopt;
  }

  [[nodiscard]] HttpSettings listening_address(const Section& section, const std::string& key,
                                               std::string_view text) const {
    const std::optional<HttpSettings> address = split_address(text);
    if (!address) section.refuse(key, "must end in an address and a port, like 127.0.0.1:5560");
    if (!trusted_ && !is_loopback(address->host)) {
      section.refuse(
          key,
          R"(listens beyond this machine, where anyone can connect; if the network is trusted, say "trusted_network": true)");
    }
    return *address;
  }

  ZmqSettings zmq(Section& section, const std::vector<std::string>& sockets) const {
    ZmqSettings settings{.socket = section.choice("socket", sockets), .bind = section.has("bind")};
    const std::optional<std::string> bind = section.text("bind");
    const std::optional<std::string> connect = section.text("connect");
    section.finish();
    if (bind.has_value() == connect.has_value()) section.refuse("", "needs either bind or connect");
    settings.endpoint = bind ? *bind : *connect;
    const std::string key = bind ? "bind" : "connect";
    const std::string address = settings.endpoint.substr(std::min<std::size_t>(6, settings.endpoint.size()));
    if (settings.endpoint.starts_with("ipc://") && !address.empty()) {
      if (!address.starts_with('@'))
        settings.endpoint = "ipc://" + (folder_ / address).lexically_normal().string();
    } else if (!settings.endpoint.starts_with("tcp://") || !split_address(address)) {
      section.refuse(key, "must be like tcp://127.0.0.1:5560 or ipc://PATH");
    } else if (bind) {
      std::ignore = listening_address(section, key, address);
    }
    return settings;
  }

  MqttSettings mqtt(Section& section, std::string_view role) {
    MqttSettings settings{.host = section.required_text("host"),
                          .username = section.text("username"),
                          .password_file = path(section, "password_file")};
    if (std::optional<Section> tls = section.section("tls")) {
      settings.tls = true;
      settings.ca_file = path(*tls, "ca_file");
      settings.cert_file = path(*tls, "cert_file");
      settings.key_file = path(*tls, "key_file");
      tls->finish();
      if (settings.cert_file.has_value() != settings.key_file.has_value())
        tls->refuse("", "needs cert_file and key_file together");
    }
    settings.port = static_cast<int>(section.count("port", 1, 65535).value_or(settings.tls ? 8883 : 1883));
    settings.client_id = section.text("client_id").value_or(default_client_id(role));
    section.finish();
    if (settings.password_file && !settings.username) section.refuse("password_file", "needs a username");
    return settings;
  }

  // The same at each start, so that the broker keeps what arrives while the daemon is down.
  std::string default_client_id(std::string_view role) {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return fmt::format("eigenwatch{}", sha256(fmt::format("{} {} {} {}", host.data(),
                                                          config_.state_dir.string(), role, clients_++))
                                           .substr(0, 12));
  }

  InputSettings input(Section& section) {
    InputSettings settings{.topics = section.texts("topics"), .asset = section.text("asset")};
    if (section.choice("type", {"zmq", "mqtt"}) == "zmq") {
      const ZmqSettings socket = zmq(section, {"pull", "sub"});
      if (socket.socket == "pull" && !settings.topics.empty())
        section.refuse("topics", "goes with a sub socket");
      settings.transport = socket;
    } else {
      settings.transport = mqtt(section, "in");
      if (settings.topics.empty())
        section.refuse("topics", R"(must list what to subscribe to, like ["plant/#"])");
    }
    if (settings.asset && std::ranges::count(config_.assets, *settings.asset, &AssetSettings::name) == 0) {
      section.refuse("asset", "is not one of the assets");
    }
    return settings;
  }

  OutputSettings output(Section& section) {
    if (section.choice("type", {"zmq", "mqtt"}) == "zmq") return {zmq(section, {"pub"})};
    const std::string prefix = section.text("topic").value_or("eigenwatch");
    if (prefix.find_first_of("+#") != std::string::npos) section.refuse("topic", "must have no wildcard");
    return {mqtt(section, "out"), prefix + "/"};
  }

  static LearnSettings learning(Section section) {
    LearnSettings settings{.period = section.duration("period")};
    settings.samples = section.count("samples", kLeastTrainingRows, kMostSamples).value_or(settings.samples);
    if (section.has("resample"))
      settings.resampling = *from_name<Resampling>(section.choice("resample", {"mean", "last"}));
    FitOptions& options = settings.options;
    options.false_alarm_rate = section.number("false_alarm_rate").value_or(options.false_alarm_rate);
    options.settle = section.duration("settle").value_or(Duration::zero());
    options.mode_column = section.text("mode_column");
    options.drivers = section.texts("drivers");
    const std::optional<std::string> running = section.text("running");
    section.finish();
    if (settings.period == Duration::zero()) section.refuse("period", "must be longer than zero");
    try {
      if (running) options.running = parse_running_rule(*running);
      validate(options);
    } catch (const Error& error) {
      section.refuse("", fmt::format("is wrong: {}", error.what()));
    }
    return settings;
  }

  AssetSettings asset(const std::string& name, Section& assets) const {
    if (name.empty() || name.size() > kMaxNameBytes)
      assets.refuse("", fmt::format("needs names of 1 to {} bytes", kMaxNameBytes));
    std::optional<Section> section = assets.section(name);
    if (!section) assets.refuse(name, "must be an object");
    AssetSettings settings{.name = name,
                           .model = path(*section, "model"),
                           .tag_prefix = section->text("tag_prefix"),
                           .max_age = section->duration("max_age"),
                           .silence = section->duration("silence"),
                           .publish_values = section->flag("publish_values").value_or(false)};
    if (std::optional<Section> learn = section->section("learn")) settings.learn = learning(*learn);
    if (std::optional<Section> tags = section->section("tags")) {
      for (const std::string& tag : tags->keys()) settings.tags[tag] = tags->required_text(tag);
    }
    if (std::optional<Section> adapt = section->section("adapt")) {
      settings.adapt.samples = adapt->count("samples", 100, kMostSamples).value_or(settings.adapt.samples);
      settings.adapt.every = adapt->duration("every").value_or(settings.adapt.every);
      settings.adapt.auto_promote = adapt->flag("auto_promote").value_or(false);
      adapt->finish();
    } else if (section->has("adapt")) {
      settings.adapt.samples = 0;
    }
    section->finish();
    if (settings.model.has_value() == settings.learn.has_value())
      section->refuse("", R"(needs either a "model" file or "learn": true)");
    return settings;
  }

  const Path& folder_;
  bool trusted_ = false;
  int clients_ = 0;
  Config config_;
};

}  // namespace

std::string address_of(const Transport& transport) {
  if (const auto* zmq = std::get_if<ZmqSettings>(&transport)) return zmq->endpoint;
  const auto& mqtt = std::get<MqttSettings>(transport);
  return fmt::format("mqtt{}://{}:{}", mqtt.tls ? "s" : "", mqtt.host, mqtt.port);
}

Config parse_config(std::string_view text, const std::string& source, const Path& folder) {
  const Json json = parse_json(text, source);
  try {
    Config config = Parser(folder).parse(Section(json, ""));
    config.hash = sha256(text);
    return config;
  } catch (const Error& error) {
    throw Error("{}: {}", source, error.what());
  }
}

Config load_config(const Path& path) {
  return parse_config(read_file(path), path.string(), std::filesystem::absolute(path).parent_path());
}

}  // namespace eigenwatch
