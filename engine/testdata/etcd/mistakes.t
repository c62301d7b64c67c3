# An operator's slips are refused, and leave the cluster as it was.
$ sim cluster etcd; sim elect m1; sleep 6; etcdctl member add m4 --peer-urls=http://127.0.0.1:22380
Error: etcdserver: Peer URLs already exists
[1]
$ etcdctl member remove 628170c800dbcee > /dev/null; etcdctl member add m3 --peer-urls=http://127.0.0.1:32380 > /dev/null
$ sleep 2; sim crash m3; sim start m3
sim start: m3 did not start: the member has been permanently removed from the cluster* (glob)
[1]
$ rm -r /data/m3; sim start m3 --force-new-cluster
sim start: m3 did not start: --force-new-cluster needs a member that has data
[1]
$ sim start m3; sleep 8; etcdctl --endpoints=m3 member list | grep -c ', started'
3
$ etcdctl snapshot save s.db > /dev/null; etcdutl snapshot restore s.db --name m1 --mark-compacted --bump-revision 9223372036854775807
Error: --bump-revision may be at most 1152921504606846976
[128]
$ sim check
ok
