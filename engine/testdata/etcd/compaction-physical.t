# The member's own timeout of 7 s holds only until the entry is applied.
$ sim cluster etcd --version 3.5.9 --compaction-batch-limit 1; sim elect m1
$ etcdctl put a 1; etcdctl put b 1; etcdctl put b 2; etcdctl put b 3; etcdctl del b
OK
OK
OK
OK
1
$ sim trap m1 after-compact-batch --for 10s; etcdctl --endpoints=m1 --command-timeout=1m compact 3 --physical
compacted revision 3
$ sim trap m1 after-compact-batch --for 10s
$ curl -s localhost:2379/v3/kv/compaction -d '{"revision": 4, "physical": true}' | jq -r .header.revision
6
# The finished mark is on disk before the answer, so a crash then does not bring etcd-17780 about.
$ etcdctl --endpoints=m1 compact 6 --physical; sim crash m1; sim start m1; sleep 3
compacted revision 6
$ etcdctl --endpoints=m1 get a -w fields | grep '"Revision"'
"Revision" : 6
$ sim check
ok
