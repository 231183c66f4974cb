#include <malloc.h>

#include <CLI/CLI.hpp>
#include <list>

#include "cli/command.h"
#include "cli/terminal.h"
#include "core/version.h"
#include "ingest/history/csv.h"
#include "io/timestamp.h"
#include "io/user_text.h"

namespace eigenwatch::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

struct Registered {
  const Command* command;
  CLI::App* app;
};

// Each validator returns what is wrong with a value, or nothing.
CLI::Validator validator_of(const Value& value) {
  const auto unless = [](bool (*is_right)(const std::string&), const std::string& expected) {
    return CLI::Validator(
        [=](const std::string& text) {
          return is_right(text) ? "" : fmt::format("takes {}, not {}", expected, excerpt(text));
        },
        "");
  };
  switch (value.type) {
    case Value::kNumber:
      return unless([](const std::string& text) { return CLI::Number(text).empty(); }, "a number");
    case Value::kWhole:
      return unless(
          [](const std::string& text) {
            return !text.empty() && text.size() < 10 && std::ranges::all_of(text, is_digit);
          },
          "a whole number");
    case Value::kDuration:
      return unless([](const std::string& text) { return parse_duration(text).has_value(); },
                    "a duration such as 30s, 5m or 2h");
    case Value::kChoice:
      return CLI::IsMember(split_fields(value.placeholder, '|'));
    case Value::kText:
      break;
  }
  return {};
}

void add(const Command& command, CLI::App& parent, std::list<Registered>& registered) {
  CLI::App* app = parent.add_subcommand(command.name, command.summary);
  if (!command.example.empty()) app->footer("Example:\n  " + command.example);
  for (const Option& option : command.options) {
    if (option.value.placeholder.empty()) {
      app->add_flag(option.name)->description(option.help);
      continue;
    }
    CLI::Option* added =
        app->add_option(option.name)->description(option.help)->type_name(option.value.placeholder);
    added->check(validator_of(option.value).description(""));
    added->required(option.need == Option::kRequired);
    if (option.value.placeholder.ends_with("..."))
      added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (option.value.placeholder.ends_with("...") && added->get_positional())
      added->expected(0, -1)->allow_extra_args();
    if (added->get_positional()) added->type_name("");
  }
  for (const Command& subcommand : command.subcommands) add(subcommand, *app, registered);
  if (command.run) {
    registered.push_back({&command, app});
  } else {
    app->require_subcommand(1);
  }
}

int run(int argc, char** argv) {
  const std::vector<Command> commands = all_commands();
  CLI::App app(kPurpose, "eigenwatch");
  app.set_version_flag("--version", fmt::format("eigenwatch {}", kVersion));
  app.require_subcommand(0, 1);
  app.footer("Start with: eigenwatch demo\nEach command has its own --help, with an example.");
  app.get_formatter()->column_width(34);
  std::list<Registered> registered;
  for (const Command& command : commands) add(command, app, registered);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  for (const auto& [command, parsed] : registered) {
    if (!parsed->parsed()) continue;
    Arguments arguments;
    for (const Option& option : command->options) {
      const CLI::Option& given = *parsed->get_option(option.name);
      arguments.given[option.name] = given.results();
      if (!given.empty() && (option.value.type == Value::kNumber || option.value.type == Value::kWhole))
        arguments.numbers[option.name] = given.as<double>();
    }
    command->run(arguments);
    return 0;
  }
  say(app.help());
  return kWrongUsage;
}

}  // namespace
}  // namespace eigenwatch::cli

int main(int argc, char** argv) {
  namespace cli = eigenwatch::cli;
  // By default, glibc keeps large blocks that one thread has freed from other threads and from the system.
  mallopt(M_MMAP_THRESHOLD, 5 << 20);   // NOLINT(concurrency-mt-unsafe): no thread has begun
  mallopt(M_TRIM_THRESHOLD, 12 << 20);  // NOLINT(concurrency-mt-unsafe)
  try {
    return cli::run(argc, argv);
  } catch (const std::exception& error) {
    cli::say(std::string("eigenwatch: ") + error.what());
    return dynamic_cast<const cli::UsageError*>(&error) != nullptr ? cli::kWrongUsage : cli::kFailed;
  }
}
