#pragma once

#include "ingest/decode/decoder.h"
#include "ingest/quality.h"

namespace eigenwatch {

// Reads InfluxDB's line protocol, which Telegraf sends by default. The measurement names the asset.
class LineProtocolDecoder final : public MessageDecoder {
 public:
  explicit LineProtocolDecoder(QualityCodes codes) : codes_(std::move(codes)) {}

  Message& decode(std::string_view payload, std::string_view topic) override;

 private:
  void read_line(std::string_view line);
  std::string_view unescaped(std::string_view name);

  QualityCodes codes_;
  Message message_;
};

}  // namespace eigenwatch
