"""`scale-reset` and `scale-blocked`, and the workloads of Argo Rollouts."""
import json

from commands.manifests.builders import (apart, argo_rollout, autoscaler, budget, changed, deployment, quota,
                                         rolling, workload)
from commands.manifests.case import ManifestTest


def unsized(name, **pod):
    return workload("Deployment", name, spec={"strategy": {"rollingUpdate": {"maxUnavailable": 1}}}, **pod)


def canary(replicas, *weights, **more):
    steps = [step for weight in weights for step in ({"setWeight": weight}, {"pause": {}})]
    return argo_rollout("shop", replicas, {"canary": {"steps": steps, **more}})


def pods(number):
    return quota({"pods": str(number)})


class AutoscalersTest(ManifestTest):
    def test_replicas_beside_an_autoscaler(self):
        report = self.expect([deployment("web", 2), autoscaler("web", 2, 8)], "scale-reset web always")
        self.assertIn('"replicas"', self.blamed(report["findings"][0]))
        self.expect([deployment("web", 8), autoscaler("web", 2, 8)])
        self.expect([workload("Deployment", "web"), autoscaler("web", 2, 8)])

    def test_a_dump_has_replicas_that_no_apply_wrote(self):
        for applied, findings in (({}, []), ({"replicas": 2}, ["scale-reset web"])):
            live = deployment("web", 5)
            live["metadata"].update(uid="0", annotations={
                "kubectl.kubernetes.io/last-applied-configuration": json.dumps({"spec": applied})})
            self.expect([live, autoscaler("web", 2, 8)], *findings)

    def test_a_maximum_that_cannot_run(self):
        for most in (6, 100_000):
            report = self.expect([pods(5), unsized("web"), autoscaler("web", 2, most)],
                                 "scale-blocked web always")
            self.assertIn("6 cannot", report["findings"][0]["message"])
        self.expect([pods(5), unsized("web"), autoscaler("web", 2, 5)])
        self.expect([unsized("web", **apart("web")), autoscaler("web", 2, 4)], "scale-blocked web")
        self.expect([unsized("web", **apart("web")), autoscaler("web", 2, 4)], nodes=4)

    def test_maxima_that_cannot_run_together(self):
        objects = [pods(7), unsized("web"), autoscaler("web", 2, 4), unsized("api"), autoscaler("api", 2, 4)]
        self.expect(objects, "scale-blocked web sometimes", "scale-blocked api sometimes")

    def test_a_minimum_that_cannot_run_is_one_finding(self):
        self.expect([pods(1), unsized("web"), autoscaler("web", 2, 5)], "never-ready web")


class ArgoRolloutsTest(ManifestTest):
    def test_blue_green_needs_twice_the_room(self):
        for replicas in (3, 50):
            shop = argo_rollout("shop", replicas, {"blueGreen": {"activeService": "shop"}})
            self.expect([pods(2 * replicas - 1), shop], "rollout-stuck shop always")
            self.expect([pods(2 * replicas), shop])

    def test_a_canary_keeps_its_pace(self):
        self.expect([pods(3), canary(3)], "rollout-stuck shop")
        self.expect([pods(4), canary(3, 33, 66)])
        self.expect([pods(4), canary(4, 25, 50)])
        self.expect([pods(4), canary(4, 20, maxSurge=0, maxUnavailable=1)])
        self.expect([canary(2, maxUnavailable=2), budget("shop", maxUnavailable=1)], "outage shop")

    def test_a_weight_that_takes_a_pod_more(self):
        # One of five is nearer to 20% than one of four.
        self.expect([pods(4), canary(4, 20)], "rollout-stuck shop")
        self.expect([pods(5), canary(4, 20)])

    def test_a_router_keeps_the_old_pods(self):
        routing = {"trafficRouting": {"nginx": {"stableIngress": "shop"}}}
        self.expect([pods(7), canary(4, 25, 50, 75, **routing)], "rollout-stuck shop")
        self.expect([pods(5), canary(4, 25, 50, 75, dynamicStableScale=True, **routing)])
        self.expect([pods(5), canary(4, 50, dynamicStableScale=True, **routing)], "rollout-stuck shop")

    def test_anti_affinity_to_the_stable_pods(self):
        required = {"antiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {}}}
        shop = argo_rollout("shop", 2, {"blueGreen": {"activeService": "shop", **required}})
        self.expect([shop], "rollout-stuck shop", nodes=2)
        self.expect([shop], nodes=3)
        self.expect([changed(argo_rollout("shop", 2, {"blueGreen": {"activeService": "shop"}}))], old=[shop],
                    nodes=2)

    def test_a_template_by_reference(self):
        shop = canary(3)
        del shop["spec"]["template"]
        shop["spec"]["workloadRef"] = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "shop"}
        self.expect([shop, rolling("shop", 0, 1, 1, **apart("shop"))], "rollout-stuck shop")
        self.run_on([shop, deployment("other")], status=3)

    def test_budgets_and_autoscalers(self):
        scaler = autoscaler("shop", 2, 4)
        scaler["spec"]["scaleTargetRef"].update(apiVersion="argoproj.io/v1alpha1", kind="Rollout")
        self.expect([canary(None), scaler, budget("shop", minAvailable=2)], "drain-blocked shop")
