"""A webhook that fails closed, and must admit the pods that serve it."""
from commands.manifests.builders import deployment, kubernetes_object, namespace
from commands.manifests.case import ManifestTest

NAME = "kubernetes.io/metadata.name"


def served(name, rule=None, kind="Validating", **more):
    """A Deployment, its Service and its webhook, in a namespace of the same name."""
    pods = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"],
            **(rule or {})}
    webhook = {"name": f"{name}.example", "clientConfig": {"service": {"name": name, "namespace": name}},
               "rules": [pods], "sideEffects": "None", "admissionReviewVersions": ["v1"], **more}
    selecting = {"selector": {"app": name}, "ports": [{"port": 443}]}
    return [deployment(name, namespace=name), kubernetes_object("v1", "Service", name, name, spec=selecting),
            {"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind + "WebhookConfiguration",
             "metadata": {"name": name}, "webhooks": [webhook]}]


def matching(key, operator, *values):
    return {"matchExpressions": [{"key": key, "operator": operator, "values": values}]}


class WebhooksTest(ManifestTest):
    def test_it_must_admit_its_own_pods(self):
        for objects in (served("guard"), served("guard", kind="Mutating"),
                        served("guard", {"resources": ["*"], "apiGroups": ["*"], "operations": ["*"]}),
                        served("guard", namespaceSelector=matching(NAME, "NotIn", "kube-system"))):
            self.expect(objects, "never-ready guard sometimes")

    def test_it_need_not(self):
        for objects in (served("guard", failurePolicy="Ignore"), served("guard", {"operations": ["UPDATE"]}),
                        served("guard", {"resources": ["pods/exec"]}), served("guard", {"scope": "Cluster"}),
                        served("guard", namespaceSelector=matching(NAME, "NotIn", "guard")),
                        served("guard", namespaceSelector={"matchLabels": {"inject": "on"}}),
                        served("guard", objectSelector=matching("app", "NotIn", "guard")),
                        served("guard", clientConfig={"url": "https://guard.example"})):
            self.expect(objects)

    def test_two_that_must_admit_each_other(self):
        def sparing_itself(name):
            return served(name, namespaceSelector=matching(NAME, "NotIn", name))
        self.expect(sparing_itself("left") + sparing_itself("right"), "never-ready left", "never-ready right")
        self.expect(sparing_itself("left") + served("right", failurePolicy="Ignore"))

    def test_what_the_input_leaves_open(self):
        objects = served("guard", namespaceSelector=matching("skip", "DoesNotExist"))
        self.assertIn("Namespace guard", str(self.run_on(objects, status=3)["not_checked"]))
        exempt = namespace("guard")
        self.expect([*objects, exempt], "never-ready guard")
        exempt["metadata"]["labels"]["skip"] = "yes"
        self.expect([*objects, exempt])
        conditional = served("guard", matchConditions=[{"name": "never", "expression": "false"}])
        self.assertIn("matchConditions", str(self.run_on(conditional, status=3)["not_checked"]))
