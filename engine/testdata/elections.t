# Pre-vote keeps an isolated member from raising its term, so its return disturbs nobody.
$ sim cluster etcd
$ sim elect m1; term=$(etcdctl endpoint status | cut -d, -f11)
$ sim isolate m3; sleep 10; sim heal; sleep 3
$ [ $(etcdctl endpoint status | cut -d, -f11) = $term ] && sim leader
m1
# Followers that hear their leader ignore a candidate.
$ sim timeout m2; sleep 1; sim leader
m1
# A member with a shorter log cannot win.
$ sim crash m3; etcdctl put a 1; sim crash m1; sim start m3
OK
$ sim elect m3
sim elect: m2 would refuse m3: its log is behind, so it cannot get 2 votes
[1]
$ sim elect m2; sim leader
m2
# etcd 3.4 has no pre-vote, so the same isolation costs the leader its term.
$ sim cluster etcd old --members a,b,c --version 3.4
$ sim elect a; term=$(etcdctl --endpoints=a endpoint status | cut -d, -f11)
$ sim isolate c; sleep 10; sim heal; sleep 5
$ [ $(etcdctl --endpoints=a endpoint status | cut -d, -f11) -gt $term ] && echo disturbed
disturbed
# Without check-quorum, a cut-off leader goes on believing that it leads.
$ sim cluster etcd lax --members x,y,z --check-quorum=false
$ sim elect x; sim isolate x; sleep 10
$ etcdctl --endpoints=x,y,z endpoint status | cut -d, -f9 | grep -c true
2
$ [ $(sim leader lax) != x ] && echo replaced
replaced
# Clusters of one and of nine, over sites. Each has its own keys.
$ sim cluster etcd solo --members only
$ etcdctl --endpoints=only put a solo; sim crash only; sim start only; etcdctl --endpoints=only get a
OK
a
solo
$ sim cluster etcd wide --members e1@east,e2@east,e3@east,e4@east,w1@west,w2@west,w3@west,w4@west,w5@west
$ sim partition east west; sleep 6
$ sim leader wide | cut -c1
w
$ etcdctl --endpoints=e1 put a east; etcdctl --endpoints=w1 put a west
Error: context deadline exceeded
OK
$ etcdctl --endpoints=m2 get a --print-value-only
1
$ sim check
ok
