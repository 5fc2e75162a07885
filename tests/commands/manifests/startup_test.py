"""Admission and the binding of claims: what keeps pods from starting whatever the controllers do."""
import itertools
import random

from commands.manifests.builders import (HOSTNAME, budget, claim, csi_driver, deployment, file_volume,
                                         limit_range, local_volume, mounting, namespace, node, placed, quota,
                                         recreated, stateful_set, storage_class)
from commands.manifests.case import ManifestTest
from commands.manifests.startup_cases import (ADMISSION, BINDING, cpu, hardened, named, security_case, sized,
                                              sized_claim, sysctl, user)


class StartupTest(ManifestTest):
    def check(self, *cases):
        objects = [each for case in cases for each in case.objects]
        status = int(any(case.stuck or case.rivals for case in cases))
        report = self.run_on(objects, "--rule", "never-ready", status=status)
        self.assertEqual([entry for entry in report["not_checked"] if entry["incomplete"]], [])
        for case in cases:
            with self.subTest(case.name):
                findings = [each for each in report["findings"] if each["namespace"] == case.name]
                self.assertEqual({each["name"] for each in findings}, {*case.stuck, *case.rivals})
                for finding in findings:
                    self.assertIn(case.words, finding["message"])
                    if case.rivals:
                        self.assertEqual(finding["when"], "sometimes")

    def stuck(self, objects, status=1):
        return [name for _, name in self.found(objects, "--rule", "never-ready", status=status)]


class AdmissionTest(StartupTest):
    def test_limit_ranges_quotas_and_names(self):
        self.check(*ADMISSION)

    def test_each_control_of_pod_security(self):
        self.check(security_case("baseline", "v1.34"), security_case("restricted", "v1.34"))

    def test_a_level_keeps_to_its_version(self):
        def objects(version, pod):
            return placed("shop", namespace("shop", "restricted", version), pod)

        root, keepalive = hardened({"runAsUser": 0}), hardened(securityContext=sysctl("net.ipv4.tcp_rmem"))
        self.assertEqual(self.stuck(objects("v1.22", root), status=0), [])
        self.assertEqual(self.stuck(objects("v1.23", root)), ["pod"])
        self.assertEqual(self.stuck(objects("v1.31", keepalive)), ["pod"])
        self.assertEqual(self.stuck(objects("latest", keepalive), status=0), [])

    def test_security_fields_are_read_only_where_a_level_is_enforced(self):
        pod = hardened({"runAsUser": "${UID}"})
        self.run_on([pod], "--rule", "never-ready", status=0)
        self.run_on(placed("shop", pod), "--rule", "never-ready", status=0)
        with self.assertRaisesRegex(AssertionError, "runAsUser must be a whole number"):
            self.run_on(placed("shop", namespace("shop", "baseline"), pod), status=2)

    def test_a_name_that_depends_on_the_hash(self):
        [finding] = self.run_on([named(stateful_set, 53, 1)], "--rule", "never-ready", status=1)["findings"]
        self.assertEqual(finding["when"], "sometimes")
        self.assertIn("n" * 53, self.blamed(finding))

    def test_no_pod_no_refusal(self):
        self.assertEqual(self.stuck([named(stateful_set, 60, 0)], status=0), [])

    def test_a_refused_workload_passes_no_other_rule(self):
        report = self.run_on([named(stateful_set, 60, 1), deployment("web")], "--rule", "drain-blocked",
                             status=3)
        self.assertEqual([each["name"] for each in report["checked"]], ["web"])

    def test_rival_defaults_are_tried_in_both_orders(self):
        def objects(hard):
            return [limit_range(name="low", default=cpu(1)), limit_range(name="high", default=cpu(2)),
                    quota({"limits.cpu": hard}), sized("web")]

        self.assertEqual(self.stuck(objects(2), status=0), [])
        self.assertEqual(self.stuck(objects(1), status=3), [])
        self.assertEqual(self.stuck(objects("500m")), ["web"])


