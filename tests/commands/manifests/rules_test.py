"""For each field that bears on a rule, a manifest that fails and one that passes."""
from commands.manifests.builders import (ZONE, apart, autoscaler, bare_pod, beside, budget, claim, cron_job,
                                         daemon_set, deployment, host_port, job, mounting, node, quota,
                                         recreated, requesting, rolling, singleton, spread, stateful_set,
                                         tainted, workload, zonal_class)
from commands.manifests.case import ManifestTest

PER_REVISION = {"matchLabelKeys": ["pod-template-hash"]}
EVERY_TAINT = {"tolerations": [{"operator": "Exists"}]}


class StrategyTest(ManifestTest):
    def test_max_unavailable_rounds_down(self):
        self.expect([rolling("web", 3, 1, "33%", **apart("web"))], "rollout-stuck web always")
        self.expect([rolling("web", 3, 1, "34%", **apart("web"))])

    def test_two_zeros_let_one_pod_go(self):
        self.expect([rolling("web", 3, 0, "10%", **apart("web"))])

    def test_outage(self):
        self.expect([rolling("web", 2, 0, "100%")], "outage web")
        self.expect([rolling("web", 2, 1, 2)], "outage web sometimes")
        self.expect([rolling("web", 2, 0, "99%")])
        self.expect([recreated("web", 1)])

    def test_workloads_without_rollouts(self):
        self.expect([workload("Deployment", "web", 3, {"paused": True}, **apart("web"))])
        self.expect([workload("ReplicaSet", "web", 3, **apart("web"))])
        self.expect([workload("ReplicaSet", "web", 4, **apart("web"))], "never-ready web always")

    def test_stateful_sets_replace_in_place(self):
        self.expect([stateful_set("db", 3, **apart("db"))])
        self.expect([stateful_set("db", 3, spec={"podManagementPolicy": "Parallel"}, **apart("db"))])
        self.expect([stateful_set("db", 3, spec={"updateStrategy": {"rollingUpdate": {"partition": 2}}})])
        self.expect([stateful_set("db", 4, **apart("db"))], "never-ready db always")

    def test_max_unavailable_of_a_stateful_set(self):
        def objects(unavailable):
            pace = {"updateStrategy": {"rollingUpdate": {"maxUnavailable": unavailable}}}
            return [stateful_set("db", 3, spec=pace), budget("db", maxUnavailable=1)]

        self.expect(objects(3), "outage db")
        self.expect(objects("99%"))

    def test_daemon_set_percentages_round_up(self):
        self.expect([daemon_set("agent", 0, "67%")], "outage agent always")
        self.expect([daemon_set("agent", 0, "66%")])
        self.expect([daemon_set("agent", "1%", 0, **host_port())], "rollout-stuck agent always")
        self.expect([daemon_set("agent", "1%", 0)])


