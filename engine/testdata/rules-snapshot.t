# A leader sends a follower nothing until it hears what became of its snapshot.
$ sim cluster etcd --snapshot-count 5 --snapshot-catchup-entries 1; sim elect m1
$ sim crash m3; for i in {1..20}; do etcdctl put k$i v; done | grep -c OK
20
$ sim hold m1 m3 --type snapshot; sim start m3; sleep 2
$ sim logs m3 | grep -c 'restored snapshot'
0
[1]
# The held one is lost with its receiver. The next is dropped while held, and two more as they arrive.
$ sim crash m3; sim start m3; sleep 2
$ sim drop m1 m3 --type snapshot --count 3; sleep 10
$ etcdctl --endpoints=m3 get k20 --consistency=s
k20
v
$ sim check
ok
