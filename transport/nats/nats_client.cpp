#include "transport/nats/nats_client.h"

#include <nats/nats.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace eigenwatch {

// One of the library's objects.
template <typename Thing, void (*kDestroy)(Thing*)>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Thing* thing) : thing_(thing) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { kDestroy(thing_); }

  Thing** place() { return &thing_; }
  operator Thing*() const {
    return thing_;
  }  // NOLINT(google-explicit-constructor): it stands for the pointer
  Thing* operator->() const { return thing_; }

 private:
  Thing* thing_ = nullptr;
};

namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kAnswerMilliseconds = 2000;
constexpr int kUsualReplicas = 3;

using OwnedMessage = Owned<natsMsg, natsMsg_Destroy>;

void require_nats(natsStatus status) {
  if (status == NATS_OK) return;
  if (status == NATS_NO_RESPONDERS || status == NATS_TIMEOUT) throw BrokerError("JetStream does not answer");
  natsStatus last = NATS_OK;
  const char* const detail = nats_GetLastError(&last);
  const std::string_view text = detail != nullptr && last == status ? detail : natsStatus_GetText(status);
  const std::size_t place =
      text.starts_with('(') ? text.find("): ") : std::string_view::npos;  // in its source
  throw BrokerError("{}", place == std::string_view::npos ? text : text.substr(place + 3));
}

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::string header_of(natsMsg* message, const char* key) {
  const char* value = nullptr;
  return natsMsgHeader_Get(message, key, &value) == NATS_OK ? value : "";
}

std::string data_of(natsMsg* message) {
  const int length = natsMsg_GetDataLength(message);
  return length > 0 ? std::string(natsMsg_GetData(message), length) : std::string();
}

NatsMessage copy_of(natsMsg* raw) {
  NatsMessage message{natsMsg_GetSubject(raw), data_of(raw), text_or_empty(natsMsg_GetReply(raw))};
  Owned<jsMsgMetaData, jsMsgMetaData_Destroy> about;
  if (message.reply.empty()) {
    message.status = header_of(raw, "Status");
  } else if (natsMsg_GetMetaData(about.place(), raw) == NATS_OK) {
    message.consumer = about->Consumer;
    message.number = about->NumDelivered == 1 ? about->Sequence.Consumer : 0;
    message.sequence = about->Sequence.Stream;
    message.pending = about->NumPending;
    message.stored = Time(Duration(about->Timestamp));
  }
  return message;
}

void set_options(const NatsSettings& settings, natsOptions* options) {
  std::vector<const char*> servers;
  for (const std::string& server : settings.servers) servers.push_back(server.c_str());
  require_nats(natsOptions_SetServers(options, servers.data(), static_cast<int>(servers.size())));
  require_nats(natsOptions_SetName(options, "eigenwatch"));
  // The library would keep writes for the next connection, and send them when they are stale.
  require_nats(natsOptions_SetAllowReconnect(options, false));
  require_nats(natsOptions_SetWriteDeadline(options, kAnswerMilliseconds));
  require_nats(natsOptions_SetPingInterval(options, 1000));
  require_nats(natsOptions_SetMaxPingsOut(options, 3));
  if (settings.login.username)
    require_nats(natsOptions_SetUserInfo(options, settings.login.username->c_str(),
                                         settings.login.password.value_or("").c_str()));
  if (settings.token) require_nats(natsOptions_SetToken(options, settings.token->c_str()));
  if (settings.credentials_file)
    require_nats(
        natsOptions_SetUserCredentialsFromFiles(options, settings.credentials_file->c_str(), nullptr));
  if (settings.login.tls) require_nats(natsOptions_SetSecure(options, true));
  if (settings.login.ca_file)
    require_nats(natsOptions_LoadCATrustedCertificates(options, settings.login.ca_file->c_str()));
  if (settings.login.cert_file)
    require_nats(natsOptions_LoadCertificatesChain(options, settings.login.cert_file->c_str(),
                                                   settings.login.key_file->c_str()));
}

}  // namespace

// A subscription's thread may outlive its link by a moment.
struct NatsClient::Listener {
  std::mutex mutex;
  std::function<void(NatsMessage)> take;

