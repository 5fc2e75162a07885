"""trawl.yaml."""
from commands.manifests.chart_case import ChartTest
from commands.manifests.report_case import FINE, STUCK
from support import ROOT

FORMAT_1 = (ROOT / "tests/commands/manifests/fixtures/trawl_format_1.yaml").read_text()
ACCEPTED = """\
format: 1
ignore: [{rule: singleton-overlap, kind: Deployment, namespace: shop, name: staging-web, reason: a test}]
"""
ONE_RELEASE = "format: 1\nreleases:\n- name: web\n  path: web.yaml\n"


class ConfigTest(ChartTest):
    def test_format_1(self):
        self.chart()
        self.put({"trawl.yaml": FORMAT_1, "accepted.yaml": ACCEPTED, "prod.yaml": "replicas: 3\n"})
        report = self.report()
        self.assertEqual([(each["release"], each["namespace"], each["name"]) for each in report["checked"]],
                         [("staging", "shop", "staging-web"), ("prod", "shop", "shop-web")])
        self.assertEqual([each["rule"] for each in report["ignored"]], ["rollout-stuck", "singleton-overlap"])
        self.assertIn("5 nodes in 2 zones", report["cluster"])

    def test_flags_choose_a_release_and_override_it(self):
        self.chart()
        self.put({"trawl.yaml": FORMAT_1, "accepted.yaml": ACCEPTED, "prod.yaml": "replicas: 3\n"})
        self.assertEqual(self.stuck("--release", "prod", "--nodes", "3", folder="chart")["file"],
                         "templates/web.yaml")
        self.assertIn("it has staging, prod", self.manifests("--release", "test", status=2).stderr)

    def test_a_path_gets_the_shared_settings(self):
        self.put({"trawl.yaml": "format: 1\npools: {all: {nodes: 4}}\n", "web.yaml": STUCK})
        self.manifests("web.yaml")
        self.manifests("web.yaml", "--no-config", status=1)
        self.assertIn("nothing to check", self.manifests(status=2).stderr)

    def test_pools(self):
        asking = FINE + ("        resources: {requests: {cpu: 3}}\n      nodeSelector: {pool: big}\n"
                         "      tolerations: [{key: big, operator: Exists}]\n")
        for pool, status in [("nodes: 3, cpu: 4, labels: {pool: big}, taints: ['big:NoSchedule']", 0),
                             ("nodes: 2, cpu: 4, labels: {pool: big}", 1),
                             ("nodes: 3, cpu: 4", 1),
                             ("nodes: 3, labels: {pool: big}, taints: [other=a:NoSchedule]", 1)]:
            with self.subTest(pool):
                self.put({"trawl.yaml": f"{ONE_RELEASE}pools: {{a: {{{pool}}}}}\n", "web.yaml": asking})
                self.manifests("--rule", "never-ready", status=status)

    def test_annotations_from_outside(self):
        self.put({"trawl.yaml": ONE_RELEASE + "  annotate: {Deployment/web: {trawl/singleton: true}}\n",
                  "web.yaml": FINE})
        self.manifests(status=1)
        self.manifests("--annotate", "Deployment/web:trawl/singleton=false")
        done = self.manifests("--annotate", "Deployment/api:trawl/singleton=true", status=2)
        self.assertIn("names no workload", done.stderr)

    def test_from_a_checkout(self):
        listed = ONE_RELEASE + "- name: added\n  path: added.yaml\n"
        self.put({"trawl.yaml": listed, "web.yaml": STUCK, "added.yaml": FINE, ".base/web.yaml": STUCK})
        flags = ("--from", ".base", "--fail-on", "new", "--rule", "rollout-stuck")
        self.assertEqual([each["standing"] for each in self.report(*flags)["findings"]], ["existing"])
        self.put({".base/trawl.yaml": ONE_RELEASE.replace("web.yaml", "was.yaml"), ".base/was.yaml": FINE})
        self.manifests(*flags, status=1)

    def test_bad_files(self):
        self.put({"web.yaml": FINE})
        (self.folder / "link").symlink_to(self.folder.parent)
        for text, words in [
                ("format: 2\nnew: field\n", "upgrade Trawl"),
                ("releases: []\n", "format: 1"),
                ("", "is empty"),
                (ONE_RELEASE + "helm: ./run-me\n", "trawl.yaml:5:1: error: helm is not a field"),
                (ONE_RELEASE + "  vaules: a.yaml\n", "did you mean 'values'"),
                (ONE_RELEASE + "  values: ../outside.yaml\n", "within the repository"),
                (ONE_RELEASE + "  from: link/outside.yaml\n", "within the repository"),
                (ONE_RELEASE + "  values: .git/config\n", "within the repository"),
                (ONE_RELEASE + "  helm-release: --post-renderer=x\n", "is not a name"),
                (ONE_RELEASE + "- {name: web, path: web.yaml}\n", "earlier release"),
                (ONE_RELEASE + "rules: stuck\n", "names no rule"),
                (ONE_RELEASE + "pools: {a: {nodes: 1001}}\n", "over the limit"),
                (ONE_RELEASE + "pools: {a: {nodes: 1, taints: [gpu]}}\n", "KEY:EFFECT")]:
            with self.subTest(text):
                self.put({"trawl.yaml": text})
                self.assertIn(words, self.manifests(status=2).stderr)