class BindingTest(StartupTest):
    def test_cases(self):
        self.check(*BINDING)

    def test_against_every_order_of_binding(self):
        def losers(claims, volumes):
            """Claims and volumes are (size, tier); a claim with no tier takes any."""
            if not claims:
                return set()
            lost = set()
            for name, (size, tier) in claims.items():
                rest = {other: claims[other] for other in claims if other != name}
                fits = [each for each in volumes if each[0] >= size and tier in (None, each[1])]
                lost |= set() if fits else {name}
                for taken in {each for each in fits if each[0] == min(fits)[0]}:
                    left = list(volumes)
                    left.remove(taken)
                    lost |= losers(rest, left)
            return lost

        dice, objects, expected = random.Random(1), [], set()
        for pool in (f"pool-{number}" for number in range(60)):
            volumes = [(dice.randint(1, 3), dice.choice("ab")) for _ in range(dice.randint(2, 6))]
            claims = {f"{pool}-{index}": (dice.randint(1, 3), dice.choice([None, None, "a", "b"]))
                      for index in range(dice.randint(2, 4))}
            expected |= losers(claims, volumes)
            objects.append(storage_class(pool))
            for index, (size, tier) in enumerate(volumes):
                objects.append(file_volume(f"{pool}-{index}", pool, size))
                objects[-1]["metadata"]["labels"] = {"tier": tier}
            for name, (size, tier) in claims.items():
                selector = tier and {"matchLabels": {"tier": tier}}
                objects += [sized_claim(name, size, storageClassName=pool, selector=selector), user(name)]
        self.assertEqual(set(self.stuck(objects)), expected)

    def test_first_choices_are_what_the_search_of_orders_finds(self):
        for sizes, stuck in ((1, 2), []), ((2, 2), ["data-0", "data-1"]):
            objects = [storage_class("manual")]
            for index, size in enumerate(sizes):
                objects += [file_volume(f"disk-{index}", "manual", index + 1), user(f"data-{index}"),
                            sized_claim(f"data-{index}", size, storageClassName="manual")]
            for switch in "on", "off":
                found = self.found(objects, "--rule", "never-ready", "--shortcuts", switch,
                                   status=int(bool(stuck)))
                self.assertEqual([name for _, name in found], stuck)

    def test_many_claims_with_a_volume_each(self):
        objects = [storage_class("manual")]
        for size, copy in itertools.product(range(1, 11), range(5)):
            name = f"data-{size}-{copy}"
            objects += [file_volume(name, "manual", size), sized_claim(name, size, storageClassName="manual"),
                        user(name)]
        self.assertEqual(self.stuck(objects, status=0), [])

    def test_modes_that_a_driver_lacks(self):
        rows = [("ebs.csi.aws.com", "ReadWriteMany", "Filesystem", "io2", True),
                ("ebs.csi.aws.com", "ReadWriteMany", "Block", "io2", False),
                ("ebs.csi.aws.com", "ReadWriteMany", "Block", "io1", False),
                ("ebs.csi.aws.com", "ReadWriteMany", "Block", "gp3", True),
                ("disk.csi.azure.com", "ReadOnlyMany", "Filesystem", "", True),
                ("disk.csi.azure.com", "ReadWriteMany", "Block", "", True),
                ("ebs.csi.aws.com", "ReadOnlyMany", "Filesystem", "gp3", True),
                ("pd.csi.storage.gke.io", "ReadWriteMany", "Filesystem", "pd-ssd", True),
                ("pd.csi.storage.gke.io", "ReadOnlyMany", "Filesystem", "pd-ssd", False),
                ("rook-ceph.rbd.csi.ceph.com", "ReadWriteMany", "Filesystem", "", True),
                ("rancher.io/local-path", "ReadWriteMany", "Filesystem", "", True),
                ("efs.csi.aws.com", "ReadWriteMany", "Filesystem", "", False),
                ("disk.example", "ReadWriteMany", "Filesystem", "", False)]
        objects = []
        for index, (driver, mode, volume_mode, kind, _) in enumerate(rows):
            name = f"row-{index}"
            objects += [storage_class(name, driver, "WaitForFirstConsumer", parameters={"type": kind}),
                        claim(name, mode, storageClassName=name, volumeMode=volume_mode),
                        deployment(name, volumes=mounting(name))]
        self.assertEqual(self.stuck(objects), [f"row-{index}" for index, row in enumerate(rows) if row[-1]])

    def test_azure_shares_only_a_block_device_with_several_shares(self):
        for mode, volume_mode, status in [("ReadWriteMany", "Block", 0), ("ReadOnlyMany", "Block", 0),
                                          ("ReadOnlyMany", "Filesystem", 1)]:
            objects = [storage_class("shared", "disk.csi.azure.com", parameters={"maxShares": "2"}),
                       claim("data", mode, storageClassName="shared", volumeMode=volume_mode),
                       deployment("web", volumes=mounting("data"))]
            self.assertEqual(self.stuck(objects, status=status), ["web"] * status)

    def test_a_volume_cannot_claim_a_mode_that_its_driver_lacks(self):
        def objects(driver):
            disk = file_volume("disk", "", accessModes=["ReadWriteMany"], csi={"driver": driver})
            del disk["spec"]["nfs"]
            return [disk, claim("data", "ReadWriteMany", storageClassName=""),
                    deployment("web", volumes=mounting("data"))]

        self.assertEqual(self.stuck(objects("ebs.csi.aws.com")), ["web"])
        self.assertEqual(self.stuck(objects("efs.csi.aws.com"), status=0), [])

    def test_a_volume_that_is_kept_for_a_claim_by_its_uid(self):
        for more, status in ({}, 0), ({"uid": "1f"}, 3):
            kept = file_volume("disk", "", claimRef={"namespace": "default", "name": "data", **more})
            objects = [kept, claim("data", storageClassName=""), deployment("web", volumes=mounting("data"))]
            self.assertEqual(self.stuck(objects, status=status), [])

    def local_disks(self, *hosts):
        return [storage_class("local", mode="WaitForFirstConsumer"),
                *(local_volume(f"disk-{index}", "local", host) for index, host in enumerate(hosts))]

    def test_a_pod_needs_all_its_local_volumes_on_one_node(self):
        def database(replicas):
            templates = [claim(name, storageClassName="local") for name in ("data", "log")]
            return stateful_set("db", replicas, spec={"volumeClaimTemplates": templates})

        for nodes in [], [node("a"), node("b")]:
            self.assertEqual(self.stuck([*nodes, *self.local_disks(*"ab"), database(1)]), ["db"])
            self.assertEqual(self.stuck([*nodes, *self.local_disks(*"aab"), database(1)], status=0), [])
            self.assertEqual(self.stuck([*nodes, *self.local_disks(*"aaab"), database(2)]), ["db"])
            self.assertEqual(self.stuck([*nodes, *self.local_disks(*"aabb"), database(2)], status=0), [])

    def test_local_volumes_count_only_where_the_pod_can_run(self):
        def database(replicas):
            return stateful_set("db", replicas, "local", nodeSelector={HOSTNAME: "a"})

        for nodes in [], [node("a"), node("b")]:
            self.assertEqual(self.stuck([*nodes, *self.local_disks(*"aab"), database(3)]), ["db"])
            self.assertEqual(self.stuck([*nodes, *self.local_disks(*"aab"), database(2)], status=0), [])

    def test_a_declared_driver_overrides_what_is_known_of_it(self):
        objects = [storage_class("files", "nfs.csi.k8s.io"), claim("data", storageClassName="files"),
                   deployment("web", 2, volumes=mounting("data"))]
        self.assertEqual(self.stuck(objects, status=0), [])
        self.assertEqual(self.stuck([csi_driver("nfs.csi.k8s.io", True), *objects]), ["web"])

    def test_one_disk_on_each_node_keeps_pods_apart(self):
        disks = [local_volume(f"disk-{host}", "local", host) for host in "abc"]
        objects = [storage_class("local", mode="WaitForFirstConsumer"), *disks,
                   stateful_set("db", 3, "local"),
                   budget("db", maxUnavailable=1)]
        self.assertEqual(self.found(objects, "--rule", "drain-blocked", status=0), [])

    def test_a_class_that_may_make_the_volume_is_asked_for(self):
        objects = [file_volume("small", "manual", "1Mi"), claim("data", storageClassName="manual"),
                   recreated("web", 1, volumes=mounting("data"))]
        [gap] = self.run_on(objects, "--rule", "never-ready", status=3)["not_checked"]
        self.assertIn("add the StorageClass", gap["reason"])
