#include "store/dossier.h"

#include "core/alert/event.h"
#include "io/timestamp.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kLongestStory = 24;

// The beginning is kept, and the middle goes.
void tell(Json& dossier, Json entry) {
  Json& story = dossier["story"];
  story.push_back(std::move(entry));
  if (story.size() > kLongestStory) story.erase(kLongestStory / 2);
}

std::optional<Severity> severity_in(const Json& event) {
  return from_name<Severity>(event["severity"].get<std::string>());
}

}  // namespace

bool is_worse(const Json& event, const Json& dossier) {
  return event["event"] != name_of(Change::kCleared) && severity_in(event) > severity_in(dossier);
}

void add_event(Json& dossier, const Json& event) {
  if (dossier.is_null()) {
    dossier = event;
    dossier.update({{"raised", event["time"]},
                    {"cleared", nullptr},
                    {"review", Json::object()},
                    {"story", Json::array()}});
  }
  if (event["event"] == name_of(Change::kCleared)) {
    dossier["cleared"] = event["time"];
  } else {
    if (is_worse(event, dossier)) {
      dossier["review"].erase("acknowledged");
      dossier["review"].erase("shelved");
    }
    dossier.update(event);
    dossier.erase("shelved");
  }
  tell(dossier, {{"time", event["time"]}, {"what", event["event"]}, {"summary", event["summary"]}});
}

void add_action(Json& dossier, const Json& record) {
  Json mark{{"time", record["logged"]}, {"by", record["by"]}};
  for (const char* key : {"note", "until", "verdict"}) {
    if (record.contains(key)) mark[key] = record[key];
  }
  const Json& action = record["action"];
  Json& review = dossier["review"];
  if (action == "shelve") {
    review["shelved"] = mark;
    review.erase("acknowledged");  // so that it comes back
  }
  if (action == "unshelve") review.erase("shelved");
  if (action == "verdict") review["verdict"] = mark;
  if (action == "acknowledge" || (action == "verdict" && !review.contains("acknowledged")))
    review["acknowledged"] = mark;
  mark.update({{"what", action}, {"summary", record["summary"]}});
  tell(dossier, std::move(mark));
}

Json diagnosis_in(Json dossier) {
  for (const char* key : {"raised", "cleared", "review", "story"}) dossier.erase(key);
  return dossier;
}

bool is_shelved(const Json& dossier, Time now) {
  const Json& review = dossier["review"];
  return review.contains("shelved") && parse_time(review["shelved"].value("until", "")) > now;
}

bool wants_attention(const Json& dossier, Time now) {
  return dossier["cleared"].is_null() && !dossier["review"].contains("acknowledged") &&
         !is_shelved(dossier, now);
}

}  // namespace eigenwatch
