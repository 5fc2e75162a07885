#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "cli/usage/usage.h"

namespace trawl::cli {
namespace {

/// What a shell can offer for a value.
enum class Offer : std::uint8_t { Nothing, Words, Folders, Files };

Offer offer_for(const UsageParameter& parameter) {
  const auto mentions = [&](const char* word) { return parameter.value.find(word) != std::string::npos; };
  if (mentions("|")) {
    return Offer::Words;
  }
  if (mentions("DIR")) {
    return Offer::Folders;
  }
  return parameter.flag.empty() || mentions("FILE") || mentions("PATH") ? Offer::Files : Offer::Nothing;
}

std::string words_of(const UsageParameter& parameter) {
  std::string words = parameter.value;
  std::ranges::replace(words, '|', ' ');
  return words;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string result;
  for (const char character : text) {
    result += special.find(character) == std::string_view::npos ? "" : "\\";
    result += character;
  }
  return result;
}

std::string flag_names(const Usage& command) {
  std::vector<std::string> names;
  std::ranges::transform(command.flags, std::back_inserter(names), &UsageParameter::flag);
  return fmt::format("{}", fmt::join(names, " "));
}

/// The arguments of `compgen`.
std::string bash_offer(const UsageParameter& parameter) {
  switch (offer_for(parameter)) {
    case Offer::Words:
      return fmt::format("-W '{}'", words_of(parameter));
    case Offer::Folders:
      return "-d";
    case Offer::Files:
      return "-f";
    case Offer::Nothing:
      break;
  }
  return "-W ''";
}

std::string bash_case(const Usage& command) {
  std::string text = fmt::format("    {})\n      case $previous in\n", command.name);
  for (const UsageParameter& flag : command.flags) {
    if (!flag.value.empty()) {
      text += fmt::format("        {}) offer=({}) ;;\n", flag.flag, bash_offer(flag));
    }
  }
  const std::string flags = fmt::format("-W '{}'", flag_names(command));
  const std::string arguments = command.arguments.empty() ? flags : bash_offer(command.arguments.front());
  return text +
         fmt::format("        *) [[ $current == -* ]] && offer=({}) || offer=({}) ;;\n      esac\n      ;;\n",
                     flags, arguments);
}

std::string zsh_quoted(std::string_view text) {
  return fmt::format("\"{}\"", with_backslashes(text, "\\\"$`"));
}

/// How `_arguments` describes a value.
std::string zsh_value(const UsageParameter& parameter) {
  const std::string message = ":" + with_backslashes(parameter.value, ":") + ":";
  switch (offer_for(parameter)) {
    case Offer::Words:
      return fmt::format("{}({})", message, words_of(parameter));
    case Offer::Folders:
      return message + "_files -/";
    case Offer::Files:
      return message + "_files";
    case Offer::Nothing:
      break;
  }
  return message + " ";
}

std::string zsh_specifications(const Usage& command) {
  std::string text;
  for (const UsageParameter& flag : command.flags) {
    const bool has_value = !flag.value.empty();
    const std::string specification =
        fmt::format("{}{}{}[{}]{}", flag.repeats ? "*" : "", flag.flag,
                    has_value && flag.flag.starts_with("--") ? "=" : "", with_backslashes(flag.help, "[]\\"),
                    has_value ? zsh_value(flag) : "");
    text += " \\\n      " + zsh_quoted(specification);
  }
  for (const UsageParameter& argument : command.arguments) {
    const char* count = argument.is_required ? "" : ":";
    text += " \\\n      " + zsh_quoted((argument.repeats ? "*" : count) + zsh_value(argument));
  }
  return text;
}

std::string fish_quoted(std::string_view text) {
  return fmt::format("'{}'", with_backslashes(text, "\\'"));
}

/// The options of `complete`.
std::string fish_offer(const UsageParameter& parameter) {
  switch (offer_for(parameter)) {
    case Offer::Words:
      return " -f -a " + fish_quoted(words_of(parameter));
    case Offer::Folders:
      return " -f -a '(__fish_complete_directories)'";
    case Offer::Files:
      return " -F";
    case Offer::Nothing:
      break;
  }
  return " -f";
}

std::string fish_lines(const Usage& command, const std::string& condition) {
  const std::string start = "complete -c trawl -n " + fish_quoted(condition);
  std::string text;
  // Files are what fish offers unasked, and forcing them would add them to every flag's values.
  if (command.arguments.empty()) {
    text = start + " -f\n";
  } else if (offer_for(command.arguments.front()) != Offer::Files) {
    text = start + fish_offer(command.arguments.front()) + "\n";
  }
  for (const UsageParameter& flag : command.flags) {
    const bool is_long = flag.flag.starts_with("--");
    text += fmt::format("{} {} {}{} -d {}\n", start, is_long ? "-l" : "-s", flag.flag.substr(is_long ? 2 : 1),
                        flag.value.empty() ? "" : " -r" + fish_offer(flag), fish_quoted(flag.help));
  }
  return text;
}

}  // namespace

std::string bash_completion(const Usage& program) {
  std::string cases;
  std::string first_words;
  for (const Usage& command : program.commands) {
    cases += bash_case(command);
    first_words += command.name + " ";
  }
  return fmt::format(R"sh(# Written by `trawl completion bash`.
_trawl() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} offer=(-W '')
  # Bash splits --flag=value into three words.
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  fi
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then
    offer=(-W '{}{}')
  fi
  if [[ ${{offer[0]}} != -W ]]; then
    compopt -o filenames 2>/dev/null
  fi
  COMPREPLY=()
  local word
  while IFS= read -r word; do
    COMPREPLY+=("$word")
  done < <(compgen "${{offer[@]}}" -- "$current")
}}
complete -F _trawl trawl
)sh",
                     cases, first_words, flag_names(program));
}

std::string zsh_completion(const Usage& program) {
  std::string commands;
  std::string cases;
  for (const Usage& command : program.commands) {
    commands += fmt::format("    {}\n", zsh_quoted(command.name + ":" + command.job));
    cases += fmt::format("    {}) _arguments{} ;;\n", command.name, zsh_specifications(command));
  }
  return fmt::format(R"sh(#compdef trawl
# Written by `trawl completion zsh`.
_trawl() {{
  local -a commands=(
{}  )
  if ((CURRENT == 2)); then
    _arguments{} \
      ':command:{{_describe command commands}}'
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}

if [[ $funcstack[1] == _trawl ]]; then
  _trawl "$@"
else
  compdef _trawl trawl
fi
)sh",
                     commands, zsh_specifications(program), cases);
}

std::string fish_completion(const Usage& program) {
  std::string text = R"sh(# Written by `trawl completion fish`.
function __trawl_command_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end
)sh";
  text += fish_lines(program, "__trawl_command_is");
  for (const Usage& command : program.commands) {
    text += fmt::format("complete -c trawl -n __trawl_command_is -a {} -d {}\n", command.name,
                        fish_quoted(command.job));
    text += fish_lines(command, "__trawl_command_is " + command.name);
  }
  return text;
}

}  // namespace trawl::cli
