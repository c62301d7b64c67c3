# A load reaches its rate, and every value is new.
$ sim load --rate 100 --duration 2 --keys 3; sleep 3; sim clients
load (load, ended): 200 answered, 0 failed, 0 skipped
$ timeout 1 etcdctl watch k --prefix --rev=1 | grep v | sort -u | wc -l
200
$ etcdctl get k --prefix --keys-only | grep k
k1
k2
k3
# It keeps the rate over slow links, and around a member that hangs.
$ sim link m1 m2,m3 --latency 10ms; sim load slow --rate 100 --duration 2 --wait; sim clients slow; sim heal
slow (load, ended): 200 answered, 0 failed, 0 skipped
$ sim elect m1; sim pause m3; sim load hung --rate 100 --duration 1 --wait; sim clients hung; sim resume m3
hung (load, ended): 100 answered, 0 failed, 0 skipped
# Clients take the verbs that members do.
$ sim load; sim load; sleep 0.95; sim pause load; sleep 1; sim clients load load2
load (load, paused): 10 answered, 0 failed, 0 skipped
load2 (load, running): 20 answered, 0 failed, 0 skipped
$ sim resume load; sleep 0.95; sim stop load; sim crash load2; sleep 1; sim clients load load2
load (load, ended): 20 answered, 0 failed, 0 skipped
load2 (load, ended): 29 answered, 0 failed, 0 skipped
# A swap succeeds only on the value that was read, so some of these must fail.
$ sim load swaps --mix cas --keys 1 --prefix s --rate 1000 --duration 0.1 --wait
$ test $(etcdctl get s1 -w fields | grep Version | cut -d' ' -f3) -lt 100
# A job is stopped with all that it has started.
$ timeout 60 etcdctl watch w | cat & sleep 1; kill -STOP $!; etcdctl put w 1; sleep 1; jobs
OK
[1]+  Stopped                 timeout 60 etcdctl watch w | cat
$ kill -CONT $!; sleep 1; kill -STOP $!; kill $!; jobs
PUT
w
1
[1]+  Terminated              timeout 60 etcdctl watch w | cat
# A holder that is stopped gives the lock up. One that crashes leaves it to the lease.
$ sim holder ann --work 60; sleep 1; sim holder bob --work 60; sleep 1; sim clients ann bob; sim stop ann; sleep 0.1
ann: holds the lock, and reads 0
ann (holder, running): holds lock, after 0 increments
bob (holder, running): waits for lock, after 0 increments
bob: holds the lock, and reads 0
$ sim holder cy --rounds 2; sim crash bob; sleep 2; echo later; sleep 7; sim counter
later
cy: holds the lock, and reads 0
cy: writes 1, and unlocks
cy: holds the lock, and reads 1
cy: writes 2, and unlocks
2, after 2 increments
# The changes for a paused cache wait in its connection, so a compaction does not take them.
$ sim cache --prefix c; etcdctl put c1 a; sleep 1; sim pause cache; for i in 2 3 4; do etcdctl put c$i b; done | wc -l
OK
3
$ sim cached; sim cached --diff
c1 = a
c2: the cache has no such key, the store has b
c3: the cache has no such key, the store has b
c4: the cache has no such key, the store has b
[1]
$ etcdctl compact $(etcdctl del c1 -w fields | grep Revision | cut -d' ' -f3) >/dev/null
$ sim resume cache; sleep 1; sim cached; sim cached --diff; sim clients cache
c2 = b
c3 = b
c4 = b
cache (cache, running): 3 keys at revision 590, after 1 listing
# If they are too many, it falls behind the compaction, and lists the keys again.
$ sim pause cache; big=$(printf '%01000d' 0); for i in {1..200}; do etcdctl put c2 $big; done | wc -l
200
$ etcdctl compact $(etcdctl del c2 -w fields | grep Revision | cut -d' ' -f3) >/dev/null
$ sim resume cache; sleep 1; sim cached; sim cached --diff; sim clients cache
c3 = b
c4 = b
cache (cache, running): 2 keys at revision 791, after 2 listings
# Consul takes a load too, and a request that hangs is given up.
$ sim cluster consul; sim load dc --endpoints dc1 --mix put=2,get,del,cas --rate 50 --duration 2 --wait; sim clients dc
dc (load, ended): 100 answered, 0 failed, 0 skipped
$ sim pause s1; sim load dc --endpoints s1 --duration 1 --wait; sim clients dc; sim resume s1
dc (load, ended): 0 answered, 8 failed, 2 skipped
# Refusals.
$ sim load --rate 0
sim load: --rate must be from 0.001 to 10000 a second, not 0
[1]
$ sim load --rate NaN
sim load: --rate must be from 0.001 to 10000 a second, not NaN
[1]
$ sim load --clients 0
sim load: --clients must be from 1 to 1000, not 0
[1]
$ sim load --keys 0
sim load: --keys must be 1 or more, not 0
[1]
$ sim load --duration soon
sim load: --duration: invalid time interval "soon"; write it like 2, 0.5 or 250ms
[1]
$ sim load --timeout 0
sim load: --timeout: it must be more than 0
[1]
$ sim load --mix put,scan
sim load: --mix: no operation is named "scan"; use put, get, del or cas
[1]
$ sim load --mix put=-1
sim load: --mix: the weight of put must be a whole number from 0 to 1000000, not "-1"
[1]
$ sim load --mix put=0
sim load: --mix: every weight is 0
[1]
$ sim load --endpoints m1,s1
sim load: m1 and s1 are in different clusters; a client talks to one
[1]
$ sim load --endpoints m9
sim load: no member is named "m9"; there are m1, m2, m3, s1, s2, s3
[1]
$ sim load m1
sim load: there is already a member named m1
[1]
$ sim cache cache
sim cache: there is already a running client named cache
[1]
$ sim cache --endpoints s1
sim cache: a cache needs etcd, and s1 runs consul
[1]
$ sim cached ann
sim cached: no cache is named "ann"; `sim cache` starts one, and `sim clients` lists them
[1]
$ sim holder --ttl 0
sim holder: --ttl must be 1 or more, not 0
[1]
$ sim holder --rounds -1
sim holder: --rounds must be 0 or more, not -1
[1]
$ sim holder --lock ''
sim holder: --lock needs a name
[1]
$ sim counter other
sim counter: no `sim holder` has asked for a lock named "other"
[1]
$ sim clients nobody
sim clients: no client is named "nobody"; `sim clients` lists them
[1]
$ sim check
ok