  static void hear(natsConnection* /*connection*/, natsSubscription* /*subscription*/, natsMsg* raw,
                   void* closure) {
    const OwnedMessage message(raw);
    Listener& self = **static_cast<std::shared_ptr<Listener>*>(closure);
    const std::scoped_lock lock(self.mutex);
    if (self.take) self.take(copy_of(message));
  }
  static void forget(void* closure) { delete static_cast<std::shared_ptr<Listener>*>(closure); }
};

struct NatsClient::Session {
  Owned<natsConnection, natsConnection_Destroy> connection;
  Owned<jsCtx, jsCtx_Destroy> jetstream;
  Owned<natsSubscription, natsSubscription_Destroy> subscription;
  std::optional<int> chosen_replicas;

  Session(const NatsSettings& settings, const std::string& subject, const std::shared_ptr<Listener>& listener)
      : chosen_replicas(settings.replicas) {
    Owned<natsOptions, natsOptions_Destroy> options;
    require_nats(natsOptions_Create(options.place()));
    set_options(settings, options);
    const natsStatus status = natsConnection_Connect(connection.place(), options);
    if (status == NATS_NO_SERVER || status == NATS_TIMEOUT) throw BrokerError("no server answers");
    if (status == NATS_PROTOCOL_ERROR && settings.login.tls)
      throw BrokerError(
          "the server hung up after TLS, as it does without a client certificate that it trusts");
    require_nats(status);
    jsOptions timeout{.Wait = kAnswerMilliseconds};
    require_nats(natsConnection_JetStream(jetstream.place(), connection, &timeout));
    if (subject.empty()) return;
    auto* closure = new std::shared_ptr(listener);  // a failure leaks it, as the library may yet use it
    require_nats(
        natsConnection_Subscribe(subscription.place(), connection, subject.c_str(), Listener::hear, closure));
    require_nats(natsSubscription_SetOnCompleteCB(subscription, Listener::forget, closure));
    require_nats(natsSubscription_SetPendingLimits(subscription, -1, 256 << 20));
  }

  [[nodiscard]] bool has_stream(const std::string& name) const {
    Owned<jsStreamInfo, jsStreamInfo_Destroy> info;
    const natsStatus status = js_GetStreamInfo(info.place(), jetstream, name.c_str(), nullptr, nullptr);
    if (status != NATS_NOT_FOUND) require_nats(status);
    return status == NATS_OK;
  }

  // Calls `attempt` with the number of replicas. Only JetStream can say whether it is a cluster, because the
  // servers need not advertise each other.
  void create(const std::function<natsStatus(int replicas)>& attempt) const {
    try {
      require_nats(attempt(chosen_replicas.value_or(kUsualReplicas)));
    } catch (const BrokerError& error) {
      if (chosen_replicas || std::string_view(error.what()).find("non-clustered") == std::string_view::npos)
        throw;
      require_nats(attempt(1));
    }
  }
};

NatsClient::NatsClient(NatsSettings settings, std::string subject, std::function<void(NatsMessage)> take)
    : settings_(std::move(settings)), subject_(std::move(subject)), listener_(std::make_shared<Listener>()) {
  listener_->take = std::move(take);
}

NatsClient::~NatsClient() {
  const std::scoped_lock lock(listener_->mutex);
  listener_->take = nullptr;
}

std::shared_ptr<NatsClient::Session> NatsClient::current() const {
  const std::scoped_lock lock(mutex_);
  return session_ && !natsConnection_IsClosed(session_->connection) ? session_ : nullptr;
}

std::shared_ptr<NatsClient::Session> NatsClient::session() {
  if (auto open = current()) return open;
  const std::scoped_lock turn(connecting_);
  if (auto open = current()) return open;
  if (steady_now() < next_try_) throw BrokerError("{}", refusal_);
  try {
    auto opened = std::make_shared<Session>(settings_, subject_, listener_);
    const std::scoped_lock lock(mutex_);
    ++generation_;
    return session_ = std::move(opened);
  } catch (const BrokerError& problem) {
    refusal_ = problem.what();
    next_try_ = steady_now() + 400ms;
    throw;
  }
}

void NatsClient::reconfigure(const NatsSettings& settings) {
  const std::scoped_lock locks(connecting_, mutex_);
  if (std::exchange(settings_, settings) != settings) session_.reset();
}

