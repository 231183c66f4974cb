#include "cli/command.h"
#include "cli/model_report.h"
#include "cli/terminal.h"
#include "store/model_description.h"
#include "store/model_file.h"

namespace eigenwatch::cli {
namespace {

void run_inspect(const Arguments& arguments) {
  const std::string& path = arguments.required("MODEL");
  const PreparedModel model(load_model(path).model);
  print(arguments.flag("--json") ? to_text(model_description(model), 2) : describe_model(model, path));
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          "Describe a model: its sensors, components, limits and training data",
          "eigenwatch inspect pump-1.model.json",
          {{"MODEL", "MODEL", "The model file", Option::kRequired},
           {"--json", "", "Print the description as JSON, with all loadings"}},
          run_inspect};
}

}  // namespace eigenwatch::cli
