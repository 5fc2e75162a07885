"""The rule install-stuck."""
from commands.manifests.builders import (annotated, autoscaler, claim, deployment, job, kubernetes_object,
                                         mounting, zonal_class)
from commands.manifests.case import ManifestTest


def hook(made, events="pre-install,pre-upgrade", weight=None, policy=None):
    more = {"helm.sh/hook-weight": weight, "helm.sh/hook-delete-policy": policy}
    return annotated(made, {"helm.sh/hook": events, **{key: text for key, text in more.items() if text}})


def wave(made, number=0, phase=None):
    return annotated(made, {"argocd.argoproj.io/sync-wave": str(number),
                            **({"argocd.argoproj.io/hook": phase} if phase else {})})


def plain(kind, name="needed", **fields):
    return kubernetes_object("v1", kind, name, **fields)


def reading(kind="secret", **more):
    return {"container": {"env": [{"name": "A", "valueFrom": {
        f"{kind}KeyRef": {"name": "needed", "key": "new", **more}}}]}}


def disk():
    return claim("data", storageClassName="disks")


MOUNTED = {"container": {"volumeMounts": [{"name": "files", "mountPath": "/files"}]}}
NEEDS = [
    ("ServiceAccount", {"serviceAccountName": "needed"}),
    ("Secret", reading()),
    ("ConfigMap", reading("configMap")),
    ("Secret", {"container": {"envFrom": [{"secretRef": {"name": "needed"}}]}}),
    ("Secret", {**MOUNTED, "volumes": [{"name": "files", "secret": {"secretName": "needed"}}]}),
    ("ConfigMap", {**MOUNTED, "volumes": [
        {"name": "files", "projected": {"sources": [{"configMap": {"name": "needed"}}]}}]}),
]


