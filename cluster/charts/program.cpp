#include "cluster/charts/program.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/string.hpp>
#include <chrono>
#include <csignal>
#include <cstring>
#include <system_error>

#include "cluster/objects/limits.h"
#include "support/diagnostic.h"
#include "support/terminal.h"
#include "support/text.h"

namespace trawl::cluster {
namespace {

/// What a child writes to one of its descriptors.
class Capture {
 public:
  Capture() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    }
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    close_end(0);
    close_end(1);
  }

  [[nodiscard]] int end(std::size_t which) const { return ends_.at(which); }
  [[nodiscard]] std::string& text() { return text_; }

  void close_end(std::size_t which) {
    if (ends_.at(which) >= 0) {
      close(std::exchange(ends_.at(which), -1));
    }
  }

  void read_some() {
    std::array<char, 1 << 16> buffer{};
    const ssize_t count = read(end(0), buffer.data(), buffer.size());
    if (count > 0) {
      text_.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (count == 0 || errno != EINTR) {
      close_end(0);
    }
  }

 private:
  std::array<int, 2> ends_{};
  std::string text_;
};

/// Returns the limit that was passed, if one was.
std::string read_to_the_end(Capture& output, Capture& errors) {
  using std::chrono::steady_clock;
  const auto deadline = steady_clock::now() + std::chrono::seconds(limits::render_seconds);
  while (output.end(0) >= 0 || errors.end(0) >= 0) {
    std::array<pollfd, 2> waiting = {{{output.end(0), POLLIN}, {errors.end(0), POLLIN}}};
    poll(waiting.data(), waiting.size(), 1000);
    for (std::size_t index = 0; index < waiting.size(); ++index) {
      if (waiting.at(index).revents != 0) {
        (index == 0 ? output : errors).read_some();
      }
    }
    if (output.text().size() + errors.text().size() > limits::file_bytes) {
      return fmt::format("{} MiB of output", limits::file_bytes >> 20);
    }
    if (steady_clock::now() > deadline) {
      return fmt::format("{} seconds", limits::render_seconds);
    }
  }
  return "";
}

pid_t start(std::vector<std::string>& command, std::vector<std::string>& defaults, const Capture& output,
            const Capture& errors) {
  std::vector<char*> arguments;
  std::ranges::transform(command, std::back_inserter(arguments),
                         [](std::string& word) { return word.data(); });
  arguments.push_back(nullptr);
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.push_back(*variable);
  }
  for (std::string& variable : defaults) {
    if (std::getenv(variable.substr(0, variable.find('=')).c_str()) == nullptr) {
      variables.push_back(variable.data());
    }
  }
  variables.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.end(1), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.end(1), STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError({{},
                      fmt::format("cannot run {}, which renders {}: {}", command.front(), command.back(),
                                  std::strerror(error)),
                      fmt::format("put {} on your PATH, or give Trawl the rendered YAML", command.front())});
  }
  return child;
}

}  // namespace

std::string output_of(std::vector<std::string> command, std::vector<std::string> defaults) {
  Capture output;
  Capture errors;
  const pid_t child = start(command, defaults, output, errors);
  output.close_end(1);
  errors.close_end(1);
  const std::string limit = read_to_the_end(output, errors);
  if (!limit.empty()) {
    kill(child, SIGKILL);
  }
  int status = 1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  const std::string name = fmt::format("'{} {}'", command.at(0), command.at(1));
  if (!limit.empty()) {
    throw InputError({{}, fmt::format("{} of {} is over the limit of {}", name, command.back(), limit), ""});
  }
  if (status != 0) {
    std::vector<std::string> lines;
    for (const std::string& line :
         boost::split(lines, boost::trim_copy(errors.text()), boost::is_any_of("\n"))) {
      print_error(printable(line) + "\n");
    }
    throw InputError({{}, fmt::format("{} failed on {}", name, command.back()), ""});
  }
  return std::move(output.text());
}

}  // namespace trawl::cluster
