/* The filter lock with the property `served` of ../models/filter_lock.trawl.
   SPIN is fair to processes, so each contender is one. At most one of a contender's
   transitions is enabled at a time, so that is the same as being fair to each. */
#ifndef N
#define N 5
#endif
#define Idle 0
#define Announce 1
#define Defer 2
#define Scan 3
#define Critical 4
byte at[N], level[N], peer[N], victim[N];
active [N] proctype contender() {
end: do
  :: d_step { at[_pid] == Idle -> at[_pid] = Announce }
  :: d_step { at[_pid] == Announce -> level[_pid]++; at[_pid] = Defer }
  :: d_step { at[_pid] == Defer -> victim[level[_pid]] = _pid; at[_pid] = Scan }
  :: d_step { at[_pid] == Scan && peer[_pid] < N &&
       (peer[_pid] == _pid || level[peer[_pid]] < level[_pid] || victim[level[_pid]] != _pid) -> peer[_pid]++ }
  :: d_step { at[_pid] == Scan && peer[_pid] == N -> peer[_pid] = 0;
       at[_pid] = (level[_pid] == N - 1 -> Critical : Announce) }
  :: d_step { at[_pid] == Critical -> level[_pid] = 0; at[_pid] = Idle }
  od
}
ltl served { [] ((at[N - 1] == Announce) -> <> (at[N - 1] == Critical)) }
