// The controls of the Pod Security Standards, with the versions in which each came or was relaxed.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cluster/objects/kinds.h"

namespace trawl::cluster {
namespace {

/// The minor version from which each value is allowed.
using AllowedSince = std::map<std::string, int>;

class SecurityAudit {
 public:
  explicit SecurityAudit(const YamlField& holder)
      : annotations_(holder["metadata"]["annotations"]),
        spec_(holder["spec"]),
        pod_(spec_["securityContext"]) {}

  std::vector<SecurityBreach> run() && {
    for (const char* key : {"hostNetwork", "hostPID", "hostIPC"}) {
      forbid_true(spec_[key]);
    }
    check_context(pod_);
    check_sysctls();
    check_annotations();
    for (const YamlField& volume : spec_["volumes"].items()) {
      check_volume(volume);
    }
    for (const char* list : {"initContainers", "containers", "ephemeralContainers"}) {
      for (const YamlField& container : spec_[list].items()) {
        check_baseline(container);
        check_restricted(container);
      }
    }
    return std::move(breaches_);
  }

 private:
  using enum SecurityLevel;
  static constexpr int never = INT32_MAX;

  void add(SecurityLevel level, const YamlField& field, std::string what, int since = 0, int before = never) {
    breaches_.push_back({level, std::move(what), field.place(), since, before});
  }

  void forbid_true(const YamlField& field) {
    if (field.flag()) {
      add(Baseline, field, field.key() + ": true");
    }
  }

  void allow_only(const YamlField& field, const char* title, const AllowedSince& allowed) {
    const auto found = allowed.find(field.name());
    if (field && (found == allowed.end() || found->second > 0)) {
      add(Baseline, field, fmt::format("{} {}", title, field.name()), 0,
          found == allowed.end() ? never : found->second);
    }
  }

  /// From 1.25 on, Windows pods are spared the restricted controls that only Linux has.
  [[nodiscard]] int linux_controls_end() const {
    return spec_["os"]["name"].name() == "windows" ? 25 : never;
  }
  /// From 1.35 on, a pod in a user namespace of its own may be root there.
  [[nodiscard]] int root_controls_end() const {
    return spec_["hostUsers"] && !spec_["hostUsers"].flag() ? 35 : never;
  }

  /// What the securityContext of a pod and that of a container have in common.
  void check_context(const YamlField& context) {
    forbid_true(context["windowsOptions"]["hostProcess"]);
    allow_only(context["appArmorProfile"]["type"], "appArmorProfile",
               {{"RuntimeDefault", 0}, {"Localhost", 0}});
    const YamlField selinux = context["seLinuxOptions"];
    allow_only(selinux["type"], "the SELinux type",
               {{"", 0},
                {"container_t", 0},
                {"container_init_t", 0},
                {"container_kvm_t", 0},
                {"container_engine_t", 31}});
    allow_only(selinux["user"], "the SELinux user", {{"", 0}});
    allow_only(selinux["role"], "the SELinux role", {{"", 0}});

    const YamlField seccomp = context["seccompProfile"]["type"];
    if (seccomp && seccomp.name() != "RuntimeDefault" && seccomp.name() != "Localhost") {
      add(Baseline, seccomp, "seccompProfile " + seccomp.name(), 19);
    }
    if (context["runAsNonRoot"] && !context["runAsNonRoot"].flag()) {
      add(Restricted, context["runAsNonRoot"], "runAsNonRoot: false", 0, root_controls_end());
    }
    if (context["runAsUser"].integer(1) == 0) {
      add(Restricted, context["runAsUser"], "runAsUser: 0", 23, root_controls_end());
    }
  }

  void check_sysctls() {
    static const AllowedSince safe = {{"kernel.shm_rmid_forced", 0},
                                      {"net.ipv4.ip_local_port_range", 0},
                                      {"net.ipv4.ip_unprivileged_port_start", 0},
                                      {"net.ipv4.ping_group_range", 0},
                                      {"net.ipv4.tcp_syncookies", 0},
                                      {"net.ipv4.ip_local_reserved_ports", 27},
                                      {"net.ipv4.tcp_fin_timeout", 29},
                                      {"net.ipv4.tcp_keepalive_intvl", 29},
                                      {"net.ipv4.tcp_keepalive_probes", 29},
                                      {"net.ipv4.tcp_keepalive_time", 29},
                                      {"net.ipv4.tcp_rmem", 32},
                                      {"net.ipv4.tcp_wmem", 32},
                                      {"net.ipv4.tcp_notsent_lowat", 37},
                                      {"net.ipv4.tcp_slow_start_after_idle", 37}};
    for (const YamlField& sysctl : pod_["sysctls"].items()) {
      allow_only(sysctl["name"], "the sysctl", safe);
    }
  }

