#include "cli/curve_arguments.h"

#include "io/settings/secret.h"

namespace eigenwatch::cli {

std::vector<Option> with_curve_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"--key", "FILE", "This command's secret CURVE key, for a daemon that requires keys"},
                  {"--daemon-key", "FILE", "The daemon's public CURVE key"}});
  return options;
}

std::optional<CurveSettings> curve_of(const Arguments& arguments) {
  if (arguments.flag("--key") != arguments.flag("--daemon-key"))
    throw UsageError("--key and --daemon-key must be given together");
  if (!arguments.flag("--key")) return std::nullopt;
  CurveSettings curve{read_curve_key(arguments.required("--key"))};
  const std::string daemon_key = read_curve_key(arguments.required("--daemon-key"));
  // The end that listens keeps the list of allowed keys.
  if (arguments.flag("--bind")) {
    curve.allowed = {daemon_key};
  } else {
    curve.server_key = daemon_key;
  }
  return curve;
}

}  // namespace eigenwatch::cli
