#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

// The man page and the shells' completions, made from the commands' own descriptions.
namespace eigenwatch::cli {

std::string man_page(const std::vector<Command>& commands);
std::string bash_completion(const std::vector<Command>& commands);
std::string fish_completion(const std::vector<Command>& commands);

}  // namespace eigenwatch::cli
