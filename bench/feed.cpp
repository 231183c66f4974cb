// The simulated plant as a benchmark's input.
//   eigenwatch_bench_feed csv SENSORS ROWS SEED            prints a log
//   eigenwatch_bench_feed send SENSORS ROWS SEED ENDPOINT  makes the messages, prints "ready", and sends
//                                                          them once a line comes on standard input
#include <fmt/format.h>

#include <iostream>

#include "core/simulate/plant.h"
#include "core/text.h"
#include "daemon/transport/zmq_ports.h"
#include "ingest/message/encoder.h"

namespace {

using namespace eigenwatch;
using namespace std::chrono_literals;

template <typename Each>
void simulate(Plant& plant, long rows, Each each) {
  std::vector<double> sample;
  for (long row = 0; row < rows; ++row) {
    sample = plant.next();
    for (double& value : sample) value = std::round(value * 1e4) / 1e4;  // as instruments report
    each(Readings{std::chrono::sys_days(2026y / 1 / 1) + row * 1s, 0, sample});
  }
}

void print_log(Plant& plant, long rows) {
  Output output("-");
  output.write(fmt::format("time,{}\n", fmt::join(plant.names(), ",")));
  simulate(plant, rows, [&](const Readings& row) {
    output.write(fmt::format("{},{}\n", format_time(row.time), fmt::join(row.values, ",")));
  });
  output.commit();
}

void send_messages(Plant& plant, long rows, const std::string& endpoint) {
  const MessageEncoder encoder("pump-1", plant.names());
  std::vector<std::string> messages;
  simulate(plant, rows, [&](const Readings& row) { encoder.encode(row, messages.emplace_back()); });
  ZmqSender sender({"push", false, endpoint}, 60s);
  std::cout << "ready" << std::endl;
  std::cin.get();
  for (const std::string& message : messages) sender.send("", message);
  sender.finish();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv, argv + argc);
    Plant plant(std::stoul(arguments.at(4)), std::stoul(arguments.at(2)));
    const long rows = std::stol(arguments.at(3));
    arguments.at(1) == "csv" ? print_log(plant, rows) : send_messages(plant, rows, arguments.at(5));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
