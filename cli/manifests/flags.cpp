#include "cli/manifests/flags.h"

#include <memory>

#include "cli/manifests/command.h"
#include "support/diagnostic.h"
#include "support/quantities.h"

namespace trawl::cli {
namespace {

constexpr int most_nodes = 1000;

void add_options(Flags& flags, cluster::ManifestOptions& options) {
  flags.count("--nodes", most_nodes, "Workers in each pool, unless the input has Nodes (3)", options.nodes);
  flags.repeated("--singleton", "KIND/NAME", "Two pods of this workload must never run at once",
                 options.singletons);
  flags.repeated("--rule", "NAME", "Check only this rule", options.rules);
  flags.quantity("--max-states", "1M", "The budget of states for each workload and rule",
                 [&options](const std::string& text) {
                   options.max_states = parse_count(text).value_or(0);
                   return options.max_states != 0;
                 });
  flags.choice("--shortcuts", {{"on", true}, {"off", false}},
               "Decide by counting and splitting where that is sound (on)", options.shortcuts);
  flags.threads(options.threads);
}

void check_namespace(const std::string& name) {
  constexpr std::size_t longest = 63;
  if (name.empty() || name.size() > longest || name.starts_with('-') || name.ends_with('-') ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    throw model::InputError({{},
                             "--namespace takes the name of a namespace",
                             "one has up to 63 lower-case letters, digits and dashes"});
  }
}

}  // namespace

Run declare_manifests(Flags& flags) {
  const auto request = std::make_shared<ManifestsRequest>();
  flags.arguments("PATH", Flags::Need::Required, "Files, folders, or - for standard input", request->paths);
  flags.text("--namespace", "NAME", "Where objects that name no namespace go (the one that the rest name)",
             request->name_space);
  add_options(flags, request->options);
  flags.choice("--fail-on", {{"error", false}, {"warning", true}},
               "The least finding that gives exit status 1 (error)", request->fails_on_warning);
  flags.repeated("--ignore", "FILE", "Let the findings and gaps that this file lists pass",
                 request->ignore_files);
  flags.text("--write-baseline", "FILE", "Add today's findings and gaps to this file, for --ignore",
             request->baseline);
  flags.format(Format::Sarif, request->format);
  flags.repeated(
      "--trace", "FILE",
      "Write a finding's trace as .txt, .md, .html, .mmd or .dot, or as .sh to try it on a cluster",
      request->traces);
  flags.text("--trace-of", "KIND/NAME", "The workload whose finding --trace writes (the first error)",
             request->traced_workload);
  flags.text("--emit-model", "DIR", "Write the models that were checked there", request->model_folder);
  return [request] {
    check_namespace(request->name_space.value_or("default"));
    return run_manifests(*request);
  };
}

}  // namespace trawl::cli
