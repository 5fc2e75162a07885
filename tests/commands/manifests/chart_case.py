"""The base of the tests that have the real helm and kubectl render a small repository."""
import os
import subprocess
import unittest

from commands.case import CommandTest
from conformance.programs import Unavailable, install, install_helm
from support import TIMEOUT_SECONDS, TRAWL, report_of

TEMPLATE = """\
{{/* A comment
     of two lines. */}}
{{- $name := printf "%s-web" .Release.Name }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels:
    app.kubernetes.io/instance: {{ .Release.Name }}
    {{- range $key, $value := .Values.labels }}
    {{ $key }}: {{ $value }}
    {{- end }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if .Values.paused }}
  paused: true
  {{- end }}
  selector:
    matchLabels:
      app: {{ .Values.app }}
  template:
    metadata:
      labels:
        app: {{ .Values.app }}
    spec:
      containers:
      - name: web
        image: {{ .Values.image }}
      affinity:
      {{- if .Values.affinity }}
        {{- toYaml .Values.affinity | nindent 8 }}
      {{- end }}
"""
APART = """\
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                app: {{ .Values.app }}
"""
# Its pods keep each other off their nodes, so with as many pods as nodes a rollout is stuck.
STUCK_TEMPLATE = TEMPLATE.partition("      {{- if .Values.affinity")[0] + APART
BLAMED_LINE = STUCK_TEMPLATE.splitlines().index("          - topologyKey: kubernetes.io/hostname") + 1


class ChartTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        try:
            cls.programs = f"{install_helm()}{os.pathsep}{install()}"
        except Unavailable as reason:
            raise unittest.SkipTest(reason)

    def setUp(self):
        super().setUp()
        (self.folder / ".git").mkdir()

    def put(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def chart(self, folder="chart", template=STUCK_TEMPLATE, app="web"):
        self.put({f"{folder}/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
                  f"{folder}/values.yaml": f"replicas: 1\napp: {app}\nimage: web:1\n",
                  f"{folder}/templates/web.yaml": template})

    def run_program(self, *command, status=0, text="", folder=".", path=None):
        path = path or f"{self.programs}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(command, cwd=self.folder / folder, env={**os.environ, "PATH": path}, input=text,
                              capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def manifests(self, *flags, **options):
        return self.run_program(TRAWL, "manifests", *flags, **options)

    def report(self, *flags, **options):
        return report_of(self.manifests(*flags, "--format", "json", **options))

    def stuck(self, *flags, **options):
        """The one finding of rollout-stuck."""
        finding, = self.report(*flags, "--rule", "rollout-stuck", status=1, **options)["findings"]
        return finding
