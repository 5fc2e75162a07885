// JSON: a section's fields, with its caveats and its parts put in their places.
#include "reports/formats/formats.h"

namespace trawl::reports {
namespace {

Json section_json(const Section& section) {
  Json json = section.fields;
  for (const Caveat& caveat : section.caveats) {
    Json& field = json[Json::json_pointer(caveat.pointer)];
    if (field.is_array()) {
      field.insert(field.end(), caveat.value.begin(), caveat.value.end());
    } else if (field.is_object()) {
      field.update(caveat.value);
    } else {
      field = caveat.value;
    }
  }
  return json;
}

}  // namespace

std::string json_document(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string json_of(const Report& report) {
  Json json = {{"schema", json_schema}};
  json.update(section_json(report));
  for (const Section& part : report.parts) {
    json[part.list].push_back(section_json(part));
  }
  return json_document(json);
}

}  // namespace trawl::reports
