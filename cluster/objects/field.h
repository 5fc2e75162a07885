// A field of a document, read as the type that the API gives it.
#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "cluster/objects/objects.h"
#include "cluster/objects/yaml.h"

namespace trawl::cluster {

/// A field may be absent, and null counts as absent. Reading one as the wrong type throws an InputError that
/// names its path and line. It must not outlive its document.
class YamlField {
 public:
  explicit YamlField(const yaml::Value& document) : YamlField(&document, document.span, "", "") {}

  explicit operator bool() const { return value_ != nullptr; }
  [[nodiscard]] bool is_map() const { return value_ != nullptr && value_->kind == yaml::Value::Kind::Map; }
  [[nodiscard]] bool is_list() const { return value_ != nullptr && value_->kind == yaml::Value::Kind::List; }
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  /// Of its key; for an absent field, of the nearest field around it.
  [[nodiscard]] Place place() const;

  YamlField operator[](std::string_view key) const;
  /// Of a map, in the order of their keys.
  [[nodiscard]] std::vector<YamlField> fields() const;
  /// Of a list, without those that are null.
  [[nodiscard]] std::vector<YamlField> items() const;
  /// The fields at any depth whose keys pass the test.
  [[nodiscard]] std::vector<YamlField> find_all(const std::function<bool(std::string_view)>& is_wanted) const;
  /// Equal for values that differ only in layout, comments, quotes and the order of keys.
  [[nodiscard]] std::size_t digest() const;
  /// The same value, with paths that start from it.
  [[nodiscard]] YamlField as_root() const { return {value_, span_, "", ""}; }

  [[nodiscard]] std::string text(std::string_view otherwise = "") const;
  /// Text in which `{{` can only be a template that was not rendered.
  [[nodiscard]] std::string name(std::string_view otherwise = "") const;
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] Labels labels() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::int64_t integer(std::int64_t otherwise) const;
  /// A 32-bit number that is at least `least`.
  [[nodiscard]] int count(int otherwise, int least = 0) const;
  [[nodiscard]] IntOrPercent int_or_percent(const IntOrPercent& otherwise) const;
  [[nodiscard]] std::int64_t quantity() const;
  [[nodiscard]] Resources resources() const;
  /// One of `words`, and the first if the field is absent or empty.
  [[nodiscard]] std::string word(std::initializer_list<std::string_view> words) const;

  // These never throw: what is of another type counts as absent.

  /// `path` has dots between its keys.
  [[nodiscard]] YamlField at(std::string_view path) const;
  /// The fields of a map or the items of a list, without those that are null.
  [[nodiscard]] std::vector<YamlField> parts() const;
  /// As it is written, whatever its type.
  [[nodiscard]] std::string scalar(std::string_view otherwise = "") const;
  [[nodiscard]] std::optional<double> number() const;
  [[nodiscard]] bool is_true() const;
  /// With the types that kubectl gives its scalars.
  [[nodiscard]] std::string json() const;
  /// As YAML on one line.
  [[nodiscard]] std::string flow_text() const;
  /// The keys and indices that lead from here to `part`; none if it is not below.
  [[nodiscard]] std::vector<std::string> keys_to(const YamlField& part) const;
  /// Null if it is absent.
  [[nodiscard]] const yaml::Value* value() const { return value_; }

  // For the documents of Trawl's own files. `of` is such as "an ignore file".
  void expect_only_keys(const std::vector<std::string>& keys, std::string_view of) const;
  void expect_format(int newest, std::string_view of) const;

  /// Throws InputError for a field that is absent.
  [[nodiscard]] YamlField required() const;
  /// `problem` follows the field's path in the message.
  [[noreturn]] void reject(const std::string& problem, const std::string& hint = "") const;

 private:
  YamlField(const yaml::Value* value, Span span, std::string path, std::string key);

  [[nodiscard]] YamlField child(const yaml::Value* value, Span span, std::string_view key) const;
  void expect(yaml::Value::Kind kind, const char* wanted) const;
  [[noreturn]] void reject_type(const std::string& wanted, const std::string& hint = "") const;

  const yaml::Value* value_;
  Span span_;
  std::string path_;
  std::string key_;
};

}  // namespace trawl::cluster
