// A workload can start from nothing if each webhook that must admit its pods is served by one that can. That
// is a least fixed point, so webhooks that must admit each other's pods are found too.
#include "cluster/manifests/resolve/webhooks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cluster/objects/kinds.h"

namespace trawl::cluster {
namespace {

struct Webhook {
  const Document* configuration = nullptr;
  YamlField field;
  /// The members that its Service selects.
  std::vector<std::size_t> servers;
  /// That of its Service, in which the servers must be even if they name none.
  std::string name_space;
};

bool lists(const YamlField& list, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(
      list.parts(), [&](const YamlField& item) { return std::ranges::count(wanted, item.scalar()) != 0; });
}

bool guards_new_pods(const YamlField& rule) {
  return lists(rule.at("operations"), {"CREATE", "*"}) && lists(rule.at("apiGroups"), {"", "*"}) &&
         lists(rule.at("apiVersions"), {"v1", "*"}) &&
         lists(rule.at("resources"), {"pods", "pods/*", "*", "*/*"}) &&
         rule.at("scope").scalar() != "Cluster";
}

bool fails_closed(const Document& configuration, const YamlField& webhook) {
  return webhook.at("failurePolicy").scalar(configuration.api_version.ends_with("/v1") ? "Fail" : "Ignore") ==
         "Fail";
}

/// An absent one matches everything.
Selector selector_in(const YamlField& field) {
  try {
    return read_selector(field).value_or(Selector());
  } catch (const UnusableObject&) {
    return {};
  }
}

class Deadlocks {
 public:
  Deadlocks(const Objects& objects, std::vector<Member>& members, Guesses& guesses)
      : objects_(objects), members_(members), guesses_(guesses) {
    std::map<ObjectName, const Document*> configurations;
    for (const Document& document : objects.documents) {
      if (document.group() == "admissionregistration.k8s.io" &&
          document.meta.kind.ends_with("WebhookConfiguration")) {
        configurations[name_of(document.meta)] = &document;
      }
    }
    for (const auto& [name, configuration] : configurations) {
      for (const YamlField& field : configuration->root().at("webhooks").parts()) {
        if (fails_closed(*configuration, field) &&
            std::ranges::any_of(field.at("rules").parts(), guards_new_pods)) {
          add_webhook(*configuration, field);
        }
      }
    }
  }

  void refuse() {
    // For each server, the webhooks that it waits for.
    std::map<std::size_t, std::vector<const Webhook*>> waiting;
    for (const auto& [server, name_space] : namespaces_) {
      for (const Webhook& webhook : webhooks_) {
        if (must_admit(webhook, server)) {
          waiting[server].push_back(&webhook);
        }
      }
    }
    const auto is_served = [&](const Webhook* webhook) {
      return std::ranges::any_of(webhook->servers,
                                 [&](std::size_t server) { return !waiting.contains(server); });
    };
    const auto can_start = [&](const auto& entry) { return std::ranges::all_of(entry.second, is_served); };
    for (auto next = waiting.begin(); (next = std::ranges::find_if(waiting, can_start)) != waiting.end();) {
      waiting.erase(next);
    }
    for (const auto& [server, webhooks] : waiting) {
      if (!members_[server].refusal) {
        members_[server].refusal = refusal_by(**std::ranges::find_if_not(webhooks, is_served), server);
      }
    }
  }

 private:
  /// One that nothing in the input serves is taken to be up.
  void add_webhook(const Document& configuration, const YamlField& field) {
    const YamlField reference = field.at("clientConfig.service");
    Webhook webhook{&configuration, field, {}, reference.at("namespace").scalar()};
    const auto service =
        std::find_if(objects_.documents.rbegin(), objects_.documents.rend(), [&](const Document& each) {
          const bool may_be_there = each.meta.omits_namespace && !objects_.home_namespace;
          return each.meta.kind == "Service" && each.group().empty() &&
                 each.meta.name == reference.at("name").scalar() &&
                 (each.meta.name_space == webhook.name_space || may_be_there);
        });
    if (service == objects_.documents.rend()) {
      return;
    }
    const Selector selector = read_label_map(service->root().at("spec.selector"));
    for (std::size_t index = 0; index < members_.size() && !selector.requirements.empty(); ++index) {
      const Member& member = members_[index];
      if (member.workload.meta.name_space == service->meta.name_space && !member.is_job() &&
          member.most_replicas(1) > 0 && selector.matches(member.workload.pod.labels)) {
        webhook.servers.push_back(index);
        namespaces_[index] = webhook.name_space;
      }
    }
    if (!webhook.servers.empty()) {
      webhooks_.push_back(std::move(webhook));
    }
  }

  bool must_admit(const Webhook& webhook, std::size_t server) {
    const Member& member = members_[server];
    const std::string& name_space = namespaces_.at(server);
    Labels labels = member.namespace_labels;
    labels[namespace_name_label] = name_space;
    const Selector namespaces = selector_in(webhook.field.at("namespaceSelector"));
    if (!selector_in(webhook.field.at("objectSelector")).matches(member.workload.pod.labels) ||
        !namespaces.matches(labels)) {
      return false;
    }
    const std::string name = webhook.field.at("name").scalar();
    const auto is_declared = [&](const Namespace& each) { return each.meta.name == name_space; };
    const auto exemption = std::ranges::find_if(
        namespaces.requirements, [](const Requirement& each) { return each.key != namespace_name_label; });
    if (exemption != namespaces.requirements.end() &&
        std::ranges::none_of(objects_.namespaces, is_declared) &&
        guesses_.ask(
            {.lack = fmt::format("Namespace {} is not in the input", name_space),
             .name_space = name,
             .possibilities = {fmt::format("it has no label {}", exemption->key),
                               fmt::format("its label {} exempts it from webhook {}", exemption->key, name)},
             .remedy = "add the Namespace with its labels",
             .place = exemption->place},
            member.position) != 0) {
      return false;
    }
    const YamlField conditions = webhook.field.at("matchConditions");
    return conditions.parts().empty() ||
           guesses_.ask({.lack = fmt::format("the matchConditions of webhook {} are not evaluated", name),
                         .name_space = member.workload.meta.name,
                         .possibilities = {"they match its pods", "they do not"},
                         .remedy = "exempt its pods with namespaceSelector or objectSelector too",
                         .place = conditions.place()},
                        member.position) == 0;
  }

  /// The first pods may be made before the webhook is, so it is not certain.
  [[nodiscard]] Refusal refusal_by(const Webhook& webhook, std::size_t server) const {
    const std::string why =
        std::ranges::count(webhook.servers, server) != 0
            ? "its own pods, so once none runs, none can be made"
            : fmt::format("its pods, and is served by {}, which cannot start without a webhook either",
                          title_of(members_[webhook.servers.front()].workload.meta));
    return {"api-server",
            fmt::format("webhook {} of {} fails closed and must admit {}", webhook.field.at("name").scalar(),
                        title_of(webhook.configuration->meta), why),
            webhook.field.at("failurePolicy").place(), false};
  }

  static constexpr const char* namespace_name_label = "kubernetes.io/metadata.name";

  const Objects& objects_;
  std::vector<Member>& members_;
  Guesses& guesses_;
  std::vector<Webhook> webhooks_;
  /// Of each member that serves one.
  std::map<std::size_t, std::string> namespaces_;
};

}  // namespace

void refuse_webhook_deadlocks(const Objects& objects, std::vector<Member>& members, Guesses& guesses) {
  Deadlocks(objects, members, guesses).refuse();
}

}  // namespace trawl::cluster
