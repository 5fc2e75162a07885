"""What the input leaves open is tried, implied or reported, and never passes in silence."""
import json

from commands.manifests.builders import (HOSTNAME, ZONE, annotated, apart, autoscaler, bare_pod, budget,
                                         claim, cron_job, daemon_set, deployment, job, kubernetes_object,
                                         limit_range, mounting, namespace, node, node_affinity, placed,
                                         pod_term, quota, recreated, requesting, rolling, singleton,
                                         stateful_set, storage_class, workload)
from commands.manifests.case import ManifestTest

ROLLOUTS = "--rule", "rollout-stuck"
DRAINS = "--rule", "drain-blocked"


class UnknownsTest(ManifestTest):
    def gaps(self, objects, *flags):
        """The reasons for which the run is incomplete, by object."""
        report = self.run_on(objects, *flags, status=3)
        self.assertEqual((report["verdict"], report["findings"]), ("incomplete", []))
        return {each["name"]: each["reason"] for each in report["not_checked"] if each["incomplete"]}

    def holds(self, objects, *flags):
        report = self.run_on(objects, *flags, status=0)
        self.assertEqual(report["findings"], [])
        self.assertTrue(report["checked"])
        return report


class MissingFactsTest(UnknownsTest):
    def test_a_claim_that_makes_no_difference(self):
        self.assertEqual(self.holds([recreated("web", 1, volumes=mounting("data"))])["not_checked"], [])

    def test_a_claim_that_decides(self):
        reason = self.gaps([deployment("web", volumes=mounting("data"))], *ROLLOUTS)["web"]
        self.assertRegex(reason,
                         "fails if claim data is ReadWriteOnce, but not if .*ReadWriteMany; add the Pers")

    def test_a_failure_with_any_claim(self):
        objects = [recreated("web", 1, volumes=mounting("data")), budget("web", minAvailable=1)]
        self.assertEqual(self.found(objects, *DRAINS, status=1), [("drain-blocked", "web")])

    def test_a_class_may_make_disks_in_one_zone(self):
        objects = [stateful_set("db", 2, "fast"), budget("db", maxUnavailable=1)]
        self.assertIn("fails if class fast makes disks that stay in one zone",
                      self.gaps(objects, *DRAINS)["db"])
        self.holds([stateful_set("db", 2, "fast", **apart("db")), objects[1]], *DRAINS)
        for kind, status in ("Premium_ZRS", 0), ("Premium_LRS", 1):
            disks = storage_class("fast", "disk.csi.azure.com", "WaitForFirstConsumer",
                                  parameters={"skuName": kind})
            self.run_on([*objects, disks], *DRAINS, status=status)

    def test_a_class_may_be_what_its_name_suggests(self):
        def objects(name, mode):
            return [claim("data", mode, storageClassName=name), deployment("web", volumes=mounting("data"))]

        self.assertIn("fails if class gp2 belongs to ebs",
                      self.gaps(objects("gp2", "ReadWriteMany"), "--rule", "never-ready")["web"])
        self.holds(objects("shared", "ReadWriteMany"))
        self.assertIn("but not if class nfs-client makes shares",
                      self.gaps(objects("nfs-client", "ReadWriteOnce"), *ROLLOUTS)["web"])
        self.assertEqual(self.found(objects("gp2", "ReadWriteOnce"), *ROLLOUTS, status=1),
                         [("rollout-stuck", "web")])

    def test_no_volume_is_sure_to_guard_a_singleton_with_no_grace(self):
        def objects(driver):
            return [storage_class("own", driver), claim("data", "ReadWriteOncePod", storageClassName="own"),
                    singleton(recreated("web", 1, volumes=mounting("data"), terminationGracePeriodSeconds=0))]

        # A disk is detached by force from a lost node, where the pod goes on running.
        self.assertEqual(self.found(objects("disk.example"), "--rule", "singleton-overlap", status=1),
                         [("singleton-overlap", "web")])
        self.assertIn("not attached",
                      self.gaps(objects("nfs.csi.k8s.io"), "--rule", "singleton-overlap")["web"])

    def test_claims_are_tried_in_every_combination(self):
        volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in ("a", "b")]
        reason = self.gaps([deployment("web", volumes=volumes)], *ROLLOUTS)["web"]
        self.assertIn("not if claim a is ReadWriteMany and claim b is ReadWriteMany", reason)

    def test_unrelated_claims_do_not_multiply(self):
        objects = [recreated(f"web-{index}", 1, volumes=mounting(f"data-{index}")) for index in range(8)]
        self.assertEqual(len(self.holds(objects, *ROLLOUTS)["checked"]), 8)

    def test_trials_that_are_shared_or_remembered_change_no_verdict(self):
        def outcome(*flags):
            report = self.run_on(objects, *ROLLOUTS, *DRAINS, "--nodes", "2", *flags, status=1)
            return [{(each["name"], each["rule"]) for each in report[part]}
                    for part in ("findings", "not_checked")]

        objects = [deployment("rolls", volumes=mounting("a")), recreated("stops", 1, volumes=mounting("b")),
                   budget("stops", minAvailable=1), deployment("plain")]
        self.assertEqual(outcome(), [{("stops", "drain-blocked")}, {("rolls", "rollout-stuck")}])
        self.assertEqual(outcome("--shortcuts", "off"), outcome())

    def test_too_many_facts_are_no_pass(self):
        volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in "abcdef"]
        self.assertIn("too many", self.gaps([recreated("web", 1, volumes=volumes)], *DRAINS)["web"])

    def test_a_volume_that_is_not_in_the_input(self):
        data = claim("data", volumeName="disk")
        self.holds([data, recreated("web", 1, volumes=mounting("data"))], *ROLLOUTS)
        self.assertIn("add the PersistentVolume",
                      self.gaps([data, deployment("web", volumes=mounting("data"))], *ROLLOUTS)["web"])

    def test_a_topology_key_that_the_default_nodes_lack(self):
        self.holds([recreated("web", 1, **apart("web", "rack"))], *ROLLOUTS)
        reason = self.gaps([recreated("web", 2, **apart("web", "rack"))], "--rule", "never-ready")["web"]
        self.assertIn("fails if all nodes have the same rack", reason)
        old_zone = apart("web", "failure-domain.beta.kubernetes.io/zone")
        self.assertTrue(self.found([deployment("web", 3, **old_zone)], *ROLLOUTS, "--nodes", "6", status=1))