  void check_annotations() {
    for (const YamlField& annotation : annotations_.fields()) {
      const std::string& key = annotation.key();
      const bool is_apparmor = key.starts_with("container.apparmor.security.beta.kubernetes.io/");
      if (!is_apparmor && key != "seccomp.security.alpha.kubernetes.io/pod" &&
          !key.starts_with("container.seccomp.security.alpha.kubernetes.io/")) {
        continue;
      }
      const std::string value = annotation.name("runtime/default");
      if (value != "runtime/default" && !value.starts_with("localhost/") &&
          (is_apparmor || value != "docker/default")) {
        add(Baseline, annotation,
            fmt::format("the {} profile {}", is_apparmor ? "AppArmor" : "seccomp", value), 0,
            is_apparmor ? never : 19);
      }
    }
  }

  void check_volume(const YamlField& volume) {
    static const std::set<std::string> allowed = {
        "configMap", "csi",  "downwardAPI",           "emptyDir",  "ephemeral",
        "image",     "name", "persistentVolumeClaim", "projected", "secret"};
    for (const YamlField& source : volume.fields()) {
      if (source.is_map() && !allowed.contains(source.key())) {
        add(source.key() == "hostPath" ? Baseline : Restricted, source,
            fmt::format("the {} volume {}", source.key(), volume["name"].name()));
      }
    }
  }

  void check_baseline(const YamlField& container) {
    static const AllowedSince capabilities = {
        {"AUDIT_WRITE", 0}, {"CHOWN", 0},  {"DAC_OVERRIDE", 0},     {"FOWNER", 0},  {"FSETID", 0},
        {"KILL", 0},        {"MKNOD", 0},  {"NET_BIND_SERVICE", 0}, {"SETFCAP", 0}, {"SETGID", 0},
        {"SETPCAP", 0},     {"SETUID", 0}, {"SYS_CHROOT", 0}};
    const YamlField context = container["securityContext"];
    check_context(context);
    forbid_true(context["privileged"]);
    for (const YamlField& capability : context["capabilities"]["add"].items()) {
      allow_only(capability, "the capability", capabilities);
    }
    if (const YamlField mount = context["procMount"]; mount.name("Default") != "Default") {
      add(Baseline, mount, "procMount: " + mount.name(), 0, root_controls_end());
      add(Restricted, mount, "procMount: " + mount.name(), root_controls_end());
    }
    for (const YamlField& port : container["ports"].items()) {
      if (const int number = port["hostPort"].count(0); number != 0) {
        add(Baseline, port["hostPort"], fmt::format("hostPort: {}", number));
      }
    }
    for (const YamlField& handler :
         {container["livenessProbe"], container["readinessProbe"], container["startupProbe"],
          container["lifecycle"]["postStart"], container["lifecycle"]["preStop"]}) {
      for (const YamlField& host : {handler["httpGet"]["host"], handler["tcpSocket"]["host"]}) {
        if (!host.name().empty()) {
          add(Baseline, host, "a host in " + handler.key(), 34);
        }
      }
    }
  }

  void check_restricted(const YamlField& container) {
    const YamlField context = container["securityContext"];
    const auto lacks = [&](const char* key, const char* setting, int since, int before) {
      add(Restricted, context[key], fmt::format("container {} without {}", container["name"].name(), setting),
          since, before);
    };
    if (!context["allowPrivilegeEscalation"] || context["allowPrivilegeEscalation"].flag()) {
      lacks("allowPrivilegeEscalation", "allowPrivilegeEscalation: false", 8, linux_controls_end());
    }
    if (std::ranges::count(context["capabilities"]["drop"].names(), "ALL") == 0) {
      lacks("capabilities", "capabilities.drop: [ALL]", 22, linux_controls_end());
    }
    for (const YamlField& capability : context["capabilities"]["add"].items()) {
      if (capability.name() != "NET_BIND_SERVICE") {
        add(Restricted, capability, "the capability " + capability.name(), 22, linux_controls_end());
      }
    }
    if (!context["runAsNonRoot"] && !pod_["runAsNonRoot"]) {
      lacks("runAsNonRoot", "runAsNonRoot: true", 0, root_controls_end());
    }
    if (!context["seccompProfile"]["type"] && !pod_["seccompProfile"]["type"]) {
      lacks("seccompProfile", "a seccompProfile", 19, linux_controls_end());
    }
  }

  YamlField annotations_;
  YamlField spec_;
  YamlField pod_;
  std::vector<SecurityBreach> breaches_;
};

}  // namespace

std::vector<SecurityBreach> read_security_breaches(const YamlField& holder) {
  return SecurityAudit(holder).run();
}

}  // namespace trawl::cluster
