#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>

#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

using Systemd = PlantFixture;

TEST_F(Systemd, IsToldOfEachStateAndFedByTheScoringLoop) {
  const int listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const std::string path = std::filesystem::absolute("notify");
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  ASSERT_EQ(bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  const auto hears = [&](std::string_view expected) {
    return eventually([&] {
      std::array<char, 256> text{};
      return recv(listener, text.data(), text.size() - 1, 0) > 0 && text.data() == expected;
    });
  };

  RunningDaemon daemon(daemon_config(), {"/usr/bin/env", "NOTIFY_SOCKET=" + path, "WATCHDOG_USEC=2000000",
                                         "JOURNAL_STREAM=1:1"});
  EXPECT_TRUE(hears("READY=1"));
  EXPECT_TRUE(hears("WATCHDOG=1\nSTATUS=Watching 1 asset, with 0 alerts open."));
  feed(daemon, 0, 250);
  EXPECT_TRUE(hears("WATCHDOG=1\nSTATUS=Watching 1 asset, with 1 alert open."));
  daemon.signal(SIGHUP);
  EXPECT_TRUE(hears("RELOADING=1") && hears("READY=1"));
  daemon.signal(SIGTERM);
  EXPECT_TRUE(hears("STOPPING=1"));
  daemon.stop();
  close(listener);
  EXPECT_THAT(read_file("daemon.log"),
              testing::AllOf(HasSubstr("<6>Watching"), HasSubstr("<4>pump-1: raised")));
}

TEST_F(Systemd, TheUnitIsSoundAndItsSandboxTight) {
  std::string unit = read_file(EIGENWATCH_SOURCE "/systemd/eigenwatch.service");
  for (std::size_t at = 0; (at = unit.find("=eigenwatch run")) != std::string::npos;)
    unit.replace(at + 1, 10, EIGENWATCH_BINARY " ");
  write("eigenwatch.service", unit);
  const Finished verified =
      execute({"/usr/bin/env", "systemd-analyze", "verify", "--man=no", "./eigenwatch.service"});
  EXPECT_EQ(verified.status, 0);
  EXPECT_THAT(verified.err, testing::Not(HasSubstr("eigenwatch.service")));
  const Finished rated = execute({"/usr/bin/env", "systemd-analyze", "security", "--offline=true",
                                  "--threshold=20", "./eigenwatch.service"});
  EXPECT_EQ(rated.status, 0) << rated.out;
}

TEST_F(Systemd, BashCompletesCommandsAndOptions) {
  write("completion", succeed("generate bash"));
  const auto offered = [](const std::string& words) {
    return execute({"/bin/bash", "-c",
                    "source ./completion; COMP_WORDS=(eigenwatch " + words +
                        "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _eigenwatch; echo ${COMPREPLY[*]}"})
        .out;
  };
  EXPECT_EQ(offered("au"), "audit\n");
  EXPECT_EQ(offered("audit ''"), "verify show\n");
  EXPECT_EQ(offered("audit show state --a"), "--asset --alert\n");
  EXPECT_EQ(offered("fit ''"), "\n");
}

}  // namespace
}  // namespace eigenwatch::test
