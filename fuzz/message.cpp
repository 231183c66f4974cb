// Any messages must be routed and aligned without a crash. Each line is one, with an optional topic before a
// tab.
#include <cstdint>

#include "ingest/decode/encoder.h"
#include "ingest/decode/input_decoder.h"
#include "ingest/history/csv.h"
#include "ingest/route/router.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace eigenwatch;
  using namespace std::chrono_literals;
  const SystemClock clock;
  InputDecoder decoder({}, clock);
  const std::vector<std::string> sensors{"TI-101", "PI-102", "a"};
  Router router({{"pump-1", {{"x.y", "a"}}, "Line1."}, {"new"}});
  RoutedReadings routed;
  router.expect(0, sensors, false, routed);
  router.expect(1, {}, true, routed);
  for (std::string_view rest(reinterpret_cast<const char*>(data), size); !rest.empty();) {
    const std::string_view line = take_line(rest, {.quoting = false});
    const std::size_t tab = line.find('\t');
    const std::string_view topic = tab == std::string_view::npos ? "" : line.substr(0, tab);
    router.route(decoder.decode(line.substr(tab + 1), topic), {.topic = topic}, routed);
  }

  Aligner aligner(sensors.size(), {.period = 1s, .max_age = 1h, .longest_fill = 10s}, [](const Sample&) {});
  const MessageEncoder encoder("pump-1", sensors);
  for (const Batch::Entry& entry : routed.batch.entries) {
    if (entry.source != 0) continue;
    aligner.push(routed.batch.readings(entry));
    // Whatever is accepted must survive being recorded.
    std::string recorded;
    encoder.encode(routed.batch.readings(entry), recorded);
    const Message& again = decoder.decode(recorded, "");
    if (again.groups.size() != 1 || again.groups[0].time != entry.time) __builtin_trap();
  }
  aligner.finish();
  return 0;
}
