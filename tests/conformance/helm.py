"""Installs objects as a chart, with the real Helm."""
import json
import subprocess
import tempfile
from pathlib import Path

from conformance.programs import Failure, install_helm, tied_to_caller


def hook(item, event, weight=0):
    item["metadata"]["annotations"] = {"helm.sh/hook": event, "helm.sh/hook-weight": str(weight)}
    return item


def install_finishes(run, *objects):
    """Whether `helm install --wait` ends before all comes to a standstill."""
    run.adopt(*objects)
    with tempfile.TemporaryDirectory() as folder:
        chart = Path(folder) / "chart"
        (chart / "templates").mkdir(parents=True)
        (chart / "Chart.yaml").write_text(json.dumps({"apiVersion": "v2", "name": "web", "version": "1.0.0"}))
        for number, item in enumerate(objects):
            (chart / "templates" / f"{number}.yaml").write_text(json.dumps(item))
        secrets = f"/api/v1/namespaces/{run.name}/secrets"
        homes = {f"HELM_{name}_HOME": folder for name in ("CACHE", "CONFIG", "DATA")}
        command = [install_helm() / "helm", "install", "web", chart, "--namespace", run.name, "--wait"]
        with subprocess.Popen(tied_to_caller(command), env={**run.plane.environment, **homes},
                              stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              encoding="utf-8") as helm:
            try:
                # Helm has begun once it has stored the release.
                run.wait_until("Helm", lambda: helm.poll() is not None or run.plane.api.get(secrets)["items"])
                has_ended = run.comes_to(lambda: helm.poll() is not None)
            finally:
                helm.kill()
            if has_ended and helm.returncode != 0:
                raise Failure(f"helm install in {run.name}: {helm.stderr.read().strip()}")
    return has_ended