bool NatsClient::post(const std::string& subject, std::string_view data, const std::string& reply) {
  const auto open = current();
  if (!open) return false;
  const int length = static_cast<int>(data.size());
  return NATS_OK == (reply.empty()
                         ? natsConnection_Publish(open->connection, subject.c_str(), data.data(), length)
                         : natsConnection_PublishRequest(open->connection, subject.c_str(), reply.c_str(),
                                                         data.data(), length));
}

void NatsClient::ensure_stream(const std::string& name, const std::string& subjects, Duration age) {
  const auto open = session();
  if (open->has_stream(name)) return;
  const char* subject = subjects.c_str();
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = name.c_str();
  config.Subjects = &subject;
  config.SubjectsLen = 1;
  config.MaxAge = age.count();
  open->create([&](int replicas) {
    config.Replicas = replicas;
    return js_AddStream(nullptr, open->jetstream, &config, nullptr, nullptr);
  });
}

void NatsClient::ensure_bucket(const std::string& name, Duration age) {
  const auto open = session();
  if (open->has_stream("KV_" + name)) return;
  open->create([&](int replicas) {
    kvConfig config{.Bucket = name.c_str(), .History = 1, .TTL = age.count(), .Replicas = replicas};
    Owned<kvStore, kvStore_Destroy> bucket;
    return js_CreateKeyValue(bucket.place(), open->jetstream, &config);
  });
}

std::optional<std::uint64_t> NatsClient::store(const std::string& subject, std::string_view data,
                                               const std::string& id, std::optional<std::uint64_t> expected) {
  jsPubOptions options{.MsgId = id.empty() ? nullptr : id.c_str(),
                       .ExpectLastSubjectSeq = expected.value_or(0),
                       .ExpectNoMessage = expected == 0};
  Owned<jsPubAck, jsPubAck_Destroy> receipt;
  jsErrCode code{};
  const natsStatus status = js_Publish(receipt.place(), session()->jetstream, subject.c_str(), data.data(),
                                       static_cast<int>(data.size()), &options, &code);
  if (code == JSStreamWrongLastSequenceErr) return std::nullopt;
  require_nats(status);
  return receipt->Duplicate ? std::nullopt : std::optional(receipt->Sequence);
}

NatsClient::Stored NatsClient::last(const std::string& stream, const std::string& subject) {
  OwnedMessage message;
  jsErrCode code{};
  const natsStatus status =
      js_GetLastMsg(message.place(), session()->jetstream, stream.c_str(), subject.c_str(), nullptr, &code);
  if (code == JSNoMessageFoundErr) return {};
  require_nats(status);
  return {natsMsg_GetSequence(message), header_of(message, "Nats-Msg-Id"), data_of(message)};
}

std::optional<std::string> NatsClient::at(const std::string& stream, std::uint64_t sequence) {
  OwnedMessage message;
  jsErrCode code{};
  const natsStatus status =
      js_GetMsg(message.place(), session()->jetstream, stream.c_str(), sequence, nullptr, &code);
  if (code == JSNoMessageFoundErr) return std::nullopt;
  require_nats(status);
  return data_of(message);
}

NatsClient::Extent NatsClient::extent(const std::string& stream, const std::string& subjects) {
  jsOptions options{};
  options.Stream.Info.SubjectsFilter = subjects.empty() ? nullptr : subjects.c_str();
  Owned<jsStreamInfo, jsStreamInfo_Destroy> info;
  require_nats(js_GetStreamInfo(info.place(), session()->jetstream, stream.c_str(), &options, nullptr));
  const jsStreamState& state = info->State;
  Extent extent{state.Msgs > 0 ? std::optional(Time(Duration(state.FirstTime))) : std::nullopt,
                state.FirstSeq, state.LastSeq};
  for (int i = 0; state.Subjects != nullptr && i < state.Subjects->Count; ++i)
    extent.subjects.emplace_back(state.Subjects->List[i].Subject);
  return extent;
}

void NatsClient::purge(const std::string& stream, const std::string& subjects, std::uint64_t before) {
  jsOptions options{};
  options.Stream.Purge = {.Subject = subjects.c_str(), .Sequence = before};
  require_nats(js_PurgeStream(session()->jetstream, stream.c_str(), &options, nullptr));
}

}  // namespace eigenwatch
