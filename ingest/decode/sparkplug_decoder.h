#pragma once

#include <memory>

#include "ingest/decode/decoder.h"
#include "ingest/decode/mapping.h"
#include "io/clock.h"

namespace eigenwatch {

constexpr std::string_view kSparkplugNamespace = "spBv1.0/";

// Reads Sparkplug B. It remembers each edge node's births, for their aliases and for the tags that a death
// takes away, and asks a node to repeat them when it has missed something.
class SparkplugDecoder final : public MessageDecoder {
 public:
  SparkplugDecoder(const Mapping& mapping, const Clock& clock);
  SparkplugDecoder(const SparkplugDecoder&) = delete;
  SparkplugDecoder& operator=(const SparkplugDecoder&) = delete;
  ~SparkplugDecoder() override;

  Message& decode(std::string_view payload, std::string_view topic) override;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace eigenwatch
