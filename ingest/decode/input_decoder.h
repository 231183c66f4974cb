#pragma once

#include "ingest/decode/json_decoder.h"
#include "ingest/decode/line_protocol_decoder.h"
#include "ingest/decode/sparkplug_decoder.h"

namespace eigenwatch {

// Decodes one input's messages: chooses each one's format, and applies the mapping's topic pattern.
class InputDecoder final : public MessageDecoder {
 public:
  InputDecoder(Mapping mapping, const Clock& clock)
      : mapping_(std::move(mapping)),
        json_(mapping_),
        sparkplug_(mapping_, clock),
        line_protocol_(mapping_.codes.value_or(QualityCodes())) {}

  Message& decode(std::string_view payload, std::string_view topic) override;

  [[nodiscard]] const Mapping& mapping() const { return mapping_; }

 private:
  MessageDecoder& decoder_for(std::string_view payload, std::string_view topic);

  Mapping mapping_;
  JsonDecoder json_;
  SparkplugDecoder sparkplug_;
  LineProtocolDecoder line_protocol_;
};

}  // namespace eigenwatch
