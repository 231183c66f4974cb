#include "config/config.h"

#include <algorithm>

#include "config/mapping_settings.h"
#include "config/running_rule.h"
#include "core/error.h"
#include "core/size_limits.h"
#include "io/digest.h"
#include "io/settings/secret.h"
#include "transport/registry.h"

namespace eigenwatch {
namespace {

constexpr std::uint64_t kMostSamples = 100'000'000;

LearnSettings learning(ConfigSection section) {
  LearnSettings settings{.period = section.duration("period")};
  settings.samples = section.count("samples", kLeastTrainingRows, kMostSamples).value_or(settings.samples);
  if (section.has("resample")) settings.resampling = section.choice<Resampling>("resample");
  FitOptions& options = settings.options;
  options.false_alarm_rate = section.number("false_alarm_rate").value_or(options.false_alarm_rate);
  options.settle = section.duration("settle").value_or(Duration::zero());
  options.mode_column = section.text("mode_column");
  options.drivers = section.texts("drivers");
  const std::optional<std::string> running = section.text("running");
  section.finish();
  settings.terms = fmt::format("{} {} {} {}", settings.period.value_or(Duration()).count(),
                               name_of(settings.resampling), options.settle.count(), running.value_or(""));
  if (settings.period == Duration::zero()) section.refuse("period", "must be longer than zero");
  try {
    if (running) options.running = parse_running_rule(*running);
    validate(options);
  } catch (const Error& error) {
    section.refuse("", fmt::format("is wrong: {}", error.what()));
  }
  return settings;
}

AssetSettings parse_asset(const std::string& name, ConfigSection& assets, const PathResolver& paths) {
  if (name.empty() || name.size() > kMaxNameBytes)
    assets.refuse("", fmt::format("needs names of 1 to {} bytes", kMaxNameBytes));
  std::optional<ConfigSection> section = assets.section(name);
  if (!section) assets.refuse(name, "must be an object");
  AssetSettings settings{.name = name,
                         .model = paths.path(*section, "model"),
                         .tag_prefix = section->text("tag_prefix"),
                         .feed = section->text("feed").value_or(name),
                         .max_age = section->duration("max_age"),
                         .silence = section->duration("silence"),
                         .publish_values = section->flag("publish_values").value_or(false)};
  if (std::optional<ConfigSection> learn = section->section("learn")) settings.learn = learning(*learn);
  if (std::optional<ConfigSection> tags = section->section("tags")) {
    for (const std::string& tag : tags->keys()) settings.tags[tag] = tags->required_text(tag);
  }
  if (std::optional<ConfigSection> adapt = section->section("adapt")) {
    settings.adapt.samples = adapt->count("samples", 100, kMostSamples).value_or(settings.adapt.samples);
    settings.adapt.every = adapt->duration("every").value_or(settings.adapt.every);
    settings.adapt.auto_promote = adapt->flag("auto_promote").value_or(false);
    adapt->finish();
  } else if (section->has("adapt")) {
    settings.adapt.samples = 0;
  }
  section->finish();
  if (settings.feed.empty()) section->refuse("feed", "must not be empty");
  if (settings.model.has_value() == settings.learn.has_value())
    section->refuse("", R"(needs either a "model" file or "learn": true)");
  return settings;
}

std::uint64_t file_bytes(ConfigSection& section, std::uint64_t usual) {
  return section.count("file_mb", 1, 1 << 20).value_or(usual >> 20) << 20;
}

RecordSettings parse_record(ConfigSection section) {
  RecordSettings settings;
  settings.file_bytes = file_bytes(section, settings.file_bytes);
  settings.files = section.count("files", 1, 100'000).value_or(settings.files);
  section.finish();
  return settings;
}

AuditSettings parse_audit(ConfigSection section, const PathResolver& paths) {
  AuditSettings settings{
      paths.secret(section, "key_file", [](const Path& path) { return read_secret(path); })};
  if (const auto days = section.count("keep_days", 1, 36'500)) settings.keep = std::chrono::days(*days);
  settings.file_bytes = file_bytes(section, settings.file_bytes);
  section.finish();
  return settings;
}

HttpSettings parse_http(ConfigSection& section, const ConnectionParser& parser) {
  const std::optional<HostAndPort> address = split_address(section.required_text("listen"));
  if (!address) section.refuse("listen", "must be an address and a port, like 127.0.0.1:9560");
  HttpSettings settings{address->host, address->port, parser.token(section, "token_file"),
                        section.texts("names")};
  settings.names.insert(settings.names.end(), {"localhost", host_name(), settings.host});
  section.finish();
  if (!settings.token) parser.require_local(section, "listen", settings.host, R"(a "token_file")");
  return settings;
}

void check_cluster(const ConfigSection& root, Config& config) {
  const auto is_nats = [](const InputSettings& input) {
    return input.transport.as<NatsSettings>() != nullptr;
  };
  if (std::ranges::none_of(config.inputs, is_nats)) return;
  if (config.inputs.size() > 1)
    root.refuse("inputs", "can have nothing beside a nats input, as any daemon of a fleet may own any asset");
  if (config.record) root.refuse("record", "does not go with a nats input, whose stream keeps the readings");
  for (const OutputSettings& output : config.outputs) {
    const auto* nats = output.transport.as<NatsSettings>();
    if (nats != nullptr && nats->name == config.cluster()->name)
      root.refuse("outputs", "needs no nats output of the input's name: a fleet's events go there anyway");
  }
  // A feed's whole state is sent each time, and the readings since can simply be read again.
  if (!root.has("checkpoint_every")) config.checkpoint_every = std::chrono::minutes(1);
  if (config.checkpoint_every > config.cluster()->keep / 2)
    root.refuse("checkpoint_every", "must be at most half of the input's keep");
}

Config parse_root(ConfigSection root, const PathResolver& paths) {
  Config config{.state_dir = paths.path(root, "state_dir").value_or("")};
  ConnectionParser connections(paths, config.state_dir, root.flag("trusted_network").value_or(false));
  std::optional<ConfigSection> assets = root.section("assets");
  std::vector<ConfigSection> inputs = root.sections("inputs");
  std::vector<ConfigSection> outputs = root.sections("outputs");
  std::optional<ConfigSection> http = root.section("http");
  const std::optional<ConfigSection> record = root.section("record");
  const std::optional<ConfigSection> audit = root.section("audit");
  config.checkpoint_every = root.duration("checkpoint_every").value_or(config.checkpoint_every);
  root.finish();  // first, for a misspelt key is the likeliest cause of a missing one

  if (config.state_dir.empty()) root.refuse("state_dir", "is missing");
  if (config.checkpoint_every == Duration::zero())
    root.refuse("checkpoint_every", "must be longer than zero");
  if (!assets || assets->keys().empty()) root.refuse("assets", "must have at least one asset");
  if (assets->keys().size() > kMaxAssets)
    root.refuse("assets", fmt::format("may have at most {}", kMaxAssets));
  if (inputs.empty()) root.refuse("inputs", "must have at least one input");
  for (const std::string& name : assets->keys()) config.assets.push_back(parse_asset(name, *assets, paths));
  for (ConfigSection& section : inputs) {
    Mapping mapping = parse_mapping(section);
    InputSettings& input = config.inputs.emplace_back(parse_input(section, connections));
    input.mapping = std::move(mapping);
    if (input.transport.as<NatsSettings>() != nullptr &&
        (input.mapping.format == MessageFormat::kSparkplug || !input.mapping.topic.empty()))
      section.refuse("",
                     "cannot use Sparkplug or a topic pattern, because a fleet's messages have no topics");
    if (input.asset && !assets->has(*input.asset)) section.refuse("asset", "is not one of the assets");
  }
  for (ConfigSection& section : outputs) config.outputs.push_back(parse_output(section, connections));
  for (const OutputSettings& output : config.outputs) {
    if (output.topic_prefix.empty()) continue;
    for (InputSettings& input : config.inputs) {
      for (const char* kind : {"alerts/", "values/"}) input.own_topics.push_back(output.topic_prefix + kind);
    }
  }
  if (http) config.http = parse_http(*http, connections);
  if (record) config.record = parse_record(*record);
  if (audit) config.audit = parse_audit(*audit, paths);
  check_cluster(root, config);
  return config;
}

}  // namespace

Config parse_config(std::string_view text, const std::string& source, const Path& folder, Secrets secrets) {
  const Json json = parse_json(text, source);
  try {
    Config config = parse_root(ConfigSection(json, ""), {folder, secrets});
    config.file = source;
    config.hash = sha256(text);
    return config;
  } catch (const Error& error) {
    throw Error("{}: {}", source, error.what());
  }
}

Config load_config(const Path& path, Secrets secrets) {
  return parse_config(read_file(path), path.string(), std::filesystem::absolute(path).parent_path(), secrets);
}

Path load_state_dir(const Path& path) {
  const Json json = parse_json(read_file(path), path.string());
  if (!json.is_object() || !json.value("state_dir", Json()).is_string())
    throw Error("{} has no state_dir", path.string());
  return PathResolver{std::filesystem::absolute(path).parent_path()}.locate(json["state_dir"]);
}

}  // namespace eigenwatch