class UnjudgedTest(UnknownsTest):
    def test_each_gap_names_its_cause(self):
        one_pod = {"matchLabels": {"apps.kubernetes.io/pod-index": "0"}}
        clones = {**deployment("web"), "apiVersion": "apps.kruise.io/v1alpha1", "kind": "CloneSet"}
        orphan = bare_pod("web")
        orphan["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": "web-1", "controller": True}]
        early = [storage_class("disks", "ebs.csi.aws.com"), stateful_set("web", 2, "disks", **apart("web"))]
        for objects, words in [
                ([deployment("web", schedulerName="volcano")], "schedulerName"),
                ([deployment("web", affinity=pod_term("podAffinity", "absent"))], "pod affinity"),
                ([deployment("web", nodeSelecter={"a": "b"})], "did you mean 'nodeSelector'"),
                ([workload("Deployment", "web", spec=apart("web"))], "check the indentation"),
                ([deployment("web", container={"resource": {"requests": {"cpu": 1}}})], "'resources'"),
                ([deployment("web", resourceClaims=[{"name": "gpu"}])], "devices"),
                ([node("n1"), deployment("web", runtimeClassName="kata")], "add RuntimeClass kata"),
                ([node("n1"), deployment("web", nodeName="n2")], "no such Node"),
                ([node("n1"), deployment("web", nodeSelector={"kubernetes.io/os": "linux"})],
                 "give them whole"),
                ([claim("data"), deployment("web", nodeName="n1", volumes=mounting("data"))], "StorageClass"),
                ([{**budget("web"), "spec": {"minAvailable": 1, "selector": one_pod}}], "single pods"),
                ([{**deployment("web"), "spec": {"replicas": 2}}], "patch fragment"),
                ([clones], "controller is not modelled"),
                ([orphan], "ReplicaSet web-1"),
                (early, "Immediate")]:
            with self.subTest(words):
                self.assertIn(words, self.gaps([*objects, deployment("plain")], *DRAINS)["web"])

    def test_what_depends_on_an_unjudged_workload(self):
        unjudged = deployment("db", schedulerName="volcano")
        self.assertEqual(set(self.gaps([unjudged,
                                        deployment("web", affinity=pod_term("podAffinity", "db"))])),
                         {"db", "web"})

    def test_a_quota_on_objects_is_a_gap_unless_it_is_ample(self):
        for key, made, ample in [("count/pods", job("batch", {"completions": 4}), 4),
                                 ("count/replicasets.apps", deployment("web"), 12),
                                 ("count/deployments.apps", deployment("web"), 1),
                                 ("count/jobs.batch", cron_job("batch", "Allow"), 6)]:
            with self.subTest(key):
                self.holds([quota({key: ample}), made], *DRAINS)
                self.assertIn(f"{ample} would be ample",
                              self.gaps([quota({key: ample - 1}), made], *DRAINS)["team"])

    def test_what_changes_no_verdict_is_only_listed(self):
        objects = [budget("absent", minAvailable=1), claim("data"), autoscaler("gone", 1, 2),
                   deployment("web", runtimeClassName="kata", someNewField=True)]
        listed = self.holds(objects, *DRAINS)["not_checked"]
        self.assertEqual([each["name"] for each in listed], ["absent", "data", "gone", "web", "web"])

    def test_what_never_runs_is_only_counted(self):
        test = annotated(bare_pod("web", schedulerName="volcano"), {"helm.sh/hook": "test"})
        replicas = {**deployment("web-1"), "kind": "ReplicaSet"}
        replicas["metadata"]["ownerReferences"] = [{"kind": "Deployment", "name": "web", "controller": True}]
        objects = [rolling("web", 3, 0, 1, **apart("web")), test, replicas, job("later", {"suspend": True}),
                   annotated(job("tidy"), {"helm.sh/hook": "pre-delete, post-rollback"})]
        report = self.holds(objects, "--rule", "never-ready")
        self.assertEqual((report["not_checked"], sum(report["idle"].values())), ([], 4))


