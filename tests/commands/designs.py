"""Small designs with a bug and its fixes, for the commands that compare them."""

RACE = """\
const locks = false
const limit = 1
symmetric Worker[2]
var created: 0..2
var holder: ?Worker

component Manager[w: Worker] {
  action sync when created < limit {
    if locks {
      require holder == none
      holder = w
    }
    note "sees {created}"
    yield
    created += 1
    holder = none
  }
}

invariant single "At most one is made": created <= 1
reachable works: created == 1

variant reported { expect single violated }
variant fixed "With a lock" { locks = true }
"""

FAULTS = """\
fault crash = 2
fault lost = 3
fault idle = 1
var crashes: 0..2
var losses: 0..3
var noise: bool

optional action die { inject crash  crashes += 1 }
optional action lose { inject lost  losses += 1 }
optional action hum { inject idle  noise = true }

invariant survives: crashes < 2 && losses < 3 && !(crashes == 1 && losses == 1)
"""

BOOT = """\
symbolic boot: 1..600
symbolic patience: 1..600
var booting: timer
var waiting: timer
var deleted: bool

init {
  booting.start(boot)
  waiting.start(patience + 20)
}

urgent action reap when waiting.expired {
  waiting.stop()
  deleted = booting.running
}

invariant spared: !deleted

variant reported { expect spared violated }
variant longer { patience = 100..600  expect spared violated }
variant fixed { assume patience >= boot }
"""

SPIN = """\
const gives_up = false
var turn: bool
var done: bool

action spin when !done { turn = !turn }
action finish when !done && (turn || gives_up) { done = true }

progress ends: eventually done
"""

HOT_LOOP = """\
const pause = 0
var exists: bool

action create when !exists { exists = true }
action delete when exists {
  sleep pause
  exists = false
}

rate calm: at most 2 create per 30
"""

DEADLINE = """\
const work = 50
var asked: bool
var served: bool

optional action ask when !asked { asked = true }
urgent action serve when asked && !served {
  sleep work
  served = true
}

progress prompt: asked leadsto served within 30
"""

HOSTILE = 'a "b" </script> ]]> | `c` [d](e) <img src=x> & \x07 \uffff 日本語'


def hostile_model():
    text = HOSTILE.replace('"', '\\"')
    return f'''\
var n: 0..1
action up when n == 0 {{ n = 1  note "{text}" }}
invariant low "{text}": n == 0
variant first "{text}" {{}}
variant second "{text}" {{}}
'''
