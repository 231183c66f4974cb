#include "config/config.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/plant_data.h"
#include "tests/support/running_daemon.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

std::string refusal(std::string_view changes) {
  return error_of([&] { parse_config(to_text(daemon_config(Json::parse(changes))), "c.json", "/etc"); });
}

TEST(Settings, PathsAreRelativeToTheFile) {
  const Config config = parse_config("// a comment\n" + to_text(daemon_config()), "c.json", "/etc/plant");
  EXPECT_EQ(config.state_dir, "/etc/plant/state");
  EXPECT_EQ(config.assets.at(0).model, "/etc/plant/pump-1.model.json");
}

TEST(Settings, ARefusalNamesTheKeyAndTheRule) {
  EXPECT_THAT(refusal(R"({"state_dir": null, "statedir": "x"})"), HasSubstr("statedir is not a known key"));
  EXPECT_THAT(refusal(R"({"assets": {"pump-1": {"modle": "x"}}})"),
              HasSubstr("assets.pump-1.modle is not a known key"));
  EXPECT_THAT(refusal(R"({"assets": {"pump-1": {"learn": true}}})"), HasSubstr("assets.pump-1 needs either"));
  EXPECT_THAT(refusal(R"({"assets": {"b": {"learn": {"samples": -1}}}})"),
              HasSubstr("assets.b.learn.samples is -1, but must be a whole number"));
  EXPECT_THAT(refusal(R"({"assets": {"pump-1": {"silence": "soon"}}})"), HasSubstr("must be a duration"));
  EXPECT_THAT(refusal(R"({"inputs": [{"type": "zmq", "socket": "req", "bind": "x"}]})"),
              HasSubstr("inputs[0].socket is \"req\""));
  EXPECT_THAT(refusal(R"({"inputs": [{"type": "zmq", "socket": "pull"}]})"),
              HasSubstr("inputs[0] needs either bind or connect"));
  EXPECT_THAT(refusal(R"({"inputs": [{"type": "mqtt", "host": "localhost"}]})"),
              HasSubstr("inputs[0].topics must list"));
  EXPECT_THAT(error_of([] { parse_config("{\n\"a\": }", "c.json", "/"); }), HasSubstr("line 2"));
  EXPECT_THAT(error_of([] { parse_config(R"({"a": 1, "a": 2})", "c.json", "/"); }), HasSubstr("twice"));
}

TEST(Settings, ListeningBeyondLoopbackMustBeMeant) {
  EXPECT_THAT(refusal(R"({"http": {"listen": "0.0.0.0:9560"}})"), HasSubstr("trusted_network"));
  EXPECT_THAT(refusal(R"({"outputs": [{"type": "zmq", "socket": "pub", "bind": "tcp://*:5561"}]})"),
              HasSubstr("trusted_network"));
  EXPECT_EQ(refusal(R"({"http": {"listen": "0.0.0.0:9560"}, "trusted_network": true})"), "no error");
}

TEST(Settings, KeysAndTokensOpenTheWayBeyondLoopback) {
  const Workspace workspace;
  succeed("keygen curve daemon");
  succeed("keygen secret token");
  write("weak", "letmein\n");
  const auto verdict = [](std::string_view changes) {
    write("c.json", to_text(daemon_config(Json::parse(changes))));
    return error_of([] { load_config("c.json"); });
  };
  const auto with_curve = [&](std::string_view curve) {
    return verdict(fmt::format(
        R"({{"inputs": [{{"type": "zmq", "socket": "pull", "bind": "tcp://*:1", "curve": {}}}]}})", curve));
  };
  EXPECT_EQ(verdict(R"({"http": {"listen": "0.0.0.0:1", "token_file": "token"}})"), "no error");
  EXPECT_THAT(verdict(R"({"http": {"listen": "0.0.0.0:1", "token_file": "weak"}})"),
              testing::AllOf(HasSubstr("http.token_file is unusable"), testing::Not(HasSubstr("letmein"))));
  EXPECT_EQ(with_curve(R"({"secret_key_file": "daemon.key", "allow": ["daemon.pub"]})"), "no error");
  EXPECT_THAT(with_curve(R"({"secret_key_file": "daemon.key", "allow": []})"),
              HasSubstr("inputs[0].curve needs either"));
  EXPECT_THAT(with_curve(R"({"secret_key_file": "token", "allow": ["daemon.pub"]})"),
              HasSubstr("inputs[0].curve.secret_key_file is unusable"));
  EXPECT_THAT(verdict(R"({"audit": {"key_file": "credential:audit"}})"), HasSubstr("systemd passed none"));
  EXPECT_THAT(eigenwatch("keygen curve daemon").err, HasSubstr("never written over"));
}

TEST(Settings, TheExampleIsSound) {
  const Path example = Path(EIGENWATCH_SOURCE) / "config/eigenwatch.example.json";
  EXPECT_THAT(execute({EIGENWATCH_BINARY, "run", "--check", "--config", example}).out,
              HasSubstr("The config is sound"));
}

}  // namespace
}  // namespace eigenwatch::test