class PlacementTest(ManifestTest):
    def test_host_ports(self):
        self.expect([deployment("web", 3, **host_port())], "rollout-stuck web always")
        self.expect([deployment("web", 2, **host_port())])
        self.expect([deployment("web", 1, **host_port()), daemon_set("agent", **host_port())],
                    "never-ready web sometimes", "never-ready agent sometimes")

    def test_anti_affinity_by_zone(self):
        self.expect([deployment("web", 3, **apart("web", ZONE))], "rollout-stuck web always", nodes=6)
        self.expect([deployment("web", 2, **apart("web", ZONE))], nodes=6)

    def test_anti_affinity_works_both_ways(self):
        self.expect([deployment("web", 1, **apart("agent")), daemon_set("agent")],
                    "never-ready web sometimes", "never-ready agent sometimes")

    def test_affinity(self):
        self.expect([deployment("web", 2, **beside("db")), stateful_set("db", 1)])
        self.expect([deployment("web", 1, **beside("db"), **host_port()), stateful_set("db", 1)],
                    "rollout-stuck web always")
        self.expect([deployment("web", 2, **beside("agent")), daemon_set("agent")])

    def test_requests(self):
        nodes = [node("n1"), node("n2")]
        self.expect([*nodes, deployment("web", 2, **requesting(cpu="2001m"))], "rollout-stuck web always")
        self.expect([*nodes, deployment("web", 2, **requesting(cpu="2"))])
        self.expect([*nodes, daemon_set("agent", **requesting(memory="9Gi"))], "never-ready agent always")
        self.expect([node("n1", pods="1"), deployment("web")], "rollout-stuck web always")

    def test_fragmented_room(self):
        objects = [node("n1"), node("n2"), recreated("big", 1, **requesting(cpu="3")),
                   workload("ReplicaSet", "small", 2, **requesting(cpu="2"))]
        self.expect(objects, "never-ready big sometimes", "outage small always")

    def test_taints(self):
        self.expect([tainted(node("n1"), "NoSchedule"), deployment("web")], "never-ready web always")
        self.expect([tainted(node("n1"), "NoSchedule"), deployment("web", **EVERY_TAINT)])
        self.expect([tainted(node("n1"), "NoSchedule"), deployment("web", nodeName="n1")])
        self.expect([tainted(node("n1"), "PreferNoSchedule"), deployment("web")])
        self.expect([tainted(node("n1"), "NoSchedule"), node("n2"), daemon_set("agent")])
        self.expect([tainted(node("n1"), "NoSchedule"), node("n2"), deployment("web", 2)],
                    "outage web always")

    def test_a_toleration_that_runs_out(self):
        brief = [{"key": "dedicated", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 5}]
        self.expect([tainted(node("n1"), "NoExecute"), deployment("web", tolerations=brief)],
                    "never-settles web always")

    def test_a_kubelet_that_rejects_pods(self):
        self.expect([node("n1"), deployment("web", nodeName="n1", **requesting(cpu="5"))],
                    "never-settles web always")
        self.expect([node("n1"), deployment("web", nodeName="n1", **host_port())], "rollout-stuck web always")


class SpreadTest(ManifestTest):
    def test_min_domains(self):
        self.expect([deployment("web", 4, **spread("web", ZONE, minDomains=4))], "never-ready web always")
        self.expect([deployment("web", 3, **spread("web", ZONE, minDomains=4))], "rollout-stuck web always")
        self.expect([deployment("web", 3, **spread("web", ZONE, minDomains=4, **PER_REVISION))])

    def test_skew(self):
        self.expect([deployment("web", 3, **spread("web", ZONE))], "spread-skew web sometimes")
        self.expect([deployment("web", 3, **spread("web", ZONE, whenUnsatisfiable="ScheduleAnyway"))])
        self.expect([stateful_set("db", 4, **spread("db"))])
        self.expect([recreated("web", 3, **spread("web"))], "outage web always")

    def test_an_empty_selector_counts_no_pods(self):
        self.expect([deployment("web", 4, **spread("web", minDomains=4, labelSelector={}))])

    def test_node_affinity_policy(self):
        def objects(**policy):
            web = stateful_set("db", 2, nodeSelector={ZONE: "east"}, **spread("db", ZONE, **policy))
            return [node("n1"), node("n2"), node("n3", "west"), web]

        self.expect(objects(nodeAffinityPolicy="Ignore"), "never-ready db always")
        self.expect(objects())

    def test_a_cordoned_node_still_counts(self):
        def objects(**policy):
            return [deployment("web", 4, **spread("web", **PER_REVISION, **policy)),
                    budget("web", maxUnavailable=1)]

        report = self.expect(objects(), "drain-blocked web always", nodes=2)
        self.assertEqual(report["findings"][0]["fix"], "with nodeTaintsPolicy: Honor this passes")
        self.expect(objects(nodeTaintsPolicy="Honor"), nodes=2)