class PoolsTest(UnknownsTest):
    def test_no_way_to_ask_for_nodes_hides_a_finding(self):
        dedicated = [{"key": "dedicated", "value": "web", "effect": "NoSchedule"}]
        asks = [{"nodeSelector": {"disk": "ssd"}}, {"nodeSelector": {"kubernetes.io/os": "windows"}},
                {"nodeSelector": {ZONE: "eu-west-1a"}}, {"tolerations": dedicated},
                {"nodeSelector": {"pool": "web"}, "tolerations": dedicated},
                node_affinity([("pool", "In", "a")], [("pool", "In", "b")]),
                node_affinity([("gpu", "Exists"), ("cores", "Gt", "8")]),
                node_affinity([("kubernetes.io/arch", "NotIn", "amd64")]), {}]
        objects = []
        for index, ask in enumerate(asks):
            pod = apart(f"web-{index}")
            (pod["affinity"] if "nodeAffinity" in ask else pod).update(ask)
            objects.append(deployment(f"web-{index}", 3, **pod))
        findings = self.run_on(objects, *ROLLOUTS, status=1)["findings"]
        self.assertEqual([each["turns"] for each in findings], ["passes with 4 nodes"] * len(asks))
        self.holds(objects, *ROLLOUTS, "--nodes", "4")

    def test_a_pool_in_one_zone(self):
        web = recreated("web", 2, nodeSelector={ZONE: "east"}, **apart("web", ZONE))
        self.assertTrue(self.found([web], "--rule", "never-ready", status=1))

    def test_nodes_that_are_named(self):
        pod = apart("web")
        pod["affinity"].update(node_affinity([(HOSTNAME, "In", "a", "b")]))
        self.holds([recreated("web", 2, **pod), deployment("db", nodeName="c")], "--rule", "never-ready")
        self.assertTrue(self.found([recreated("web", 3, **pod)], "--rule", "never-ready", status=1))

    def test_a_selector_that_contradicts_itself(self):
        web = deployment("web", nodeSelector={"pool": "a"}, affinity=node_affinity([("pool", "In", "b")]))
        self.assertTrue(self.found([web], "--rule", "never-ready", status=1))

    def test_pods_that_must_be_together_have_nodes_for_both(self):
        db = deployment("db", nodeSelector={"disk": "ssd"})
        for own in ({}, {"nodeSelector": {"pool": "web"}}):
            self.holds([db, deployment("web", affinity=pod_term("podAffinity", "db"), **own)], "--rule",
                       "never-ready")

    def test_a_rival_may_enter_a_pool_unless_it_is_tainted(self):
        def objects(**more):
            return [deployment("web", nodeSelector={"pool": "web"}, **apart("db"), **more), deployment("db")]

        flags = "--rule", "never-ready", "--nodes", "1"
        self.assertEqual(self.found(objects(), *flags, status=1), [("never-ready", "web")])
        self.holds(objects(tolerations=[{"key": "dedicated", "operator": "Exists"}]), *flags)

    def test_a_daemon_set_runs_on_every_pool(self):
        objects = [*placed("agents", daemon_set("agent"), quota({"pods": 3})),
                   *placed("shop", deployment("web", nodeSelector={"pool": "web"}))]
        self.holds(objects[:2], "--rule", "never-ready")
        self.assertEqual(self.found(objects, "--rule", "never-ready", status=1), [("never-ready", "agent")])


