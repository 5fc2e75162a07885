"""How objects are resolved against each other, and what a finding says."""
import json

from commands.manifests.builders import (ZONE, budget, claim, deployment, kubernetes_object, mounting, node,
                                         pod_term, quota, stateful_set, volume)
from commands.manifests.case import ManifestTest


class ResolvingTest(ManifestTest):
    def test_anti_affinity_stays_in_its_namespace(self):
        def objects(**more):
            return [deployment("web", affinity=pod_term("podAntiAffinity", "db", **more)),
                    deployment("db", 1, "data")]

        flags = "--nodes", "1", "--rule", "never-ready"
        self.assertEqual(self.found(objects(), *flags, status=0), [])
        self.assertIn(("never-ready", "web"), self.found(objects(namespaces=["data"]), *flags, status=1))

    def test_anti_affinity_within_a_revision(self):
        affinity = pod_term("podAntiAffinity", "web", matchLabelKeys=["pod-template-hash"])
        self.assertEqual(self.found([deployment("web", 3, affinity=affinity)], status=0), [])

    def test_host_ports_clash_across_namespaces(self):
        def objects(protocol):
            port = {"containerPort": 53, "hostPort": 53}
            return [deployment("one", container={"ports": [port]}),
                    deployment("two", 1, "other", container={"ports": [{**port, "protocol": protocol}]})]

        flags = "--nodes", "1", "--rule", "never-ready"
        self.assertEqual(self.found(objects("UDP"), *flags, status=0), [])
        self.assertEqual(len(self.found(objects("TCP"), *flags, status=1)), 2)

    def test_a_quota_refuses_pods_without_requests(self):
        self.assertEqual(self.found([quota({"cpu": "4"}), deployment("web")], status=1),
                         [("never-ready", "web")])

    def test_a_quota_keeps_to_its_scope(self):
        self.assertEqual(self.found([quota({"pods": "0"}, scopes=["Terminating"]), deployment("web")],
                                    status=0), [])

    def test_workloads_share_a_quota(self):
        objects = [deployment(name) for name in ("a", "b", "c")]
        self.assertEqual(self.found([quota({"pods": "4"}), *objects], status=0), [])
        self.assertEqual(self.found([quota({"pods": "3"}), *objects], status=1),
                         [("rollout-stuck", name) for name in ("a", "b", "c")])

    def test_a_resource_that_no_node_has(self):
        web = deployment("web", container={"resources": {"limits": {"example.com/gpu": "1"}}})
        self.assertEqual(self.found([node("n1"), web], status=1), [("never-ready", "web")])
        self.assertEqual(self.found([node("n1", **{"example.com/gpu": "2"}), web], status=0), [])

    def test_a_volume_in_another_zone(self):
        def objects(zone):
            web = deployment("web", nodeSelector={ZONE: "east"}, volumes=mounting("data"))
            return [node("n1"), node("n2", "west"), volume("disk", zone), claim("data", volumeName="disk"),
                    web]

        self.assertEqual(self.found(objects("east"), status=0), [])
        self.assertEqual(self.found(objects("west"), status=1),
                         [("never-ready", "web"), ("volume-conflict", "web")])

    def test_a_claim_of_a_template_that_is_made_ahead(self):
        def objects(name):
            return [node("n1"), node("n2", "west"), volume("disk", "west"), claim(name, volumeName="disk"),
                    stateful_set("db", 1, "manual", nodeSelector={ZONE: "east"})]

        self.expect(objects("data-db-0"), "never-ready db always", "volume-conflict db always")
        self.expect(objects("data-db-replica-0"))

    def test_a_volume_that_is_made_before_its_pod_is_scheduled(self):
        def objects(mode):
            disks = kubernetes_object("storage.k8s.io/v1", "StorageClass", "disks",
                                      provisioner="ebs.csi.aws.com", volumeBindingMode=mode)
            web = deployment("web", nodeSelector={ZONE: "east"}, volumes=mounting("data"))
            return [node("n1"), node("n2", "west"), disks, claim("data", storageClassName="disks"), web]

        self.assertEqual(self.found(objects("WaitForFirstConsumer"), status=0), [])
        self.assertIn(("volume-conflict", "web"), self.found(objects("Immediate"), status=1))

    def test_a_crowd_is_judged_together(self):
        def objects(cpu):
            container = {"resources": {"requests": {"cpu": cpu}}}
            crowd = [deployment(f"app-{index}", container=container) for index in range(10)]
            return [node("n1"), node("n2"), node("n3"), *crowd]

        self.assertEqual(self.run_on(objects("500m"), status=0)["not_checked"], [])
        self.assertEqual(len(self.found(objects("1500m"), "--rule", "never-ready", status=1)), 10)

    def test_a_shared_volume(self):
        objects = [claim("data", "ReadWriteMany"), deployment("web", 2, volumes=mounting("data"))]
        self.assertEqual(self.found(objects, status=0), [])


class FindingTest(ManifestTest):
    def test_blame_fix_and_turn(self):
        report = self.run_on([deployment("web", 3, affinity=pod_term("podAntiAffinity", "web"))],
                             "--rule", "rollout-stuck", status=1)
        [finding] = report["findings"]
        self.assertIn("anti-affinity", finding["message"])
        self.assertEqual(finding["fix"], "with maxUnavailable: 1 this passes")
        self.assertEqual(finding["turns"], "passes with 4 nodes")

    def test_a_budget_is_blamed_in_its_own_object(self):
        [finding] = self.run_on([deployment("web", 2), budget("web", minAvailable=2)], status=1)["findings"]
        self.assertIn("minAvailable", self.blamed(finding))

    def test_equal_problems_keep_their_names_on_any_number_of_threads(self):
        objects = []
        for index, name in enumerate(["ant", "bee", "cow", "dog"]):
            objects += [deployment(name, 1 + index % 2), budget(name, maxUnavailable=0)]
        one, four = (self.run_on(objects, "--threads", threads, status=1)["findings"] for threads in "14")
        self.assertEqual(one, four)
        self.assertEqual([finding["name"] for finding in one], ["ant", "bee", "cow", "dog"])
        for finding in one:
            self.assertIn(finding["name"], json.dumps(finding["trace"]))