class BudgetTest(ManifestTest):
    def test_percentages_round_up(self):
        self.expect([deployment("web", 2), budget("web", minAvailable="51%")], "drain-blocked web always")
        self.expect([deployment("web", 2), budget("web", minAvailable="50%")])
        self.expect([deployment("web", 2), budget("web", maxUnavailable="0%")], "drain-blocked web always")
        self.expect([deployment("web", 2), budget("web", maxUnavailable="1%")])

    def test_the_policy_for_unhealthy_pods_frees_no_healthy_one(self):
        strict = budget("web", minAvailable=1, unhealthyPodEvictionPolicy="AlwaysAllow")
        self.expect([deployment("web"), strict], "drain-blocked web always")

    def test_no_amount(self):
        self.expect([deployment("web", 2), budget("web")], "drain-blocked web always")

    def test_a_replacement_with_nowhere_to_go(self):
        self.expect([deployment("web", 2), budget("web", maxUnavailable=1)], "drain-blocked web always",
                    nodes=1)
        self.expect([deployment("web", 2, **EVERY_TAINT), budget("web", maxUnavailable=1)], nodes=1)
        self.expect([stateful_set("db", 3, **apart("db")), budget("db", maxUnavailable=1)])

    def test_a_budget_over_two_workloads(self):
        def objects(least):
            shared = budget("all", minAvailable=least)
            shared["spec"]["selector"] = {}
            return [deployment("web"), deployment("api"), shared]

        self.expect(objects(2), "drain-blocked web always", "drain-blocked api always")
        self.expect(objects(1))

    def test_a_job_blocks_only_while_its_pods_stay(self):
        def objects(spec=None, **annotations):
            migration = job("web", spec)
            migration["metadata"]["annotations"] = annotations
            return [deployment("web", 2), migration, budget("web", maxUnavailable=1)]

        self.expect(objects(), "drain-blocked web always")
        self.expect(objects({"ttlSecondsAfterFinished": 60}))
        self.expect(objects(**{"helm.sh/hook-delete-policy": "before-hook-creation,hook-succeeded"}))

    def test_pods_without_a_scale(self):
        self.expect([bare_pod("tool"), budget("tool", maxUnavailable=1)], "drain-blocked tool always")
        self.expect([daemon_set("agent"), budget("agent", maxUnavailable=0)])


class UpgradeTest(ManifestTest):
    def test_pods_on_different_nodes_still_need_a_budget(self):
        objects = [deployment("web", 2, **apart("web"))]
        [finding] = self.expect(objects, "outage web sometimes", in_full=True)["findings"]
        self.assertEqual(finding["fix"],
                         "with a PodDisruptionBudget of maxUnavailable: 1 over its pods this passes")
        self.expect([*objects, budget("web", maxUnavailable=1)], in_full=True)

    def test_a_budget_that_lets_all_go(self):
        objects = [deployment("web", 2), budget("web", maxUnavailable="51%")]
        [finding] = self.expect(objects, "outage web")["findings"]
        self.assertIn("maxUnavailable", self.blamed(finding))

    def test_a_budget_that_misses_the_pods_is_named(self):
        objects = [deployment("web", 2), budget("www", minAvailable=1)]
        report = self.expect(objects, "outage web", in_full=True)
        self.assertIn("PodDisruptionBudget www selects none of its pods", report["findings"][0]["message"])

    def test_a_job_that_cannot_run_beside_it_does_not_hide_a_drain(self):
        self.expect([quota({"pods": "4"}), deployment("web", 3), budget("web", maxUnavailable=1),
                     job("batch", {"parallelism": 2, "completions": 2})])


class QuotaTest(ManifestTest):
    def test_requests_and_limits(self):
        limited = {"container": {"resources": {"limits": {"memory": "1Gi"}}}}
        self.expect([quota({"requests.memory": "2Gi"}), deployment("web", 2, **limited)],
                    "rollout-stuck web always")
        self.expect([quota({"limits.memory": "2047Mi"}), deployment("web", 2, **limited)],
                    "never-ready web always")
        self.expect([quota({"limits.memory": "2Gi"}), rolling("web", 2, 1, 1, **limited)])

    def test_other_kinds(self):
        self.expect([quota({"pods": "2"}), stateful_set("db", 2)])
        self.expect([quota({"pods": "3"}), daemon_set("agent", 1, 0)], "rollout-stuck agent always")
        self.expect([quota({"pods": "1"}), job("batch", {"parallelism": 2, "completions": 3})])
        self.expect([quota({"pods": "0"}), job("batch")], "never-ready batch always")

    def test_workloads_that_do_not_fit_together(self):
        objects = [stateful_set("db", 2), stateful_set("cache", 1)]
        self.expect([quota({"pods": "2"}), *objects], "never-ready db sometimes",
                    "never-ready cache sometimes")
        self.expect([quota({"pods": "3"}), deployment("web"), objects[0]], "rollout-stuck web always")
        self.expect([quota({"pods": "3"}), *objects])

    def test_another_namespace(self):
        self.expect([quota({"pods": "0"}), deployment("web", 1, "other")])

    def test_claims(self):
        database = stateful_set("db", 3, "disks")
        self.expect([quota({"persistentvolumeclaims": "2"}), database], "never-ready db always")
        self.expect([quota({"requests.storage": "3Gi"}), database, claim("more")], "never-ready db always")
        self.expect([quota({"requests.storage": "3Gi"}), database])
        self.expect([quota({"slow.storageclass.storage.k8s.io/requests.storage": "0"}), database])

    def test_the_remedy_leaves_room_for_a_rollout(self):
        self.assertEqual(self.fixes([quota({"pods": "2"}), deployment("web", 3)]),
                         ["with room for 2 more pods in ResourceQuota team this passes"])


