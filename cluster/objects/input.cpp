#include "cluster/objects/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>

#include "cluster/objects/limits.h"
#include "model/diagnostic.h"
#include "support/folders.h"

namespace trawl::cluster {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void reject_file(const std::string& path, const std::string& problem) {
  throw model::InputError({{}, fmt::format("cannot read {}: {}", path, problem)});
}

std::string read_bytes(std::FILE* file, const std::string& name) {
  std::string bytes;
  std::array<char, 65536> buffer{};
  while (std::feof(file) == 0) {
    bytes.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
    if (std::ferror(file) != 0) {
      reject_file(name, std::generic_category().message(errno));
    }
    if (bytes.size() > limits::file_bytes) {
      reject_file(name, fmt::format("it is over the limit of {} MiB for one file", limits::file_bytes >> 20));
    }
  }
  return bytes;
}

void append_utf8(std::string& text, std::uint32_t code) {
  constexpr std::array<std::uint32_t, 4> leads = {0x00, 0xC0, 0xE0, 0xF0};
  const int more = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
  text += static_cast<char>(leads[more] | code >> (6 * more));
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80 | (code >> shift & 0x3F));
  }
}

/// A lone surrogate becomes malformed UTF-8, which is then reported with its line.
std::string from_utf16(std::string_view bytes, bool is_big_endian, const std::string& name) {
  if (bytes.size() % 2 != 0) {
    reject_file(name, "it starts as UTF-16, but ends in the middle of a character");
  }
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return is_big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    std::uint32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800 && at + 2 < bytes.size() && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string decoded(std::string bytes, const std::string& name) {
  if (bytes.size() < 2) {
    return bytes;
  }
  const bool is_little_endian = bytes.starts_with("\xFF\xFE") || (bytes[0] != '\0' && bytes[1] == '\0');
  const bool is_big_endian = bytes.starts_with("\xFE\xFF") || (bytes[0] == '\0' && bytes[1] != '\0');
  return is_little_endian || is_big_endian ? from_utf16(bytes, is_big_endian, name) : std::move(bytes);
}

/// Files that were joined with `cat` have byte order marks at the start of later lines too.
std::string with_plain_lines(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    while (text.starts_with(byte_order_mark)) {
      text.remove_prefix(byte_order_mark.size());
    }
    const auto ends_line = [](char byte) { return byte == '\n' || byte == '\r'; };
    const auto length = static_cast<std::size_t>(std::ranges::find_if(text, ends_line) - text.begin());
    result.append(text.substr(0, length)).push_back('\n');
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  }
  return result;
}

void check_characters(const model::Source& source) {
  const std::string_view text = source.text();
  for (std::uint32_t at = 0; at < text.size();) {
    const std::size_t length = text[at] > 0 ? 1 : model::character_length(text.substr(at));
    if (length == 0 || text[at] == '\0') {
      throw model::InputError({{&source, at, at + 1},
                               "this is not text in UTF-8 or UTF-16",
                               "save the file in the encoding UTF-8; unpack it first if it is an archive"});
    }
    at += length;
  }
}

}  // namespace

std::vector<InputFile> input_files(const std::vector<std::string>& paths) {
  std::vector<InputFile> files;
  std::set<fs::path> seen;
  const auto add = [&](const std::string& path, bool is_from_folder) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (seen.insert(error || path == "-" ? fs::path(path) : real).second) {
      files.push_back({path, is_from_folder});
    }
  };
  for (const std::string& path : paths) {
    std::error_code is_missing;
    if (path == "-" || !fs::is_directory(path, is_missing)) {
      add(path, false);
      continue;
    }
    for (const std::string& file : model::files_below(path, {{".yaml", ".yml", ".json"}, true})) {
      add(file, true);
    }
  }
  return files;
}

model::SourcePtr read_text(const std::string& path) {
  const std::string name = path == "-" ? "<stdin>" : path;
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  const File file = path == "-" ? File(stdin, [](std::FILE*) { return 0; })
                                : File(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) {
    reject_file(name, std::generic_category().message(errno));
  }
  model::SourcePtr source =
      model::make_source(name, with_plain_lines(decoded(read_bytes(file.get(), name), name)));
  check_characters(*source);
  return source;
}

}  // namespace trawl::cluster
