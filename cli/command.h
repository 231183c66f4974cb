#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/enum_names.h"
#include "core/error.h"
#include "core/time.h"

// Commands describe their options as data, so that only one file compiles the argument parser.
namespace eigenwatch::cli {

// A mistake in the command line rather than in the data. The exit status is 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// The kind of value that an option takes. The argument parser rejects any other before the command runs.
struct Value {
  enum Type { kText, kNumber, kWhole, kDuration, kChoice };

  // "" is for a flag, "X..." for an option that may be repeated, and "a|b" lists a choice's words.
  std::string placeholder;
  Type type = kText;

  Value(const char* text) : placeholder(text) {}
  Value(std::string text, Type kind) : placeholder(std::move(text)), type(kind) {}
};

inline const Value kDurationValue("DURATION", Value::kDuration);
inline const Value kWholeValue("N", Value::kWhole);

struct Option {
  enum Need { kOptional, kRequired };

  std::string name;  // "--out", or a positional one such as "LOG"
  Value value;
  std::string help;
  Need need = kOptional;
};

// The options that were given, each already checked against its Value.
class Arguments {
 public:
  std::map<std::string, std::vector<std::string>> given;
  std::map<std::string, double> numbers;  // the parsed values of the numeric options

  [[nodiscard]] bool flag(const std::string& name) const { return !all(name).empty(); }
  [[nodiscard]] const std::vector<std::string>& all(const std::string& name) const { return given.at(name); }
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] const std::string& required(const std::string& name) const { return all(name).back(); }
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  [[nodiscard]] std::optional<int> whole(const std::string& name) const { return number(name); }
  [[nodiscard]] std::optional<Duration> duration(const std::string& name) const;

  // Splits each value at its commas. A name that contains a comma must be quoted.
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const;

  // Values of the form OLD=NEW. Throws a UsageError for any other.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> pairs(const std::string& name) const;

  template <typename Enum>
  [[nodiscard]] std::optional<Enum> choice(const std::string& name) const {
    const std::optional<std::string> value = text(name);
    return value ? from_name<Enum>(*value) : std::nullopt;
  }
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  std::function<void(const Arguments&)> run;  // throws an Error if it fails
  std::vector<Command> subcommands;
};

Command fit_command();
Command group_command();
Command inspect_command();
Command replay_command();
Command convert_command();
Command revise_command();
Command run_command();
Command send_command();
Command tail_command();
Command status_command();
Command alerts_command();
Command alert_command();
Command asset_command();
Command audit_command();
Command keygen_command();
Command demo_command();
Command generate_command();

std::vector<Command> all_commands();

constexpr const char* kPurpose =
    "Learns how a plant's sensors move together, watches them, and says which one has gone wrong.";

}  // namespace eigenwatch::cli
