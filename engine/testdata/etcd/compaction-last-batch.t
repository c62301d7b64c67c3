# A compaction's last rows go in one commit with its finished mark. So etcd-17780 needs its deletes in a full batch.
$ sim cluster etcd --version 3.5.9; sim elect m1
$ etcdctl put a 1; etcdctl put b 1; etcdctl del b
OK
OK
1
$ sim trap m3 before-compact-finish; etcdctl compact 4; sleep 1
compacted revision 4
$ sim crash m3; sim start m3; sleep 2; etcdctl --endpoints=m3 get a -w fields | grep '"Revision"'
"Revision" : 4
$ sim check
ok
