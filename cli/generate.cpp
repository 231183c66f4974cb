#include "cli/man_page.h"
#include "io/file.h"

namespace eigenwatch::cli {
namespace {

Command generator(const std::string& name, std::string summary, std::string_view example_tail,
                  std::string (*generate)(const std::vector<Command>&)) {
  return {name,
          std::move(summary),
          fmt::format("eigenwatch generate {} {}", name, example_tail),
          {},
          [generate](const Arguments&) { File::standard_output().write(generate(all_commands())); }};
}

}  // namespace

Command generate_command() {
  return {.name = "generate",
          .summary = "Print the man page, or tab completions for a shell",
          .example = "eigenwatch generate man | man -l -",
          .subcommands = {
              generator("man", "Print the man page", "| man -l -", man_page),
              generator("bash", "Print tab completions for bash", ">> ~/.bash_completion", bash_completion),
              generator("fish", "Print tab completions for fish", "| source", fish_completion)}};
}

}  // namespace eigenwatch::cli