class SingletonTest(ManifestTest):
    def test_deployments(self):
        self.expect([singleton(deployment("web"))], "singleton-overlap web")
        self.expect([singleton(recreated("web", 1, **host_port()))], nodes=1)
        self.expect([singleton(recreated("web", 1, volumes=mounting("data"))),
                     claim("data", "ReadWriteOncePod")])

    def test_other_kinds(self):
        self.expect([singleton(stateful_set("db", 2))], "singleton-overlap db always")
        self.expect([singleton(bare_pod("tool"))])
        self.expect([singleton(job("batch", {"backoffLimit": 0}))])

    def test_an_eviction_with_no_cordon(self):
        objects = [singleton(recreated("web", 1, volumes=mounting("data"))), claim("data")]
        [finding] = self.expect(objects, "singleton-overlap web sometimes")["findings"]
        self.assertIn("after an eviction", finding["message"])

    def test_no_grace_period(self):
        self.expect([singleton(stateful_set("db", 1, terminationGracePeriodSeconds=1))])
        hasty = [singleton(stateful_set("db", 1, terminationGracePeriodSeconds=0))]
        [finding] = self.expect(hasty, "singleton-overlap db")["findings"]
        self.assertIn("terminationGracePeriodSeconds", self.blamed(finding))

    def test_a_quota_forgets_a_pod_on_a_lost_node(self):
        self.expect([singleton(recreated("web", 1)), quota({"pods": "1"})], "singleton-overlap web")
        self.expect([singleton(recreated("web", 1)), quota({"count/pods": "1"})])

    def test_a_job_goes_on_running_on_a_lost_node(self):
        self.expect([singleton(job("batch"))], "singleton-overlap batch always")

    def test_concurrency_policy(self):
        for policy in ("Allow", "Replace"):
            self.expect([singleton(cron_job("sync", policy, podReplacementPolicy="Failed"))],
                        "singleton-overlap sync")
        self.expect([singleton(cron_job("sync", "Forbid"))], "singleton-overlap sync")
        self.expect([singleton(cron_job("sync", "Forbid", podReplacementPolicy="Failed"))])
        self.assertEqual(self.fixes([singleton(cron_job("sync", "Allow"))]),
                         ["with concurrencyPolicy: Forbid and podReplacementPolicy: Failed this passes"])


class VolumeTest(ManifestTest):
    def test_one_pod(self):
        data = claim("data", "ReadWriteOncePod")
        self.expect([data, deployment("web", volumes=mounting("data"))],
                    "rollout-stuck web always", "volume-conflict web always")
        self.expect([data, rolling("web", 1, 0, 1, volumes=mounting("data"))])

    def test_one_node(self):
        objects = [claim("data"), recreated("web", 1, volumes=mounting("data")),
                   recreated("api", 1, volumes=mounting("data"))]
        self.expect(objects, "never-ready web sometimes", "rollout-stuck web sometimes",
                    "volume-conflict web sometimes",
                    "never-ready api sometimes", "rollout-stuck api sometimes",
                    "volume-conflict api sometimes")
        self.expect(objects, nodes=1)

    def test_a_zone_with_one_node(self):
        self.expect([zonal_class(), stateful_set("db", 4, "disks"), budget("db", maxUnavailable=1)],
                    "drain-blocked db always")
        self.expect([zonal_class(), stateful_set("db", 3, "disks"), budget("db", maxUnavailable=1)],
                    "drain-blocked db always")
        self.expect([zonal_class(), stateful_set("db", 3, "disks", **apart("db")),
                     budget("db", maxUnavailable=1)])

    def test_claim_templates_that_bind_at_once(self):
        def objects(mode):
            return [node("n1"), node("n2", "west"), zonal_class(mode),
                    stateful_set("db", 1, "disks", nodeSelector={ZONE: "east"})]

        self.expect(objects("Immediate"), "never-ready db sometimes", "volume-conflict db sometimes")
        self.expect(objects("WaitForFirstConsumer"))

    def test_always_from_a_start_that_is_not_the_first(self):
        objects = [node("n1"), node("n2", cpu="1"), claim("data"),
                   deployment("web", volumes=mounting("data"), **requesting(cpu="1"))]
        self.expect(objects, "rollout-stuck web always", "volume-conflict web always")


