#include "store/alert_record.h"

#include "core/alert/event.h"
#include "io/timestamp.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kLongestStory = 24;

// The beginning is kept, and the middle goes.
void tell(Json& alert_record, Json entry) {
  Json& story = alert_record["story"];
  story.push_back(std::move(entry));
  if (story.size() > kLongestStory) story.erase(kLongestStory / 2);
}

std::optional<Severity> severity_in(const Json& event) {
  return from_name<Severity>(event["severity"].get<std::string>());
}

}  // namespace

bool is_worse(const Json& event, const Json& alert_record) {
  return event["event"] != name_of(Change::kCleared) && severity_in(event) > severity_in(alert_record);
}

void add_event(Json& alert_record, const Json& event) {
  if (alert_record.is_null()) {
    alert_record = event;
    alert_record.update({{"raised", event["time"]},
                         {"cleared", nullptr},
                         {"review", Json::object()},
                         {"story", Json::array()}});
  }
  if (event["event"] == name_of(Change::kCleared)) {
    alert_record["cleared"] = event["time"];
  } else {
    if (is_worse(event, alert_record)) {
      alert_record["review"].erase("acknowledged");
      alert_record["review"].erase("shelved");
    }
    alert_record.update(event);
    alert_record.erase("shelved");
  }
  tell(alert_record, {{"time", event["time"]}, {"what", event["event"]}, {"summary", event["summary"]}});
}

void add_action(Json& alert_record, const Json& record) {
  Json mark{{"time", record["logged"]}, {"by", record["by"]}};
  for (const char* key : {"note", "until", "verdict"}) {
    if (record.contains(key)) mark[key] = record[key];
  }
  const Json& action = record["action"];
  Json& review = alert_record["review"];
  if (action == "shelve") {
    review["shelved"] = mark;
    review.erase("acknowledged");  // so that it comes back
  }
  if (action == "unshelve") review.erase("shelved");
  if (action == "verdict") review["verdict"] = mark;
  if (action == "acknowledge" || (action == "verdict" && !review.contains("acknowledged")))
    review["acknowledged"] = mark;
  mark.update({{"what", action}, {"summary", record["summary"]}});
  tell(alert_record, std::move(mark));
}

Json diagnosis_in(Json alert_record) {
  for (const char* key : {"raised", "cleared", "review", "story"}) alert_record.erase(key);
  return alert_record;
}

bool is_shelved(const Json& alert_record, Time now) {
  const Json& review = alert_record["review"];
  return review.contains("shelved") && parse_time(review["shelved"].value("until", "")) > now;
}

bool wants_attention(const Json& alert_record, Time now) {
  return alert_record["cleared"].is_null() && !alert_record["review"].contains("acknowledged") &&
         !is_shelved(alert_record, now);
}

}  // namespace eigenwatch
