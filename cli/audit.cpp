#include "cli/command.h"
#include "cli/terminal.h"
#include "core/text.h"
#include "store/audit_reader.h"

namespace eigenwatch::cli {
namespace {

void verify(const Arguments& arguments) {
  const Link last = verify_audit(arguments.required("DIR"));
  print(fmt::format("The audit log is intact: {}, ending in hash {}.", count_of(last.seq, "record"),
                    last.hash));
}

void show(const Arguments& arguments) {
  const std::optional<std::string> asset = arguments.text("--asset");
  const std::optional<std::string> alert = arguments.text("--alert");
  read_audit(arguments.required("DIR"), [&](const Path&, std::uint64_t, std::string_view line) {
    if (asset || alert) {
      const Json record = try_parse_json(line);
      const auto has = [&](const char* key, const auto& wanted) {
        return !wanted || (record.contains(key) && record[key] == *wanted);
      };
      if (!has("asset", asset) || !has("id", alert)) return;
    }
    print(line);
  });
}

}  // namespace

Command audit_command() {
  const Option folder{"DIR", "DIR", "The audit folder, or the state folder that holds it", Option::kRequired};
  return {.name = "audit",
          .summary = "Check or read a daemon's audit log",
          .example = "eigenwatch audit verify /var/lib/eigenwatch/audit",
          .subcommands = {
              {"verify",
               "Check that no record was edited, removed or reordered",
               "eigenwatch audit verify /var/lib/eigenwatch/audit",
               {folder},
               verify},
              {"show",
               "Print the records as JSON Lines",
               "eigenwatch audit show /var/lib/eigenwatch/audit --asset pump-1",
               {folder, {"--asset", "NAME", "Only this asset's"}, {"--alert", "ID", "Only this alert's"}},
               show}}};
}

}  // namespace eigenwatch::cli