class AutoscalerTest(ManifestTest):
    def test_each_size_is_tried(self):
        self.expect([deployment("web", None, **apart("web")), autoscaler("web", 1, 20)],
                    "rollout-stuck web always", "scale-blocked web")
        self.expect([deployment("web", None, **apart("web")), autoscaler("web", 1, 2)])
        self.expect([deployment("web", None), autoscaler("web", 1, 8), quota({"pods": "3"})],
                    "rollout-stuck web always", "scale-blocked web")

    def test_a_neighbour_may_fill_the_quota(self):
        def objects(most):
            return [deployment("web", 2), rolling("api", None, 0, 1), autoscaler("api", 1, most),
                    quota({"pods": "5"})]

        self.expect(objects(2))
        for most, more in ((3, []), (9, ["scale-blocked api"])):
            finding = self.expect(objects(most), "rollout-stuck web always", *more)["findings"][0]
            self.assertIn("Deployment api is autoscaled to 3", finding["message"])

    def test_a_neighbour_may_shrink_under_a_shared_budget(self):
        everything = budget("all", minAvailable=2)
        everything["spec"]["selector"] = {}
        objects = [everything, deployment("web"), deployment("api", 3)]
        self.expect([*objects, autoscaler("api", 2, 3)])
        self.expect([*objects, autoscaler("api", 1, 3)], "drain-blocked web always", "drain-blocked api")

    def test_every_combination_of_sizes_is_tried(self):
        def objects(most):
            edge = apart("", labelSelector={})
            return [rolling("front", None, 1, 0, **edge), autoscaler("front", 2, 8),
                    rolling("back", None, 1, 0, **edge), autoscaler("back", 2, most)]

        self.expect(objects(8), "rollout-stuck front always", "rollout-stuck back always", nodes=16)
        self.expect(objects(7), nodes=16)

    def test_sizes_that_cannot_run_are_named(self):
        objects = [rolling("web", None, 0, 1, **apart("web")), autoscaler("web", 2, 8)]
        [entry] = self.expect(objects, "scale-blocked web")["not_checked"]
        self.assertIn("allows it 4 replicas or more", entry["reason"])

    def test_the_floor_is_enforced(self):
        self.expect([deployment("web", None, **apart("web")), autoscaler("web", 4, 5)],
                    "never-ready web always")

    def test_a_wide_range(self):
        objects = [deployment("web", None), budget("web", minAvailable=1)]
        self.expect([*objects, autoscaler("web", 1, 500)], "drain-blocked web always")
        self.expect([*objects, autoscaler("web", 2, 500)])


