"""The base of the tests of how `trawl manifests` reads and reports, and the manifests that they share."""
import subprocess

from commands.case import CommandTest
from support import ROOT, TIMEOUT_SECONDS, TRAWL, report_of

FINE = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: web
        image: web:1
"""

# Three pods keep each other off three nodes, so the surge pod has nowhere to go.
STUCK = FINE + """\
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                app: web
"""

RECREATED = FINE.replace("  selector:", "  strategy:\n    type: Recreate\n  selector:")

GATED = FINE.replace("web", "gated") + "      schedulingGates: [{name: quota}]\n"

FORMAT_1 = (ROOT / "tests/commands/manifests/fixtures/ignore_format_1.yaml").read_text()

WEB = {"kind": "Deployment", "namespace": "default", "name": "web"}


class ManifestsTest(CommandTest):
    """Only `rule` is checked, which keeps the searches short."""

    def manifests(self, text, *flags, status, rule="rollout-stuck"):
        return self.trawl("manifests", self.write(text, "web.yaml"), "--rule", rule, *flags, status=status)

    def result(self, text, *flags, status, rule="rollout-stuck"):
        return report_of(self.manifests(text, "--format", "json", *flags, status=status, rule=rule))

    def piped(self, text, *flags):
        return subprocess.run([TRAWL, "manifests", "-", "--rule", "rollout-stuck", *flags], input=text,
                              capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS)
