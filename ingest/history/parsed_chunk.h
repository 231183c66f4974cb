#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ingest/batch.h"
#include "ingest/history/options.h"
#include "io/user_text.h"

namespace eigenwatch {

// A line that could not be used.
struct ParseIssue {
  enum Kind {
    kRemark,  // it holds no readings: a note or a rule line
    kShort,   // used, with its last readings missing
    kBad,     // it holds readings, which are lost unless it is only a footer
    kFatal,   // the lines after it cannot be trusted
  };

  Kind kind = kBad;
  std::uint64_t line = 0;  // counted from the start of its chunk, until the chunk's place is known
  std::size_t entries_before = 0;
  std::string cause;
};

enum class Content : std::uint8_t { kNothing, kWords, kReadings };

// The result of parsing one chunk of a history file.
struct ParsedChunk {
  Batch batch;                    // an entry's source is 1 if its time is a local one, and 0 if it is UTC
  std::vector<std::string> tags;  // if lines name their tags: the tag of each of the entries' columns
  std::uint64_t lines = 0;
  std::vector<ParseIssue> issues;
  std::map<std::string, std::uint64_t> missing;  // the reasons for missing readings, with their counts
  std::vector<Content> content;                  // of each sensor column that starts without numbers
  std::vector<std::string> assets;               // those that the lines name

  std::size_t tag_number(std::string_view tag) {
    // Tags mostly repeat, or come round in the same order.
    for (const std::size_t guess : {last_tag_, last_tag_ + 1}) {
      if (guess < tags.size() && tags[guess] == tag) return last_tag_ = guess;
    }
    const auto found = numbers_.find(tag);
    if (found != numbers_.end()) return last_tag_ = found->second;
    tags.emplace_back(tag);
    return last_tag_ = numbers_[tags.back()] = tags.size() - 1;
  }

  std::size_t tag_number(std::string_view asset, std::string_view tag) {
    return tag_number(asset.empty() ? tag : (marked_.assign(asset) += kAssetMark).append(tag));
  }

  // Notes the asset that a line names, and returns whether the line counts.
  bool is_wanted(std::string_view named, const std::optional<std::string>& chosen) {
    constexpr std::size_t kMostListed = 16;
    if (named.empty()) return true;
    if ((assets.size() < kMostListed || named == chosen) && std::ranges::count(assets, named) == 0)
      assets.emplace_back(named);
    return !chosen || named == chosen;
  }

  void issue(ParseIssue::Kind kind, std::string cause) {
    issues.push_back({kind, lines, batch.entries.size(), std::move(cause)});
  }

  void count_missing(std::string_view reason) {
    constexpr std::size_t kMostReasons = 16;
    ++missing[missing.size() < kMostReasons || missing.contains(std::string(reason)) ? std::string(reason)
                                                                                     : "other text"];
  }

 private:
  StringMap<std::size_t> numbers_;
  std::size_t last_tag_ = 0;
  std::string marked_;
};

// A first pass needs only times and tags.
enum class Depth { kTimes, kValues };

}  // namespace eigenwatch