class SizeTest(ManifestTest):
    def test_large_workloads_with_nothing_in_their_way(self):
        self.expect([deployment("web", 200, **spread("web", ZONE, **PER_REVISION)),
                     budget("web", maxUnavailable=1),
                     daemon_set("agent", **host_port()),
                     job("batch", {"parallelism": 50, "completions": 1000})], nodes=50)

    def test_a_quota_that_only_delays(self):
        self.expect([deployment("web", None), autoscaler("web", 2, 30), quota({"pods": "31"})])
        self.expect([deployment("web", 20), deployment("api", 20), quota({"pods": "40"})])
        self.expect([rolling("web", 6, 1, 0), quota({"pods": "7"})])
        self.expect([rolling("web", 6, 1, 0), quota({"pods": "6"})], "rollout-stuck web always")

    def test_zonal_volumes_of_a_large_set(self):
        def objects(allowed):
            return [zonal_class(), stateful_set("db", 6, "disks", **spread("db", ZONE)),
                    budget("db", maxUnavailable=allowed)]

        self.expect(objects(1), nodes=6)
        self.expect(objects(1), "drain-blocked db")
        self.expect([zonal_class(), stateful_set("db", 30, "disks")])

    def test_a_budget_over_many_workloads(self):
        everything = budget("all", maxUnavailable=1)
        everything["spec"]["selector"] = {}
        self.expect([everything, *(deployment(f"app-{index}", 3) for index in range(12))])

    def test_many_different_workloads_keep_their_findings(self):
        objects = [rolling(f"app-{index}", 3, index + 1, 0) for index in range(40)]
        self.expect([*objects, deployment("web", 3, **apart("web"))], "rollout-stuck web always")

    def test_large_workloads_still_fail(self):
        self.expect([deployment("web", 9), budget("web", minAvailable="90%")], "drain-blocked web always")
        self.expect([recreated("web", 12)], "outage web always")

    def test_failures_at_production_sizes(self):
        self.expect([deployment("web", 200), budget("web", maxUnavailable=0)], "drain-blocked web always",
                    nodes=50)
        self.expect([deployment("web", 60, **apart("web"))], "never-ready web always", nodes=50)
        self.expect([rolling("web", 50, 1, 0, **apart("web"))], "rollout-stuck web always", nodes=50)
        self.expect([deployment("web", 40, **spread("web")), budget("web", maxUnavailable=1)],
                    "drain-blocked web always", "spread-skew web", nodes=10)

    def test_a_budget_that_lets_a_whole_node_go(self):
        self.expect([deployment("web", 200, **spread("web", **PER_REVISION)),
                     budget("web", maxUnavailable="10%")], nodes=50)

    def test_two_constraints_under_an_autoscaler(self):
        by_zone = spread("web", ZONE, **PER_REVISION)
        by_node = spread("web", maxSkew=2, nodeTaintsPolicy="Honor", **PER_REVISION)
        both = {key: by_zone[key] + by_node[key] for key in by_zone}
        for pod, least, most in [({**by_zone, **apart("web")}, 3, 9), (both, 6, 40)]:
            objects = [deployment("web", least, **pod), autoscaler("web", least, most)]
            self.assertEqual(self.found(objects, "--rule", "rollout-stuck", "--nodes", "12", status=0), [])

    def test_skew_one_pod_at_a_time(self):
        self.expect([rolling("web", 20, 0, 1, **spread("web", ZONE))], nodes=12)
        self.expect([rolling("web", 21, 0, 1, **spread("web", ZONE))], "spread-skew web", nodes=12)

    def test_a_crowd_under_one_quota(self):
        objects = [quota({"pods": "100"}), *(deployment(f"app-{index}") for index in range(150))]
        self.assertEqual(len(self.found(objects, "--rule", "never-ready", status=1)), 150)

    def test_what_is_too_large_to_search_is_incomplete(self):
        objects = [deployment("web", 200), budget("web", maxUnavailable=1)]
        report = self.run_on(objects, "--rule", "drain-blocked", "--shortcuts", "off", status=3)
        self.assertIn("too large", report["not_checked"][0]["reason"])

    def test_a_size_that_is_left_undecided_is_no_pass(self):
        objects = [deployment("web", 1), autoscaler("web", 1, 4)]
        self.run_on(objects, "--rule", "rollout-stuck", "--shortcuts", "off", "--max-states", "100", status=3)

    def test_a_budget_of_states_ends_alike_on_any_number_of_threads(self):
        objects = [deployment(f"app-{size}", size, **apart(f"app-{size}")) for size in (1, 2, 3, 4)]
        one, four = (self.run_on(objects, "--nodes", "5", "--max-states", "40", "--threads", threads,
                                 "--shortcuts", "off", "--rule", "rollout-stuck", status=3)
                     for threads in "14")
        self.assertEqual(one["not_checked"], four["not_checked"])
        self.assertTrue(one["not_checked"])
