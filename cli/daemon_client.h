#pragma once

#include "cli/command.h"
#include "io/json.h"
#include "store/action.h"

// What the commands share that talk to a running daemon.
namespace eigenwatch::cli {

Option config_option();

// A GET of the daemon that --config leads to.
Json ask_daemon(const Arguments& arguments, const std::string& path,
                const std::map<std::string, std::string>& query = {});

// `own` are the action's positionals and options, each of which is a key of the request.
Command action_command(ActionType type, std::string summary, const std::string& example,
                       std::vector<Option> own);

// An alert record as a person reads it.
std::string alert_line(const Json& alert);

}  // namespace eigenwatch::cli
