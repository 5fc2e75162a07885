"""kube-controller-manager, unmodified, as the controller."""
from commands.run.case import MANAGER, LiveTest, side_by_side
from support import ROOT

load_tests = side_by_side


class StockControllersTest(LiveTest):
    def sweep_without_alarm(self, controller):
        report = self.sweep_report(self.example(f"stock/{controller}.yaml"), command=[MANAGER, controller],
                                   status=0)
        self.assertEqual((report["verdict"], report["findings"]), ("passed", []))
        self.assertGreater(report["runs"]["passed"], report["runs"]["planned"] / 2)

    def test_the_deployment_controller_raises_no_alarm(self):
        self.sweep_without_alarm("deployment")

    def test_the_replica_set_controller_raises_no_alarm(self):
        self.sweep_without_alarm("replicaset")

    def test_the_stateful_set_controller_raises_no_alarm(self):
        self.sweep_without_alarm("statefulset")

    def test_the_cron_job_controller_loses_track_of_its_job(self):
        report = self.sweep_report(self.example("stock/cronjob.yaml"), command=[MANAGER, "cronjob"], status=1)
        [finding] = report["findings"]
        self.assertRegex(finding["message"], r"CronJob default/backup: \.status\.active\[.* is absent")
        faults = {(fault["fault"], fault["verb"], fault["resource"])
                  for [fault] in [finding["faults"], *finding["other_faults"]]}
        self.assertIn(("kill", "create", "jobs"), faults)

    def faults_behind_two_pods(self, faults, *flags, extra=""):
        election = ["--leader-elect=true", *flags]
        report = self.sweep_report(self.example("stock/two_pods.yaml", extra), "--faults", faults,
                                   command=[MANAGER, "replicaset", *election], status=1)
        [finding] = report["findings"]
        return {fault["fault"] for [fault] in [finding["faults"], *finding["other_faults"]]}

    def test_a_restart_makes_two_pods_only_on_an_older_list(self):
        faults = self.faults_behind_two_pods("kill,older-list", "--feature-gates=WatchListClient=false")
        self.assertEqual(faults, {"older-list"})

    def test_a_streamed_list_is_never_old_but_a_deposed_leader_makes_two_pods(self):
        faults = self.faults_behind_two_pods("older-list,deposed", "--feature-gates=WatchListClient=true",
                                             extra="scheduler: true\nkubelets: 2\n")
        self.assertEqual(faults, {"deposed"})

    def follow(self, variant):
        self.trawl("check", ROOT / "examples/incidents/two_pods.trawl", "--variant", variant, "--property",
                   "no_surplus", "--threads", "1", "--trace", "trace.json", status=1)
        report = self.sweep_report(self.example("stock/two_pods.yaml"), "--follow", "trace.json", "--map",
                                   "Kube.Pods=pods", "--repeat", "10", command=[MANAGER, "replicaset"],
                                   status=1)
        [finding] = report["findings"]
        self.assertEqual((report["verdict"], finding["name"]), ("confirmed", "no-surplus"))
        self.assertEqual((finding["failures"], finding["tries"]), (10, 10))

    def test_two_pods_from_rival_managers_is_confirmed(self):
        self.follow("reported")

    def test_two_pods_from_a_lost_reply_is_confirmed(self):
        self.follow("fixed_with_lost_reply")
