"""Models that the tests of checkpoints and of MPI share."""
from support import report_of

# 262,144 states of three words each, and a violation near the last of them.
WIDE = """\
const top = 7
var count: [0..5]0..7
var echo: [0..5]0..1000000

action raise(i: 0..5) when count[i] < 7 {
  count[i] += 1
  echo[i] = count[i] * 99991
}

invariant low: sum(i in 0..5: count[i]) < 40
invariant sane: count[0] <= top
reachable begins: count[0] == 1
"""

# As many states, in which every step changes every word, so the store turns flat on the way.
TANGLED = """\
var count: [0..5]0..7
var echo: [0..7]0..1000002

action raise(i: 0..5) when count[i] < 7 {
  count[i] += 1
  for j in 0..7 { echo[j] = (echo[j] + (j + 1) * (i + 2) * (i + 3) * (i + 5) * (i * i + 7) * 991) % 1000003 }
}

invariant low: sum(i in 0..5: count[i]) < 40
"""

PROGRESS = """\
var n: 0..9
action up when n < 9 { n += 1 }
invariant small: n <= 9
progress rises: eventually n == 9
"""


def outcome(done):
    """The exit status and all of the JSON report that does not depend on the clock."""
    report = report_of(done)
    report.pop("seconds", None)
    return done.returncode, report
