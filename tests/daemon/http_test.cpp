#include <arpa/inet.h>
#include <poll.h>

#include <csignal>

#include "tests/support/plant_fixture.h"

// After Eigen, which one of its macros would break.
#include <httplib.h>

namespace eigenwatch::test {
namespace {

using Http = PlantFixture;

TEST_F(Http, AHundredClientsAtOnceAreQueuedAndNotDropped) {
  const RunningDaemon daemon;
  const auto port = static_cast<std::uint16_t>(std::stoi(daemon.http().substr(daemon.http().rfind(':') + 1)));
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  daemon.signal(SIGSTOP);  // so that only the kernel's backlog can hold them
  std::vector<pollfd> clients(100);
  for (pollfd& client : clients) {
    client = {socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), POLLOUT, 0};
    std::ignore = connect(client.fd, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  }
  EXPECT_TRUE(eventually([&] { return poll(clients.data(), clients.size(), 0) == 100; }));
  daemon.signal(SIGCONT);
  // They send nothing, and a request does not have to wait until they have been timed out.
  EXPECT_EQ(daemon.get("/readyz").first, 200);
  for (pollfd& client : clients) client.events = POLLIN;
  EXPECT_EQ(poll(clients.data(), clients.size(), 0), 0);
  for (const pollfd& client : clients) close(client.fd);
}

TEST_F(Http, ABrowserGetsGzipAndNotBrotli) {
  const RunningDaemon daemon;
  httplib::Client client(daemon.http());
  EXPECT_EQ(client.Get("/api/assets", {{"Accept-Encoding", "gzip, deflate, br"}})
                ->get_header_value("Content-Encoding"),
            "gzip");
  EXPECT_FALSE(client.Get("/api/assets", {{"Accept-Encoding", "br"}})->has_header("Content-Encoding"));
}

TEST_F(Http, IsNotReadyUntilItsTokenIsWritten) {
  // A folder cannot be replaced by the file.
  std::filesystem::create_directories("state/endpoints.json/blocked");
  const std::string listen = fmt::format("127.0.0.1:{}", reserve_port());
  write("eigenwatch.json", to_text(daemon_config({{"http", {{"listen", listen}}}})));
  const File log = create("daemon.log");
  const ChildProcess daemon({EIGENWATCH_BINARY, "run", "--config", "eigenwatch.json"}, &log, &log);
  const auto readiness = [&] { return request("GET", "http://" + listen, "/readyz"); };
  ASSERT_TRUE(eventually([&] { return readiness().first != 0; }));
  EXPECT_TRUE(std::filesystem::exists("state/api-token"));
  EXPECT_THAT(readiness(), testing::Pair(503, HasSubstr("not written yet")));
  std::filesystem::remove_all("state/endpoints.json");
  EXPECT_TRUE(eventually([&] { return readiness().first == 200; }));
}

TEST_F(Http, AFailureOfTheDaemonsOwnIs500AndLogged) {
  const RunningDaemon daemon;
  const Json model = status(daemon)["model"];
  std::filesystem::remove_all("state/models");
  std::filesystem::create_symlink("models", "state/models");
  const auto [code, answer] =
      daemon.act({{"action", "retire"}, {"asset", "pump-1"}, {"sensor", "TI-101"}, {"by", "ann"}});
  EXPECT_EQ(code, 500) << answer;
  EXPECT_TRUE(daemon.logs("A request for /api/actions has failed"));
  EXPECT_EQ(status(daemon)["model"], model);
  EXPECT_EQ(daemon.act({{"action", "retire"}, {"asset", "pump-1"}, {"sensor", "XX"}, {"by", "ann"}}).first,
            400);
}

}  // namespace
}  // namespace eigenwatch::test