class NamespacesTest(UnknownsTest):
    def blocked(self, of_workload, of_budget):
        return [*placed(of_workload, deployment("web")), *placed(of_budget, budget("web", minAvailable=1))]

    def test_objects_join_the_one_that_the_rest_name(self):
        for objects in (self.blocked(None, "prod"), self.blocked("prod", None)):
            report = self.run_on(objects, *DRAINS, status=1)
            self.assertEqual(report["findings"][0]["namespace"], "prod")
            self.assertIn("--namespace", report["notices"][0]["message"])

    def test_the_flag_decides(self):
        self.holds(self.blocked(None, "prod"), *DRAINS, "--namespace", "test")
        [finding] = self.run_on(self.blocked(None, None), *DRAINS, "--namespace", "test",
                                status=1)["findings"]
        self.assertEqual(finding["namespace"], "test")

    def test_several_are_a_gap_only_if_it_matters(self):
        others = placed("data", deployment("db"))
        reason = self.gaps([*self.blocked("prod", None), *others], *DRAINS)["web"]
        self.assertRegex(reason, "fails if they are applied in prod.*--namespace")
        self.holds([*placed("prod", deployment("web")), *placed(None, deployment("api")), *others], *DRAINS)
        objects = [*self.blocked(None, None), *placed("prod", deployment("api")), *others]
        self.assertEqual(self.found(objects, *DRAINS, status=1), [("drain-blocked", "web")])

    def test_a_namespace_that_is_only_mentioned(self):
        objects = [namespace("shop", "restricted"), *placed(None, deployment("web"))]
        self.assertIn("--namespace", self.gaps(objects, "--rule", "never-ready")["web"])
        web = deployment("web", 3, **apart("web", namespaces=["shop"]))
        self.assertIn("--namespace", self.gaps(placed(None, web), *ROLLOUTS)["web"])


