# A joiner replays the log of a forced cluster, so it repeats what split the old one.
$ sim cluster etcd --version 3.6.17
$ for i in {1..20}; do etcdctl put k$i v$i; done | grep -c OK
20
$ etcdctl compact 21
compacted revision 21
$ printf '\nput k2 foo\nget k1 --rev=10\n\n\n' | etcdctl txn
Error: etcdserver: mvcc: required revision has been compacted
[1]
$ etcdctl put k3 after; sleep 6
OK
$ sim crash m1; sim wipe m2 m3; sim start m1 --force-new-cluster; sleep 3
$ etcdctl member list
b71f75320dc06a6c, started, m1, http://127.0.0.1:2380, http://127.0.0.1:2379, false
$ etcdctl member add m2 --peer-urls=http://127.0.0.1:22380 | head -1
Member * added to cluster  66d3a070bf89b39 (glob)
$ sim start m2 --initial-cluster-state=existing; sleep 5
$ etcdctl endpoint hashkv --endpoints=m1,m2
127.0.0.1:2379, 2447968619, 22
127.0.0.1:22379, 3720700174, 23
