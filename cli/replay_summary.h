#pragma once

#include <string>

#include "replay/replay.h"
#include "replay/sensitivity.h"

// Summarizes a replay as text.
namespace eigenwatch::cli {

// Numbers a replay's events, writes them to any `file`, and keeps the first few for people to read.
class ReplayedEvents {
 public:
  ReplayedEvents(OutputFile* file, bool timed, bool names_assets)
      : file_(file), timed_(timed), names_assets_(names_assets) {}

  void operator()(const Event& event);
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  OutputFile* file_;
  bool timed_;
  bool names_assets_;
  std::uint64_t count_ = 0;
  StringMap<std::uint64_t> of_asset_;
  std::vector<std::string> lines_;
};

// A line for each asset.
std::string summarize_site(std::span<const ReplayRequest> requests, std::span<const ReplayResult> results);

std::string summarize_replay(const ReplayResult& result, bool timed);
std::string summarize_sensitivity(const Sensitivity& sensitivity, const Model& model);

}  // namespace eigenwatch::cli
