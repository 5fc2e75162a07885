#include "cluster/conform/read/documents.h"

#include <algorithm>
#include <ctime>
#include <iomanip>
#include <sstream>

#include "cluster/objects/input.h"
#include "support/diagnostic.h"
#include "support/json_extent.h"

namespace trawl::cluster::conform {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view blanks = " \t\n";

bool starts_json(std::string_view text, std::size_t at) {
  return at != nowhere && (text[at] == '{' || text[at] == '[');
}

/// A recording as YAML, with every line where it was.
struct Documents {
  std::string text;
  std::optional<std::size_t> cut_at;
};

[[noreturn]] void reject_at(const Source& source, std::size_t offset, const std::string& message,
                            const std::string& hint) {
  const auto begin = static_cast<std::uint32_t>(offset);
  throw InputError({{&source, begin, begin + 1}, message, hint});
}

/// A record that is cut short in the middle of a file would swallow those after it.
void check_is_last(const Source& source, std::size_t start) {
  if (source.text().find("\n{", start) != nowhere) {
    reject_at(source, start, "this record is damaged or cut short, and is not the last",
              "give each recording as a file of its own, or remove the record");
  }
}

Documents split_json(const Source& source) {
  const std::string_view text = source.text();
  Documents documents;
  std::size_t copied = 0;
  for (std::size_t start = text.find_first_not_of(blanks); start != nowhere;
       start = text.find_first_not_of(blanks, copied)) {
    if (!starts_json(text, start)) {
      reject_at(source, start, "expected a JSON object here", "keep standard error out of the recording");
    }
    const JsonExtent record = measure_json(text.substr(start));
    if (!record.is_whole) {
      check_is_last(source, start);
      if (text.find_first_not_of(blanks, start + record.bytes - 1) == nowhere) {
        documents.cut_at = start;
        break;
      }
    }
    // The YAML parser says what is wrong with a last record that is damaged rather than cut short.
    const std::size_t end = record.is_whole ? start + record.bytes : text.size();
    const auto breaks = std::ranges::count(text.substr(copied, start - copied), '\n');
    documents.text.append(std::max<std::size_t>(breaks, copied == 0 ? 0 : 1), '\n');
    documents.text.append("--- ").append(text.substr(start, end - start));
    copied = end;
  }
  documents.text += '\n';
  return documents;
}

/// kubectl writes a list's kind after its items, so without one the last item may be incomplete.
Documents trim_yaml(const std::string& text) {
  const std::size_t items = text.rfind("\nitems:\n");
  const std::size_t last_item = text.rfind("\n- ");
  const bool has_kind = text.starts_with("kind:") || text.find("\nkind: List") != nowhere ||
                        text.find("\nkind: EventList") != nowhere;
  if (items == nowhere || last_item == nowhere || last_item < items || has_kind) {
    return {text, std::nullopt};
  }
  return {text.substr(0, last_item + 1), last_item + 1};
}

/// "Z" or "+02:00", in minutes.
std::optional<int> read_zone(std::istringstream& text) {
  char sign = 0;
  char colon = 0;
  int hours = 0;
  int minutes = 0;
  text >> sign;
  if (sign == 'Z') {
    return 0;
  }
  text >> hours >> colon >> minutes;
  if (!text || (sign != '+' && sign != '-') || colon != ':' || hours < 0 || hours > 23 || minutes > 59) {
    return std::nullopt;
  }
  return (sign == '+' ? 1 : -1) * (60 * hours + minutes);
}

}  // namespace

std::optional<Place> read_recording(const std::string& path,
                                    const std::function<void(const yaml::Value&)>& take) {
  const SourcePtr source = read_text(path);
  const std::string& text = source->text();
  Documents documents =
      starts_json(text, text.find_first_not_of(blanks)) ? split_json(*source) : trim_yaml(text);
  yaml::read_documents(*make_source(source->path(), std::move(documents.text)), take);
  if (!documents.cut_at) {
    return std::nullopt;
  }
  return Place{source->path(), static_cast<int>(source->line_of(*documents.cut_at))};
}

const yaml::Value* member(const yaml::Value* map, std::string_view key) {
  if (map == nullptr || map->kind != yaml::Value::Kind::Map) {
    return nullptr;
  }
  const auto found =
      std::ranges::find_if(map->entries, [&](const yaml::Entry& entry) { return entry.key->text == key; });
  return found == map->entries.end() || found->value->is_null() ? nullptr : found->value;
}

std::optional<std::int64_t> read_time(const YamlField& field) {
  if (!field) {
    return std::nullopt;
  }
  // YAML libraries write a space in place of the T.
  std::string spelling = field.text();
  std::ranges::replace(spelling, ' ', 'T');
  std::istringstream text(spelling);
  std::tm date{};
  double fraction = 0;
  text >> std::get_time(&date, "%Y-%m-%dT%H:%M:%S");
  if (text.peek() == '.') {
    text >> fraction;
  }
  const std::optional<int> zone = text ? read_zone(text) : std::nullopt;
  if (!zone || fraction >= 1) {
    field.reject("is not a time", "write it as 2025-07-09T12:00:28Z");
  }
  constexpr std::int64_t second = 1'000'000;
  date.tm_min -= *zone;
  return timegm(&date) * second + static_cast<std::int64_t>(fraction * second);
}

}  // namespace trawl::cluster::conform
