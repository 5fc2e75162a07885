-- A rolling update over watch queues. The same system as ../models/watch_queues.trawl.
const P: 4; Q: 5; E: 1; WANT: 1; CONTROLLER: 0; SCHEDULER: 3;
type Pod: 0..P-1;
  Watcher: 0..3;
  Phase: enum { Absent, Pending, Bound, Running };
  Object: record phase: Phase; node: 0..2; revision: 0..1; deleting: boolean; end;
  Event: record pod: Pod; object: Object; end;
var stored: array [Pod] of Object;
  template: 0..1;
  evictions: 0..E;
  awaited: Pod;
  cache: array [Watcher] of array [Pod] of Object;
  events: array [Watcher] of array [0..Q-1] of Event;
  length: array [Watcher] of 0..Q;
function has_room(): boolean; begin
  return forall w: Watcher do length[w] < Q end;
end;
function live(): 0..P; var n: 0..P; begin
  n := 0;
  for p: Pod do
    if cache[CONTROLLER][p].phase != Absent & !cache[CONTROLLER][p].deleting then n := n + 1; end;
  end;
  return n;
end;
function updated(): 0..P; var n: 0..P; begin
  n := 0;
  for p: Pod do alias seen: cache[CONTROLLER][p] do
    if seen.phase != Absent & !seen.deleting & seen.revision = template then n := n + 1; end;
  end; end;
  return n;
end;
procedure publish(p: Pod; node: 0..2); begin
  for w: Watcher do
    if w = CONTROLLER | w = SCHEDULER | w = node then
      events[w][length[w]].pod := p;
      events[w][length[w]].object := stored[p];
      length[w] := length[w] + 1;
    end;
  end;
end;
startstate begin
  clear stored; clear template; clear evictions; clear cache; clear events; clear length;
  undefine awaited;
end;
ruleset w: Watcher do
  rule "receive" length[w] > 0 ==> begin
    cache[w][events[w][0].pod] := events[w][0].object;
    if w = CONTROLLER & !isundefined(awaited) & awaited = events[w][0].pod then undefine awaited; end;
    for i: 1..Q-1 do events[w][i - 1] := events[w][i]; end;
    clear events[w][Q - 1];
    length[w] := length[w] - 1;
  end;
end;
rule "update" template = 0 ==> begin template := 1; end;
ruleset p: Pod do alias pod: stored[p] do
  rule "create" pod.phase = Absent & isundefined(awaited) & cache[CONTROLLER][p] = pod & has_room()
      & live() <= WANT & updated() < WANT
    ==> begin pod.phase := Pending; pod.revision := template; awaited := p; publish(p, 0); end;
  rule "delete" pod.phase = Running & !pod.deleting & pod.revision != template
      & isundefined(awaited) & cache[CONTROLLER][p] = pod & has_room() & live() > WANT
    ==> begin pod.deleting := true; awaited := p; publish(p, pod.node); end;
  ruleset n: 1..2 do
    rule "bind" pod.phase = Pending & cache[SCHEDULER][p] = pod & has_room()
      ==> begin pod.phase := Bound; pod.node := n; publish(p, n); end;
  end;
  rule "start" pod.phase = Bound & cache[pod.node][p] = pod & has_room()
    ==> begin pod.phase := Running; publish(p, pod.node); end;
  rule "reap" pod.deleting & cache[pod.node][p] = pod & has_room()
    ==> var node: 0..2; begin node := pod.node; clear pod; publish(p, node); end;
  rule "evict" pod.phase = Running & !pod.deleting & evictions < E & has_room()
    ==> begin evictions := evictions + 1; pod.deleting := true; publish(p, pod.node); end;
end; end;
invariant "placed" forall p: Pod do stored[p].phase = Running -> stored[p].node != 0 end;
