"""Holds the Kubernetes library against a real control plane. See docs/fidelity.md."""
import argparse
import signal
import subprocess
import sys

from conformance.control_plane import CONTEXT, ControlPlane
from conformance.kubelets import workers
from conformance.programs import Failure, Unavailable, install, isolate

# The status by which test drivers know a skipped test.
SKIPPED = 77


def run_command(options):
    with ControlPlane(managers=options.managers, random_scheduling=not options.stock_scores) as plane:
        given = plane.objects_in(options.nodes_from) if options.nodes_from else []
        plane.set_nodes([item for item in given if item["kind"] == "Node"] or workers(options.nodes))
        return plane.run(options.command).returncode


def parse_arguments():
    parser = argparse.ArgumentParser(prog="scripts/conformance", description=__doc__)
    jobs = parser.add_subparsers(required=True)

    run = jobs.add_parser("run", help=f"run a command whose kubectl reaches a new cluster, context {CONTEXT}")
    run.set_defaults(job=run_command)
    run.add_argument("--nodes", type=int, default=3, metavar="N", help="workers, as for `trawl manifests`")
    run.add_argument("--nodes-from", metavar="FILE", help="use this file's Node objects, if it has any")
    run.add_argument("--managers", type=int, default=1, metavar="N",
                     help="controller managers and schedulers, with no leader election")
    run.add_argument("--stock-scores", action="store_true", help="schedule by score, not at random")
    run.add_argument("command", nargs="+")
    return parser.parse_args()


def main():
    options = parse_arguments()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        install()
        isolate([sys.executable, "-m", "conformance", *sys.argv[1:]])
        return options.job(options)
    except Unavailable as reason:
        print(f"Skipped: {reason}", file=sys.stderr)
        return SKIPPED
    except (Failure, OSError, subprocess.TimeoutExpired) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
