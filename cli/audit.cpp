#include "cli/command.h"
#include "cli/terminal.h"
#include "core/text.h"
#include "io/settings/secret.h"
#include "io/timestamp.h"
#include "store/audit_reader.h"
#include "store/audit_verifier.h"

namespace eigenwatch::cli {
namespace {

void verify(const Arguments& arguments) {
  AuditKeys keys{.from = static_cast<std::uint64_t>(arguments.whole("--signed-from").value_or(1))};
  for (const std::string& file : arguments.all("--key")) keys.keys.push_back(read_secret(file));
  if (keys.keys.empty() && arguments.flag("--signed-from"))
    throw UsageError("--signed-from can only be used with --key");
  const auto [first, last, has_signatures] = verify_audit(arguments.required("DIR"), keys);
  print(fmt::format("The audit log is intact: {}, ending in hash {}.",
                    count_of(last.seq + 1 - first, "record"), last.hash));
  if (first > 1)
    print(fmt::format("Records before record {} were deleted under the retention setting.", first));
  if (!keys.keys.empty())
    print(
        fmt::format("From record {} on, the audit log is signed with the key.", std::max(first, keys.from)));
  if (keys.keys.empty() && has_signatures)
    print("The signatures were not checked. Give --key to check them.");
}

std::optional<Time> time_option(const Arguments& arguments, const std::string& name) {
  if (!arguments.flag(name)) return std::nullopt;
  const std::optional<Time> time = parse_time(arguments.required(name));
  if (!time)
    throw UsageError("{} takes a time like 2026-03-01T08:00Z, not \"{}\"", name, arguments.required(name));
  return time;
}

class Filter {
 public:
  explicit Filter(const Arguments& arguments)
      : from_(time_option(arguments, "--from")), to_(time_option(arguments, "--to")) {
    for (const auto& [option, key] : {std::pair{"--asset", "asset"}, {"--alert", "id"}, {"--type", "type"}}) {
      if (arguments.flag(option)) members_.emplace_back(key, arguments.required(option));
    }
  }

  [[nodiscard]] bool passes(std::string_view line) const {
    if (members_.empty() && !from_ && !to_) return true;
    // Most lines can be ruled out without parsing them.
    for (const auto& [key, value] : members_) {
      if (line.find(to_text(value)) == std::string_view::npos) return false;
    }
    Json record = try_parse_json(line);
    if (!record.is_object()) return false;
    for (const auto& [key, value] : members_) {
      if (record[key] != value) return false;
    }
    const Json stamp = record.contains("time") ? record["time"] : record["logged"];
    const std::optional<Time> time = stamp.is_string() ? parse_time(stamp.get<std::string>()) : std::nullopt;
    return time >= from_ && (!to_ || time < to_);
  }

 private:
  std::optional<Time> from_;
  std::optional<Time> to_;
  std::vector<std::pair<std::string, Json>> members_;
};

void show(const Arguments& arguments) {
  const Filter filter(arguments);
  read_audit(arguments.required("DIR"), [&](const Path&, std::uint64_t, std::string_view line) {
    if (filter.passes(line)) print(line);
  });
}

}  // namespace

Command audit_command() {
  const Option folder{"DIR", "DIR", "The audit log's folder, or the state folder that contains it",
                      Option::kRequired};
  return {.name = "audit",
          .summary = "Check or read a daemon's audit log",
          .example = "eigenwatch audit verify /var/lib/eigenwatch/audit",
          .subcommands = {
              {"verify",
               "Check that no record was edited, removed or reordered",
               "eigenwatch audit verify /var/lib/eigenwatch/audit --key audit.key",
               {folder,
                {"--key", "FILE...",
                 "Also check that every record is signed with this key. Repeat the option for older keys"},
                {"--signed-from", kWholeValue,
                 "The number of the first record that must be signed, if the key was set up later"}},
               verify},
              {"show",
               "Print the audit log's records as JSON Lines",
               "eigenwatch audit show /var/lib/eigenwatch/audit --asset pump-1 --from 2026-03-01",
               {folder,
                {"--asset", "NAME", "Print only the records of this asset"},
                {"--alert", "ID", "Print only the records of this alert"},
                {"--type", "TYPE", "Print only the records of this type, such as alert, action or model"},
                {"--from", "TIME",
                 "Print only records from this time on (UTC unless it has an offset). Events are selected by "
                 "their own time, other records by when they were logged"},
                {"--to", "TIME", "Print only records before this time"}},
               show}}};
}

}  // namespace eigenwatch::cli
