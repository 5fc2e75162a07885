"""Pods of a higher priority take the place of others."""
from commands.manifests.builders import (budget, changed, daemon_set, host_port, node, priority_class,
                                         requesting, rolling)
from commands.manifests.case import ManifestTest

HIGH = priority_class("high", 1000)
NODES = [node("n1", cpu="1"), node("n2", cpu="1")]


def app(name, replicas, unavailable, priority=None):
    named = {"priorityClassName": priority} if priority else {}
    return rolling(name, replicas, 1 - unavailable, unavailable, **requesting(cpu="1"), **named)


class PrioritiesTest(ManifestTest):
    def test_a_surge_preempts(self):
        def objects(*classes, priority="high"):
            return [*NODES, app("api", 1, 0, priority), app("batch", 1, 1), *classes]
        self.expect(objects(HIGH))
        self.expect(objects(priority="system-cluster-critical"))
        self.expect(objects(priority_class("high", 1000, preemptionPolicy="Never")), "rollout-stuck api")
        self.expect(objects(priority_class("high", -1)), "rollout-stuck api")
        self.expect(objects(HIGH, priority_class("usual", 1000, globalDefault=True)), "rollout-stuck api")

        (gap,) = [each for each in self.run_on(objects(), status=3)["not_checked"] if each["incomplete"]]
        self.assertIn("PriorityClass high is not in the input", gap["reason"])

    def test_the_lower_one_is_left_out(self):
        urgent = daemon_set("agent", priorityClassName="system-node-critical", **host_port())
        found = self.found([urgent, rolling("web", 1, 0, 1, **host_port())], status=1)
        self.assertEqual(found, [("never-ready", "web")])

    def test_a_victim_loses_its_pods_despite_its_budget(self):
        def objects(unavailable):
            halves = rolling("web", 2, 0, 1, **requesting(cpu="500m"))
            return [*NODES, HIGH, app("api", 1, unavailable, "high"), halves, budget("web", maxUnavailable=1)]
        (finding,) = self.run_on(objects(0), "--rule", "outage", status=0)["findings"]
        self.assertIn("Deployment api has a higher priority", finding["message"])

    def test_the_lowest_is_preempted_first(self):
        third = node("n3", cpu="1")
        spare = [priority_class("spare", -10), app("balloon", 1, 1, "spare")]
        halves = rolling("web", 2, 0, 1, **requesting(cpu="500m"))
        old = [*NODES, third, HIGH, app("api", 1, 0, "high"), halves, *spare]
        new = [*old[:4], changed(old[4]), *old[5:]]
        report = self.run_on(new, "--rule", "outage", *self.from_flags(old), status=0)
        self.assertNotIn("this change", str(report["findings"]))

    def test_production_sizes(self):
        nodes = [node(f"n{number}", cpu="4") for number in range(10)]
        objects = [*nodes, HIGH, app("api", 20, 0, "high"), app("batch", 20, 1)]
        self.assertEqual(self.found(objects, "--rule", "rollout-stuck", "--rule", "never-ready", status=0),
                         [])
