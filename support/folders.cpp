#include "support/folders.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <set>

#include "support/diagnostic.h"

namespace trawl {
namespace {

namespace fs = std::filesystem;

class FolderWalk {
 public:
  explicit FolderWalk(const WantedFiles& wanted) : wanted_(wanted) {}

  std::vector<std::string> from(const fs::path& root) {
    for (pending_ = {{root}}; !pending_.empty();) {
      const Entry folder = std::move(pending_.front());
      pending_.pop_front();
      for (const fs::path& path : unseen_contents(folder.path)) {
        visit({path, folder.is_hidden || path.filename().string().starts_with('.')});
      }
    }
    std::ranges::sort(files_);
    return std::move(files_);
  }

 private:
  struct Entry {
    fs::path path;
    bool is_hidden = false;
  };

  [[noreturn]] static void refuse(const fs::path& path, const std::string& problem, std::string hint = {}) {
    throw InputError({{}, fmt::format("cannot read {}: {}", path.string(), problem), std::move(hint)});
  }

  std::set<fs::path> unseen_contents(const fs::path& folder) try {
    if (!seen_.insert(fs::canonical(folder)).second) {
      return {};
    }
    return {fs::directory_iterator(folder), fs::directory_iterator()};
  } catch (const fs::filesystem_error& error) {
    refuse(folder, error.code().message());
  }

  void visit(const Entry& entry) {
    if (entry.is_hidden && wanted_.skips_hidden) {
      return;
    }
    std::error_code error;
    const bool is_link = fs::is_symlink(entry.path, error);
    const fs::file_status status = fs::status(entry.path, error);
    if (error) {
      // Tools leave broken links in hidden places, as locks and in their caches.
      if (!is_link || !entry.is_hidden) {
        refuse(entry.path, is_link ? "its link is broken: " + error.message() : error.message(),
               is_link ? "it may stand for files to check; mend it, remove it, or name the other paths" : "");
      }
    } else if (fs::is_directory(status)) {
      // Links wait, so that a folder goes by its own name if it has one here.
      pending_.insert(is_link ? pending_.end() : pending_.begin(), entry);
    } else if (has_wanted_ending(entry.path)) {
      if (!fs::is_regular_file(status)) {
        refuse(entry.path, "it is not a regular file");
      }
      files_.push_back(entry.path);
    }
  }

  [[nodiscard]] bool has_wanted_ending(const fs::path& path) const {
    std::string ending = path.extension();
    std::ranges::transform(ending, ending.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return std::ranges::count(wanted_.endings, ending) != 0;
  }

  const WantedFiles& wanted_;
  std::deque<Entry> pending_;
  std::set<fs::path> seen_;
  std::vector<std::string> files_;
};

}  // namespace

std::vector<std::string> files_below(const std::string& folder, const WantedFiles& wanted) {
  std::vector<std::string> files = FolderWalk(wanted).from(folder);
  if (files.empty()) {
    throw InputError(
        {{}, fmt::format("there is no {} file in {}", fmt::join(wanted.endings, " or "), folder)});
  }
  return files;
}

}  // namespace trawl