class ScaledObjectTest(UnknownsTest):
    def objects(self, replicas=3, annotations=None, **spec):
        scaler = kubernetes_object("keda.sh/v1alpha1", "ScaledObject", "web",
                                   spec={"scaleTargetRef": {"name": "web"}, "maxReplicaCount": 3, **spec})
        return [deployment("web", replicas), annotated(scaler, annotations or {}),
                budget("web", minAvailable=1)]

    def test_its_floor_counts(self):
        self.holds(self.objects(1, minReplicaCount=2), *DRAINS)
        for objects in (self.objects(minReplicaCount=1), self.objects(), self.objects(0)):
            self.assertEqual(self.found(objects, *DRAINS, status=1), [("drain-blocked", "web")])

    def test_a_pause_fixes_the_size(self):
        self.holds(self.objects(annotations={"autoscaling.keda.sh/paused-replicas": "2"}), *DRAINS)

    def test_a_pause_leaves_the_workload_its_own_replicas(self):
        scaler = kubernetes_object("keda.sh/v1alpha1", "ScaledObject", "web",
                                   spec={"scaleTargetRef": {"name": "web"}, "minReplicaCount": 2})
        for paused, status in ("false", 0), ("true", 1):
            annotated(scaler, {"autoscaling.keda.sh/paused": paused})
            self.run_on([deployment("web"), scaler, budget("web", minAvailable=1)], *DRAINS, status=status)

    def test_its_own_autoscaler_is_no_rival(self):
        own = autoscaler("web", 5, 6, "keda-hpa-web")
        own["metadata"]["ownerReferences"] = [{"kind": "ScaledObject", "name": "web", "controller": True}]
        self.holds([*self.objects(), own], "--rule", "never-settles")
        self.run_on([*self.objects(), autoscaler("web", 5, 6)], "--rule", "never-settles", status=1)


class HooksTest(UnknownsTest):
    def hook(self, name, events):
        return annotated(job(name, volumes=mounting("data")), {"helm.sh/hook": events})

    def early_claim(self):
        return annotated(claim("data"), {"helm.sh/hook": "pre-install", "helm.sh/hook-weight": "-1"})

    def test_a_hook_cannot_mount_a_claim_of_the_release(self):
        finding, stuck = self.run_on([claim("data"), self.hook("fetch", "pre-install")], status=1)["findings"]
        self.assertEqual((stuck["rule"], stuck["line"]), ("install-stuck", finding["line"]))
        self.assertIn("before it creates claim data", finding["message"])

    def test_a_hook_of_the_install_alone_is_free_of_the_limits_of_the_release(self):
        for limit in limit_range(max={"cpu": 1}), quota({"requests.cpu": 1}):
            for events, status in ("pre-install", 0), ("pre-install,pre-upgrade", 1):
                hook = annotated(job("fetch", **requesting(cpu=2)), {"helm.sh/hook": events})
                self.run_on([limit, hook], "--rule", "never-ready", status=status)
            hook = annotated(job("fetch", **requesting(cpu=2)), {"helm.sh/hook": "pre-install"})
            self.run_on([hook], self.write(json.dumps(limit), "platform.yaml"),
                        "--rule", "never-ready", status=1)

    def test_hooks_run_one_at_a_time_and_before_the_release(self):
        self.holds([self.early_claim(), self.hook("fetch", "pre-install"), self.hook("unpack", "pre-install"),
                    recreated("web", 1, volumes=mounting("data"))])

    def test_a_hook_of_an_upgrade_meets_the_running_release(self):
        for events in ("pre-install,pre-upgrade", "post-install"):
            objects = [self.early_claim(), self.hook("migrate", events),
                       recreated("web", 1, volumes=mounting("data"))]
            self.assertEqual(self.found(objects, "--rule", "volume-conflict", status=1),
                             [("volume-conflict", "migrate")])
