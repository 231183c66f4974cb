// Generates a benchmark's input from the simulated plant.
//
// Usage: eigenwatch_bench_feed FORM SENSORS ROWS SEED [DAY [ENDPOINT [RATE]]]
//
// FORM is one of:
//   csv, long, jsonl  prints a history file
//   site              prints the history of a site with SENSORS units; a tag's name begins with its unit's
//   send              makes the messages, prints "ready", and sends them once a line comes on standard input
//   soak              sends as it goes; a tenth of the messages are malformed, and sensors fail now and then
//
// DAY is normal, gaps (5% of values missing), failed (one sensor missing), alert (one sensor biased), tags (a
// message for each reading) or many-assets (1,000 assets in turn). For a site it may be full (50 tags a
// unit).
#include <fmt/format.h>

#include <iostream>
#include <thread>

#include "core/simulate/plant.h"
#include "core/simulate/site.h"
#include "core/text.h"
#include "ingest/decode/encoder.h"
#include "transport/zmq/zmq_sender.h"

namespace {

using namespace eigenwatch;
using namespace std::chrono_literals;

struct Feed {
  Plant plant;
  long rows;
  std::string day;
};

template <typename Each>
void simulate(Feed& feed, Each each) {
  Random chance(1);
  const bool gaps = feed.day == "gaps";
  std::vector<double> sample;
  for (long row = 0; row < feed.rows; ++row) {
    sample = feed.plant.next();
    if (feed.day == "failed") sample[0] = kNoValue;
    if (feed.day == "alert") sample[0] += 3 * feed.plant.spread(0);
    for (double& value : sample)  // to four decimals, as instruments report
      value = gaps && chance.uniform(0, 1) < 0.05 ? kNoValue : std::round(value * 1e4) / 1e4;
    each(Readings{std::chrono::sys_days(2026y / 1 / 1) + row * 1s, 0, sample});
  }
}

std::vector<std::string> make_messages(Feed feed) {
  std::vector<MessageEncoder> assets;
  for (int asset = 1; asset <= (feed.day == "many-assets" ? 1000 : 1); ++asset)
    assets.emplace_back(fmt::format("pump-{}", asset), feed.plant.names());
  feed.rows /= std::ssize(assets);
  const std::size_t size = feed.day == "tags" ? 1 : feed.plant.names().size();
  std::vector<std::string> messages;
  simulate(feed, [&](const Readings& row) {
    for (const MessageEncoder& asset : assets) {
      for (std::size_t first = 0; first < row.values.size(); first += size)
        asset.encode({row.time, first, row.values.subspan(first, size)}, messages.emplace_back());
    }
  });
  return messages;
}

void print_log(Feed feed, const std::string& form) {
  OutputFile output("-");
  const std::vector<std::string>& names = feed.plant.names();
  if (form == "jsonl") {
    for (const std::string& message : make_messages(feed)) output.write(message + '\n');
  } else if (form == "long") {
    output.write("time,tag,value\n");
    simulate(feed, [&](const Readings& row) {
      const std::string time = format_time(row.time);
      for (std::size_t i = 0; i < names.size(); ++i)
        output.write(fmt::format("{},{},{}\n", time, names[i], row.values[i]));
    });
  } else {
    output.write(fmt::format("time,{}\n", fmt::join(names, ",")));
    simulate(feed, [&](const Readings& row) {
      output.write(fmt::format("{},{}\n", format_time(row.time), fmt::join(row.values, ",")));
    });
  }
  output.commit();
}

void print_site(Site site, long rows) {
  OutputFile output("-");
  output.write(fmt::format("time,{}\n", fmt::join(site.names(), ",")));
  for (long row = 0; row < rows; ++row) {
    const Time time = std::chrono::sys_days(2026y / 1 / 1) + row * Site::kPeriod;
    std::string line = format_time(time);
    for (const double value : site.next()) append_number(std::round(value * 1e3) / 1e3, line += ',');
    output.write(line + '\n');
  }
  output.commit();
}

void send_messages(const std::vector<std::string>& messages, const std::string& endpoint, double rate) {
  ZmqSender sender({"push", false, endpoint}, 60s);
  std::cout << "ready" << std::endl;
  std::cin.get();
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t sent = 0; sent < messages.size(); ++sent) {
    if (rate > 0 && sent % 16 == 0)
      std::this_thread::sleep_until(start + std::chrono::duration<double>(static_cast<double>(sent) / rate));
    sender.send("", messages[sent]);
  }
  sender.finish();
}

// A malformed or unroutable message. Each unknown name is new, to test that the daemon's memory stays
// bounded.
std::string spoiled(const std::string& message, long number) {
  switch (number % 8) {
    case 0:
      return message.substr(0, number / 8 % message.size());
    case 1:
      return fmt::format(R"({{"asset":"asset-{}","values":{{"a":1}}}})", number);
    case 2:
      return fmt::format(R"({{"asset":"pump-1","values":{{"sensor-{}":1}}}})", number);
    case 3:
      return fmt::format(R"({{"site.line-{}.tag":1}})", number);
    case 4:
      return fmt::format(R"({{"asset":"pump-1","time":"never {}","values":{{"TI-101":1}}}})", number);
    case 5:
      return std::string(40, '[') + std::string(40, ']');
    case 6:
      return number % 800'000 == 6 ? std::string(2 << 20, ' ') : "\xff\xfe";
    default:
      return "[1,true,null]";
  }
}

void soak(Feed feed, const std::string& endpoint) {
  const MessageEncoder encoder("pump-1", feed.plant.names());
  ZmqSender sender({"push", false, endpoint}, 60s);
  std::string message;
  std::vector<double> values;
  long row = 0;
  feed.rows -= feed.rows / 10;
  simulate(feed, [&](const Readings& readings) {
    values.assign(readings.values.begin(), readings.values.end());
    if (row % 20'000 >= 19'500) values[row / 20'000 % values.size()] += 10;
    message.clear();
    encoder.encode({readings.time, 0, values}, message);
    sender.send("", message);
    if (++row % 9 == 0) sender.send("", spoiled(message, row / 9));
  });
  sender.finish();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv, argv + argc);
    const std::string& form = arguments.at(1);
    const std::string day = argc > 5 ? arguments[5] : "normal";
    const Feed feed{Plant(std::stoul(arguments.at(4)), std::stoul(arguments.at(2))),
                    std::stol(arguments.at(3)), day};
    if (form == "site") {
      print_site(Site(std::stoul(arguments[4]),
                      {.units = std::stoul(arguments[2]), .least_tags = day == "full" ? 50U : 5U}),
                 feed.rows);
    } else if (form == "send") {
      send_messages(make_messages(feed), arguments.at(6), argc > 7 ? std::stod(arguments[7]) : 0);
    } else if (form == "soak") {
      soak(feed, arguments.at(6));
    } else {
      print_log(feed, form);
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
