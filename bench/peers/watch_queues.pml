/* A rolling update over watch queues. The same system as ../models/watch_queues.trawl.
   One process holds every transition, and an object or an event is one byte, which is SPIN's fastest form. */
#define P 4
#ifndef Q
#define Q 5
#endif
#ifndef E
#define E 1
#endif
#define WANT 1
#define CONTROLLER 0
#define SCHEDULER 3
#define Absent 0
#define Pending 1
#define Bound 2
#define Running 3
/* From the lowest bit: phase (2), node (2), revision, deleting, and in an event the pod (2). */
#define Phase(x) (x & 3)
#define Node(x) (x >> 2 & 3)
#define Revision(x) (x >> 4 & 1)
#define DELETING 32
#define Live(x) (Phase(x) != Absent && !(x & DELETING))
#define Updated(x) (Live(x) && Revision(x) == version)
#define Count(f) (f(cache[0]) + f(cache[1]) + f(cache[2]) + f(cache[3]))
#define Current(w, p) (cache[w * P + p] == stored[p])
#define Room (length[0] < Q && length[1] < Q && length[2] < Q && length[3] < Q)
/* 0 stands for none in awaited. */
byte stored[P], version, evictions, awaited, cache[4 * P], events[4 * Q], length[4];
hidden byte host, i;
#define Push(w, p) events[w * Q + length[w]] = p << 6 | stored[p]; length[w]++
#define Publish(p) Push(CONTROLLER, p); Push(SCHEDULER, p)
#define PublishOn(n, p) host = n; Publish(p); Push(host, p)
#define WATCHER(w) \
  :: d_step { length[w] > 0 -> \
       cache[w * P + (events[w * Q] >> 6)] = events[w * Q] & 63; \
       awaited = (w == CONTROLLER && awaited == (events[w * Q] >> 6) + 1 -> 0 : awaited); \
       length[w]--; \
       for (i : 1 .. length[w]) { events[w * Q + i - 1] = events[w * Q + i] }; \
       events[w * Q + length[w]] = 0 }
#define BIND(p, n) \
  :: d_step { Phase(stored[p]) == Pending && Current(SCHEDULER, p) && Room -> \
       stored[p] = stored[p] & 48 | n << 2 | Bound; PublishOn(n, p) }
#define POD(p) BIND(p, 1) BIND(p, 2) \
  :: d_step { stored[p] == 0 && awaited == 0 && Current(CONTROLLER, p) && Room \
       && Count(Live) <= WANT && Count(Updated) < WANT -> \
       stored[p] = version << 4 | Pending; awaited = p + 1; Publish(p) } \
  :: d_step { Phase(stored[p]) == Running && !(stored[p] & DELETING) && Revision(stored[p]) != version \
       && awaited == 0 && Current(CONTROLLER, p) && Room && Count(Live) > WANT -> \
       stored[p] = stored[p] | DELETING; awaited = p + 1; PublishOn(Node(stored[p]), p) } \
  :: d_step { Phase(stored[p]) == Bound && Current(Node(stored[p]), p) && Room -> \
       stored[p] = stored[p] | Running; assert(Node(stored[p]) != 0); PublishOn(Node(stored[p]), p) } \
  :: d_step { (stored[p] & DELETING) && Current(Node(stored[p]), p) && Room -> \
       host = Node(stored[p]); stored[p] = 0; PublishOn(host, p) } \
  :: d_step { Phase(stored[p]) == Running && !(stored[p] & DELETING) && evictions < E && Room -> \
       evictions++; stored[p] = stored[p] | DELETING; PublishOn(Node(stored[p]), p) }
active proctype system() {
end: do
  WATCHER(0)
  WATCHER(1)
  WATCHER(2)
  WATCHER(3)
  :: d_step { version == 0 -> version = 1 }
  POD(0)
  POD(1)
  POD(2)
  POD(3)
  od
}
