# As on real etcd 3.6.17, the split survives a restart once a later write has committed the store.
$ sim cluster etcd --version 3.6
$ for i in 1 2 3; do etcdctl put a $i; done | wc -l; etcdctl compact 4
3
compacted revision 4
$ printf '\nput b 1\nget a --rev=2\n\n\n' | etcdctl txn
Error: etcdserver: mvcc: required revision has been compacted
[1]
$ sleep 1; etcdctl put c 1; sleep 1; sim crash m1; sim start m1; sleep 8
OK
$ for m in m1 m2 m3; do echo $m $(etcdctl --endpoints=$m get b); done
m1
m2 b 1
m3 b 1
# With no write in between, the member replays the entry with no client waiting, and writes too.
$ sim cluster etcd second --members a,b,c --version 3.6; sim elect b; export ETCDCTL_ENDPOINTS=a
$ for i in 1 2 3; do etcdctl put a $i; done | wc -l; etcdctl compact 4; sleep 1
3
compacted revision 4
$ printf '\nput d 1\nget a --rev=2\n\n\n' | etcdctl txn
Error: etcdserver: mvcc: required revision has been compacted
[1]
$ sleep 1; sim crash a; sim start a; sleep 2
$ etcdctl get d
d
1
$ sim check
broken: agreement: after entry 13, m1 holds no b while m2 and m3 hold b = 1, in cluster etcd, at 0.570s
broken: linearizability: `get b` at m2 saw b = 1 after `get b` at m1 had seen no b, which fits no order of the requests, in cluster etcd, at 10.639s
broken: agreement: after entry 13, a holds no d while b and c hold d = 1, in cluster second, at 11.918s; repaired at 12.994s
broken: linearizability: `get d` at a saw d = 1, which fits no order of the requests, in cluster second, at 14.941s
[1]
# The switch works apart from the release, and per member.
$ unset ETCDCTL_ENDPOINTS; sim cluster etcd third --members x,y,z; sim bug on etcd-18667 z; sim bug off etcd-18667 second
$ sim bug list | grep 18667
etcd-18667  on (m1,m2,m3,z)  etcd before 3.7.0-rc.0: a member with no waiting client drops a transaction's reads, so it never checks them
$ printf '\nput d 1\nget a --rev=99\n\n\n' | etcdctl --endpoints=x txn
Error: etcdserver: mvcc: required revision is a future revision
[1]
$ for m in x y z; do echo $m $(etcdctl --endpoints=$m get d); done
x
y
z d 1
$ sim stop z; sim start z --version 3.7; sim bug list | grep 18667 | cut -d' ' -f3,4
on (m1,m2,m3)
