#include "live/runs/rig.h"

#include <fmt/format.h>

#include <fstream>

#include "live/control_plane/kubelets.h"
#include "live/processes/environment.h"
#include "support/diagnostic.h"
#include "support/files.h"

namespace trawl::live {
namespace {

namespace fs = std::filesystem;
using std::chrono::milliseconds;

constexpr SizeLimit output_limit = {std::size_t{16} << 20, "a command's output"};

int webhook_port_of(const Test& test) {
  if (!test.has_webhooks()) {
    return 0;
  }
  return test.webhook_port == 0 ? free_port() : test.webhook_port;
}

}  // namespace

void reject_at(const Place& place, const std::string& message, const std::string& hint) {
  throw InputError({{}, fmt::format("{}: {}", place.text(), message), hint});
}

Rig::Rig(const Site& site, const Test& test, Secrets& secrets, int job)
    : site_(site),
      test_(test),
      secrets_(secrets),
      folder_(site.workspace.folder() / std::to_string(job)),
      webhook_port_(webhook_port_of(test)),
      variables_{{"TRAWL_JOB", std::to_string(job)},
                 {"TRAWL_HELPER_PORT", std::to_string(free_port())},
                 {"TRAWL_HELPER_DIR", folder_ / "helper"},
                 {"TRAWL_WEBHOOK_PORT", std::to_string(webhook_port_)}},
      servers_(site, folder_ / "servers"),
      api_(servers_.client()) {
  secrets.add(text_at(parse_or_null(servers_.kubeconfig())["users"][0], "user/token"));
  fs::create_directories(folder_ / "helper");
  fs::create_directories(folder_ / "tmp");
  command_environment_ = sealed_environment(folder_ / "home", servers_.kubeconfig());
  command_environment_["TMPDIR"] = folder_ / "tmp";
  command_environment_["NAMESPACE"] = test_namespace;

  install_crds();
  install_namespaces();
  for (int number = 1; number <= test.surroundings.nodes; ++number) {
    install({stand_in_node(number), {test.path, 1}});
  }
  for (const Manifest& manifest : test.setup) {
    install(manifest);
  }
  for (Manifest manifest : test.webhooks) {
    for (Json& webhook : manifest.object["webhooks"]) {
      if (webhook.is_object()) {
        webhook["clientConfig"] = client_config(at(webhook, "clientConfig"));
      }
    }
    install(manifest);
  }
  servers_.start_stock_components(test.surroundings);
  if (!test.helper.serve.arguments.empty()) {
    servers_.start("the helper", launch_of(test.helper.serve));
  }
  servers_.store().remember();
  observer_.emplace(test, api_.all_plurals(), [this](const Json& object) { return api_.plural_of(object); });
}

void Rig::install(const Manifest& manifest) {
  if (const Answer answer = api_.apply(manifest.object); !answer.is_success()) {
    reject_at(manifest.place, fmt::format("cannot install {}: {}", id_of(manifest.object).text(),
                                          secrets_.hide(answer.message())));
  }
}

/// The path stays, and the rest now names the controller on loopback.
Json Rig::client_config(const Json& given) const {
  const std::string url = text_at(given, "url");
  const std::size_t path_start = url.find('/', std::string_view("https://").size());
  const std::string path =
      path_start == std::string::npos ? text_at(given, "service/path") : url.substr(path_start);
  return {{"url", fmt::format("https://127.0.0.1:{}{}", webhook_port_, path)},
          {"caBundle", to_base64(site_.credentials.authority)}};
}

void Rig::install_crds() {
  for (Manifest crd : test_.crds) {
    if (at(crd.object, "spec/conversion/webhook").is_object()) {
      Json& config = crd.object["spec"]["conversion"]["webhook"]["clientConfig"];
      config = client_config(config);
    }
    install(crd);
  }
  for (const Manifest& crd : test_.crds) {
    for (const Json& version : at(crd.object, "spec/versions")) {
      const Json any = {{"apiVersion", text_at(crd.object, "spec/group") + "/" + text_at(version, "name")},
                        {"kind", at(crd.object, "spec/names/kind")}};
      servers_.wait_until("the CRD at " + crd.place.text(),
                          [&] { return at(version, "served") != true || api_.find(any).is_success(); });
    }
  }
}

/// Those that objects name, and that the test does not make itself.
void Rig::install_namespaces() {
  std::map<std::string, Place> named;
  std::set<std::string> made;
  // A command may make any, and would fail if that were there already.
  bool follows_command = false;
  const auto look_at = [&](const Manifest& manifest) {
    const ObjectId id = id_of(manifest.object);
    if (id.kind == "Namespace") {
      made.insert(id.name);
    } else if (!id.name_space.empty() && !made.contains(id.name_space) && !follows_command) {
      named.emplace(id.name_space, manifest.place);
    }
  };
  std::ranges::for_each(test_.setup, look_at);
  for (const Stage& stage : test_.stages) {
    for (const TestStep& step : stage.actions) {
      follows_command = follows_command || step.kind == TestStep::Kind::Command;
      std::ranges::for_each(step.manifests, look_at);
    }
  }
  for (const auto& [name, place] : named) {
    install({{{"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", {{"name", name}}}}, place});
  }
}

Launch Rig::launch_of(const ShellCommand& command) const {
  Launch launch{expand_variables(command.arguments, variables_), command_environment_, command.folder};
  for (const auto& [name, value] : variables_) {
    launch.environment[name] = value;
  }
  // kubectl is often beside the servers.
  launch.environment["PATH"] += ":" + fs::path(site_.programs.at("kube-apiserver")).parent_path().string();
  return launch;
}

Launch Rig::controller_launch(const std::vector<std::string>& command, const std::string& kubeconfig) {
  // Where controller-runtime looks, below the folder for temporary files.
  const fs::path certificates = folder_ / "run/tmp/k8s-webhook-server/serving-certs";
  if (webhook_port_ != 0 && fs::create_directories(certificates)) {
    std::ofstream(certificates / "tls.crt") << site_.credentials.certificate;
    std::ofstream(certificates / "tls.key") << site_.credentials.key;
  }
  Environment environment = sealed_environment(folder_ / fmt::format("run/home-{}", ++launches_), kubeconfig);
  Environment own = variables_;
  own.insert({{"KUBECONFIG", environment["KUBECONFIG"]},
              {"TMPDIR", folder_ / "run/tmp"},
              {"TRAWL_CERT_DIR", certificates},
              {"TRAWL_PORT", std::to_string(free_port())}});
  for (const auto& [name, value] : own) {
    environment[name] = value;
  }
  return {.arguments = expand_variables(command, own), .environment = environment, .log = controller_log()};
}

CommandResult Rig::run_command(const ShellCommand& command, Duration limit,
                               const std::function<void()>& meanwhile) {
  Launch launch = launch_of(command);
  launch.log = folder_ / "command.log";
  launch.output = folder_ / "command.out";
  std::ofstream(launch.log).close();
  std::ofstream(launch.output).close();
  std::optional<int> status;
  bool is_too_long = false;
  {
    Process process(site_.workspace, launch);
    for (const auto start = Clock::now();
         !(status = process.status()) && !is_too_long && Clock::now() - start < limit;) {
      meanwhile();
      is_too_long = fs::file_size(launch.output) > output_limit.bytes;
    }
  }
  servers_.check();
  if (is_too_long || fs::file_size(launch.output) > output_limit.bytes) {
    return {fmt::format("prints over the limit of {} MiB", output_limit.bytes >> 20)};
  }
  CommandResult result{"", read_file(launch.output, output_limit), log_tail(launch.log)};
  if (status != 0) {
    result.failure = status ? ending_text(*status) : "does not end within " + seconds_text(limit);
  }
  return result;
}

std::string Rig::run_helper(const ShellCommand& command, const char* name, Duration retries_for) {
  const auto pause = [] { std::this_thread::sleep_for(milliseconds(2)); };
  for (const Clock::time_point start = Clock::now();; std::this_thread::sleep_for(milliseconds(100))) {
    const CommandResult result = run_command(command, test_.timeout, pause);
    if (result.failure.empty()) {
      return result.output;
    }
    if (Clock::now() - start >= retries_for) {
      reject_at(command.place, fmt::format("the helper's {} {}", name, result.failure),
                fmt::format("{}", fmt::join(secrets_.last_lines(result.log, 3), " ")));
    }
  }
}

void Rig::reset() {
  constexpr int most_rounds = 100;
  const Surroundings& around = test_.surroundings;
  const bool may_react = around.has_scheduler || !around.controllers.empty();
  for (int round = 0; servers_.store().restore(); ++round) {
    if (round == most_rounds) {
      throw SurroundingsFailed("the cluster keeps changing with no controller running");
    }
    servers_.wait_for_rest(milliseconds(may_react ? 50 : 10));
  }
  if (!test_.helper.reset.arguments.empty()) {
    // The helper may still be starting.
    run_helper(test_.helper.reset, "reset", test_.timeout);
  }
  remove_folder(folder_ / "run");
  fs::create_directories(folder_ / "run/tmp");
}

Json Rig::dump_helper() {
  if (test_.helper.dump.arguments.empty()) {
    return {};
  }
  const std::string output = run_helper(test_.helper.dump, "dump", {});
  const Json dump = parse_or_null(output);
  return dump.is_null() ? Json(output) : dump;
}

}  // namespace trawl::live
