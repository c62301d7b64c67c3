# etcd issue 18089: a watch from a compaction's own revision, which is a delete. The client is etcdctl 3.7.4.
$ sim cluster etcd --version 3.4.23
$ etcdctl put k v1
OK
$ etcdctl put k v2
OK
$ etcdctl put k v3
OK
$ etcdctl del k
1
$ etcdctl put k v4
OK
$ timeout 3 etcdctl watch k --rev=5
DELETE
k

PUT
k
v4
[124]
$ etcdctl compact 5 --physical
compacted revision 5
$ timeout 3 etcdctl watch k --rev=5
PUT
k
v4
[124]
$ timeout 3 etcdctl watch k --rev=4
watch was canceled (etcdserver: mvcc: required revision has been compacted)
Error: watch is canceled by the server
[5]
$ etcdctl get k --rev=5
$ etcdctl endpoint hashkv | cut -d, -f2
 3815682988
$ etcdctl put a 1
OK
$ etcdctl put b 1
OK
$ etcdctl del a c --range
2
$ etcdctl put other 1
OK
$ etcdctl compact 9 --physical
compacted revision 9
$ timeout 3 etcdctl watch '' --prefix --rev=9
PUT
other
1
[124]
$ etcdctl get '' --prefix
k
v4
other
1
$ etcdctl endpoint hashkv | cut -d, -f2
 906905286
