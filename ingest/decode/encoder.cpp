#include "ingest/decode/encoder.h"

#include <algorithm>
#include <limits>

#include "core/text.h"
#include "io/json.h"

namespace eigenwatch {

MessageEncoder::MessageEncoder(std::string_view asset, const std::vector<std::string>& sensors)
    : opening_(asset.empty() ? R"({"time":")" : R"({"asset":)" + to_text(asset) + R"(,"time":")") {
  for (const std::string& sensor : sensors) keys_.push_back(to_text(sensor) + ':');
}

void MessageEncoder::encode(const Readings& readings, std::string& out) const {
  constexpr double kLargest = std::numeric_limits<double>::max();  // JSON has no infinity
  out += opening_;
  append_time(readings.time, out);
  out += R"(","values":{)";
  for (std::size_t i = 0; i < readings.values.size(); ++i) {
    const double value = readings.values[i];
    if (is_absent(value)) continue;
    out += keys_[readings.first + i];
    if (is_missing(value)) {
      out += "null";
    } else {
      append_number(std::clamp(value, -kLargest, kLargest), out);
    }
    out += ',';
  }
  if (out.back() == ',') out.pop_back();
  out += "}}";
}

}  // namespace eigenwatch