class WaitsTest(ManifestTest):
    def stuck(self, objects, *wanted, old=None, flags=(), status=None):
        """The findings are just these, each as "name when"."""
        before = ["--from", self.write(self.as_text(old), "old.yaml")] if old else []
        findings = self.run_on([*objects, deployment("bystander")], "--rule", "install-stuck", *before,
                               *flags, status=int(bool(wanted)) if status is None else status)["findings"]
        self.assertEqual([f"{each['name']} {each['when']}" for each in findings], list(wanted))
        return findings

    def test_a_hook_needs_what_the_release_makes(self):
        for kind, pod in NEEDS:
            with self.subTest(pod):
                finding, = self.stuck([plain(kind), hook(job("task", **pod))], "task always")
                self.assertIn('"needed"', self.blamed(finding))
                self.assertIn('"helm.sh/hook-weight": "-1"', finding["diff"])
                self.stuck([hook(plain(kind), weight="-1"), hook(job("task", **pod))])

    def test_what_holds_no_pod_up(self):
        for pod in [reading(optional=True), {"imagePullSecrets": [{"name": "needed"}]},
                    {"volumes": [{"name": "unmounted", "secret": {"secretName": "needed"}}]}]:
            self.stuck([plain("Secret"), hook(job("task", **pod))])
        self.stuck([hook(job("task", **reading()))])
        self.stuck([plain("ServiceAccount", "default"), hook(job("task", serviceAccountName="default"))])

    def test_helm_waits_only_for_jobs_and_pods_that_it_runs(self):
        self.stuck([plain("Secret"), hook(deployment("web", **reading()))])
        for events in ("post-install", "pre-upgrade", "test", "pre-delete"):
            self.stuck([plain("Secret"), hook(job("task", **reading()), events)])

    def test_hooks_go_by_weight_then_name_then_kind(self):
        def account_and_job(name, weight=None):
            return [hook(plain("ServiceAccount", name), weight=weight),
                    hook(job("m", serviceAccountName=name))]
        self.stuck(account_and_job("a"))
        self.stuck(account_and_job("m"))
        self.stuck(account_and_job("z"), "m always")
        self.stuck(account_and_job("z", "-10"))
        self.stuck(account_and_job("a", "1"), "m always")

    def test_a_hook_that_has_succeeded_is_deleted_after_its_phase(self):
        def secret():
            return hook(plain("Secret"), weight="-1", policy="hook-succeeded")
        self.stuck([secret(), hook(job("task", **reading()))])
        self.stuck([secret(), deployment("web", **reading())], "web always")

    def test_a_hook_of_the_install_may_be_gone_in_an_upgrade(self):
        self.stuck([hook(plain("Secret"), "pre-install", "-1"), hook(job("task", **reading()))])
        finding, = self.stuck([hook(plain("Secret"), "pre-install", "-1", "hook-succeeded"),
                               hook(job("task", **reading()))], "task always")
        self.assertIn("in an upgrade", finding["message"])

    def test_the_release_needs_a_later_hook(self):
        self.stuck([hook(plain("Secret"), "post-install"), deployment("web", **reading())], "web sometimes")
        self.stuck([hook(plain("Secret"), "post-install"), deployment("web", 0, **reading())])

    def test_an_upgrade_has_the_old_objects(self):
        new = [plain("Secret", data={"new": "YQ=="}), hook(job("task", **reading()), "pre-upgrade")]
        self.stuck(new, old=new[:1])
        self.stuck(new, "task always", old=[deployment("bystander")])
        self.stuck(new, "task always", old=[plain("Secret", data={"old": "YQ=="})])
        self.stuck([new[0], hook(job("task", **reading()), "pre-install")], old=[deployment("bystander")])

    def test_waves_and_phases(self):
        def web():
            return deployment("web", **reading())
        self.stuck([wave(plain("Secret"), 1), web()], "web always")
        self.stuck([wave(plain("Secret"), 1), wave(web(), 1)])
        self.stuck([wave(plain("Secret"), 10), wave(web(), 9)], "web always")
        self.stuck([wave(plain("Secret"), -5), wave(job("task", **reading()), 0, "PreSync")], "task always")
        self.stuck([wave(plain("Secret"), 5), wave(job("task", **reading()), 0, "PostSync")])
        self.stuck([wave(plain("Secret"), 5), wave(job("task", **reading()), 0, "SyncFail")])
        self.stuck([wave(autoscaler("web", 1, 2), -1), deployment("web")], "web always")

    def test_argo_cd_reads_the_hooks_of_helm_its_own_way(self):
        self.stuck([plain("Secret"), hook(job("task", **reading()), "pre-upgrade")], "task always",
                   flags=["--installer", "argocd"])
        self.stuck([hook(plain("Secret")), hook(job("a", **reading()))], flags=["--installer", "argocd"])
        self.stuck([plain("Secret"), hook(job("task", **reading()))], flags=["--installer", "kubectl"])

    def test_a_secret_that_another_object_makes(self):
        certificate = kubernetes_object("cert-manager.io/v1", "Certificate", "web",
                                        spec={"secretName": "needed"})
        self.stuck([certificate, hook(job("task", **reading()))], "task always")

    def test_a_claim_and_its_first_pod(self):
        def web():
            return deployment("web", volumes=mounting("data"))
        finding, = self.stuck([zonal_class(), wave(disk(), 1), wave(web(), 2)], "data always")
        self.assertIn('+   "argocd.argoproj.io/sync-wave": "2"', finding["diff"])
        self.stuck([zonal_class("Immediate"), wave(disk(), 1), wave(web(), 2)])
        self.stuck([zonal_class("Immediate"), wave(disk(), -1), web()])
        self.stuck([wave(zonal_class("Immediate")), wave(disk(), -1), web()], "data always")
        self.stuck([zonal_class(), wave(disk(), 1), wave(web(), 1)])
        self.stuck([zonal_class(), wave(disk(), 1), web()], "web always")
        self.stuck([zonal_class(), wave(disk(), 1), wave(web(), 2)], old=[disk(), web()])
        self.stuck([wave(disk(), 1), wave(web(), 2)], status=3)
        self.stuck([zonal_class(), hook(disk()), web()])
        self.stuck([zonal_class(), disk(), hook(job("task", volumes=mounting("data")), "post-install")],
                   "data sometimes")
