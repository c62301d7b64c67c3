# Inferred, not recorded: a joiner that is sent a snapshot never sees the entry that splits members.
$ sim cluster etcd --version 3.6.17 --snapshot-count 10 --snapshot-catchup-entries 2
$ for i in {1..20}; do etcdctl put k$i v$i; done | grep -c OK
20
$ etcdctl compact 21
compacted revision 21
$ printf '\nput k2 foo\nget k1 --rev=10\n\n\n' | etcdctl txn
Error: etcdserver: mvcc: required revision has been compacted
[1]
$ etcdctl put k3 after; sleep 6
OK
$ for i in {1..20}; do etcdctl put pad $i; done | grep -c OK
20
$ sim stop m1; sim wipe m2 m3; sim start m1 --force-new-cluster; sleep 3
$ etcdctl member add m4 --peer-urls=http://127.0.0.1:42380 | head -1
Member * added to cluster  66d3a070bf89b39 (glob)
$ sim start m4; sleep 8
$ etcdctl --endpoints=m4 get k2 --print-value-only
v2
$ etcdctl endpoint hashkv --cluster | cut -d, -f2- | sort -u
 *, 42 (glob)
$ etcdctl --endpoints=m4 member list | cut -d, -f2,3 | sort
 started, m1
 started, m4
