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
          .summary = "Print the man page, or a shell's completions",
          .example = "eigenwatch generate man | man -l -",
          .subcommands = {generator("man", "The man page", "| man -l -", man_page),
                          generator("bash", "Completions for bash", ">> ~/.bash_completion", bash_completion),
                          generator("fish", "Completions for fish", "| source", fish_completion)}};
}

}  // namespace eigenwatch::cli
