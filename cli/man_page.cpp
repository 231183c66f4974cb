#include "cli/man_page.h"

#include <fmt/format.h>

#include <span>

#include "core/version.h"

namespace eigenwatch::cli {
namespace {

using Words = std::vector<std::string>;

// Calls `each` with every command and the words that lead to it.
template <typename Each>
void for_each_command(const std::vector<Command>& commands, const Each& each, const Words& before = {}) {
  for (const Command& command : commands) {
    Words words = before;
    words.push_back(command.name);
    each(command, words);
    for_each_command(command.subcommands, each, words);
  }
}

bool is_named(const Option& option) { return option.name.starts_with("--"); }

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) result.append(special.find(c) != std::string_view::npos ? "\\" : "").push_back(c);
  return result;
}

std::string roff(std::string_view text) { return "\\&" + escaped(text, "\\-"); }

std::string names_of(const std::vector<Command>& commands) {
  std::string names;
  for (const Command& command : commands) names += command.name + ' ';
  return names;
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  std::string page = fmt::format(R"(.TH EIGENWATCH 1 "" "eigenwatch {}"
.SH NAME
eigenwatch \- watch a plant's sensors, and name the one that fails
.SH SYNOPSIS
.B eigenwatch
.I command
.RI [ options ]
.SH DESCRIPTION
{}
Results go to standard output and diagnostics to standard error. A file called \- is standard input or output.
.SH COMMANDS
)",
                                 kVersion, kPurpose);
  for_each_command(commands, [&](const Command& command, const Words& words) {
    if (!command.run) return;
    page += fmt::format(".SS {}\n{}.\n", fmt::join(words, " "), roff(command.summary));
    for (const Option& option : command.options) {
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}{}\n", roff(option.name),
                          roff(is_named(option) ? option.value.placeholder : ""), roff(option.help),
                          is_named(option) && option.need == Option::kRequired ? " (required)" : "");
    }
    page += fmt::format(".PP\n.EX\n{}\n.EE\n", roff("$ " + command.example));
  });
  return page + R"(.SH EXIT STATUS
0 on success, whether or not there were alerts; 1 on failure; 2 for a mistake in the command line.
.SH SIGNALS
The daemon stops on SIGTERM or SIGINT, and reloads its config and models on SIGHUP.
.SH FILES
.TP
.I /etc/eigenwatch/eigenwatch.json
The service's config file.
.TP
.I /var/lib/eigenwatch
The service's audit log, checkpoints and models.
.TP
.I /usr/share/doc/eigenwatch
The full manual.
)";
}

std::string bash_completion(const std::vector<Command>& commands) {
  std::string cases;
  for_each_command(commands, [&](const Command& command, const Words& words) {
    std::string options;
    for (const Option& option : command.options) options += is_named(option) ? option.name + ' ' : "";
    cases += command.run
                 ? fmt::format("    \"{} \"*) options=\"{}--help\" ;;\n", fmt::join(words, " "), options)
                 : fmt::format("    \"{} \") commands=\"{}\" ;;\n", fmt::join(words, " "),
                               names_of(command.subcommands));
  });
  return fmt::format(R"sh(# Where this offers nothing, bash offers file names.
_eigenwatch() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} commands="" options="--help"
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
    " ") commands="{}" options="--help --version" ;;
{}  esac
  [[ $word == -* ]] && commands=$options
  mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$word")
}}
complete -o default -F _eigenwatch eigenwatch
)sh",
                     names_of(commands), cases);
}

std::string fish_completion(const std::vector<Command>& commands) {
  std::string script;
  const auto seen = [](std::span<const std::string> words) {
    return fmt::format("__fish_seen_subcommand_from {}",
                       fmt::join(words, "; and __fish_seen_subcommand_from "));
  };
  for_each_command(commands, [&](const Command& command, const Words& words) {
    const auto parent = std::ranges::find(commands, words.front(), &Command::name);
    const std::string place =
        words.size() == 1 ? "__fish_use_subcommand"
                          : fmt::format("{}; and not __fish_seen_subcommand_from {}",
                                        seen(std::span(words).first(1)), names_of(parent->subcommands));
    script += fmt::format("complete -c eigenwatch -f -n '{}' -a {} -d '{}'\n", place, command.name,
                          escaped(command.summary, "\\'"));
    for (const Option& option : command.options) {
      if (!is_named(option)) continue;
      script +=
          fmt::format("complete -c eigenwatch -n '{}' -l {}{} -d '{}'\n", seen(words), option.name.substr(2),
                      option.value.placeholder.empty() ? "" : " -r", escaped(option.help, "\\'"));
    }
  });
  return script;
}

}  // namespace eigenwatch::cli
