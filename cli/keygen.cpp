#include <fcntl.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "io/digest.h"
#include "transport/zmq/curve_keys.h"

namespace eigenwatch::cli {
namespace {

// Never overwrites a key: what the old one signed could no longer be verified, and its peers would be locked
// out.
void write_new(const std::vector<std::tuple<std::string, std::string, unsigned>>& files) {
  for (const auto& [name, key, permissions] : files) {
    if (std::filesystem::exists(name))
      throw Error("{} already exists, and a key is never written over; choose another name", name);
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
  print(fmt::format(
      "Wrote the secret key {0}.key, and the public key {0}.pub. Give the public key to the other end.",
      name));
}

void make_secret(const Arguments& arguments) {
  write_new({{arguments.required("FILE"), random_secret(), kPrivateFile}});
  print(fmt::format("Wrote {}, which only you can read.", arguments.required("FILE")));
}

}  // namespace

Command keygen_command() {
  return {.name = "keygen",
          .summary = "Generate the keys and secrets that protect a daemon",
          .example = "eigenwatch keygen curve gateway",
          .subcommands = {
              {"curve",
               "Generate a ZeroMQ CURVE key pair, for a daemon or one of its clients",
               "eigenwatch keygen curve gateway",
               {{"NAME", "FILE", "The name of the two key files, without .key or .pub", Option::kRequired}},
               make_curve_keys},
              {"secret",
               "Generate a random secret, to use as the HTTP token or the audit key",
               "eigenwatch keygen secret audit.key",
               {{"FILE", "FILE", "The file to write the secret to", Option::kRequired}},
               make_secret}}};
}

}  // namespace eigenwatch::cli
