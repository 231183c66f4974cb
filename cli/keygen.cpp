#include <fcntl.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "io/digest.h"
#include "transport/zmq/curve_keys.h"

namespace eigenwatch::cli {
namespace {

// Whatever the old key signed or admitted would be lost with it.
void write_new(const std::vector<std::tuple<std::string, std::string, unsigned>>& files) {
  for (const auto& [name, key, permissions] : files) {
    if (std::filesystem::exists(name)) throw Error("{} exists, and a key is never written over", name);
  }
  for (const auto& [name, key, permissions] : files) {
    File file = File::open(name, O_WRONLY | O_CREAT | O_EXCL, permissions);
    file.write(key + '\n');
    file.sync();
  }
}

void make_curve_keys(const Arguments& arguments) {
  const std::string& name = arguments.required("NAME");
  const std::string secret = new_secret_key();
  write_new({{name + ".key", secret, kPrivateFile}, {name + ".pub", public_key_of(secret), 0644}});
  print(fmt::format("Wrote {0}.key, which is secret, and {0}.pub, which the other end needs.", name));
}

void make_secret(const Arguments& arguments) {
  write_new({{arguments.required("FILE"), random_secret(), kPrivateFile}});
  print(fmt::format("Wrote {}, which only you can read.", arguments.required("FILE")));
}

}  // namespace

Command keygen_command() {
  return {.name = "keygen",
          .summary = "Make the keys that protect a daemon",
          .example = "eigenwatch keygen curve gateway",
          .subcommands = {{"curve",
                           "A ZeroMQ key pair, for a daemon or one of its peers",
                           "eigenwatch keygen curve gateway",
                           {{"NAME", "FILE", "The two files' name, before .key and .pub", Option::kRequired}},
                           make_curve_keys},
                          {"secret",
                           "A random secret, for the HTTP token or the audit key",
                           "eigenwatch keygen secret audit.key",
                           {{"FILE", "FILE", "Where to write it", Option::kRequired}},
                           make_secret}}};
}

}  // namespace eigenwatch::cli
