# The strict checks. A peer counts as healthy only after five seconds of being connected.
$ sim cluster etcd; etcdctl member remove 628170c800dbcee
Error: etcdserver: unhealthy cluster
[1]
$ sleep 6; sim elect m1; sim crash m3; sleep 1
$ etcdctl member add m4 --peer-urls=http://127.0.0.1:42380
Error: etcdserver: unhealthy cluster
[1]
$ etcdctl member add m4 --peer-urls=http://127.0.0.1:42380 --learner
Error: etcdserver: unhealthy cluster
[1]
$ etcdctl member remove 9e737febb6b99eee
Error: etcdserver: unhealthy cluster
[1]
$ etcdctl member remove 628170c800dbcee
Member  628170c800dbcee removed from cluster  66d3a070bf89b39
$ sim start m3
*the member has been permanently removed from the cluster* (glob)
[1]
# A voter that has never started still counts towards the quorum.
$ etcdctl member add m4 --peer-urls=http://127.0.0.1:42380 | head -1
Member * added to cluster  66d3a070bf89b39 (glob)
$ etcdctl member add m5 --peer-urls=http://127.0.0.1:52380
Error: etcdserver: re-configuration failed due to not enough started members
[1]
$ etcdctl member remove 9e737febb6b99eee
Error: etcdserver: re-configuration failed due to not enough started members
[1]
$ sim start m4; sleep 7; id=$(etcdctl member list | grep m4 | cut -d, -f1)
$ etcdctl member update $id --peer-urls=http://127.0.0.1:42381; etcdctl member list | grep m4
Member * updated in cluster  66d3a070bf89b39 (glob)
*, started, m4, http://127.0.0.1:42381, http://127.0.0.1:42379, false (glob)
# A leader can remove itself, and the last member cannot be removed.
$ etcdctl member remove b71f75320dc06a6c; sleep 8
Member b71f75320dc06a6c removed from cluster  66d3a070bf89b39
$ sim logs m1 | grep 'permanently removed' | tail -1
*the member has been permanently removed from the cluster* (glob)
$ export ETCDCTL_ENDPOINTS=m2; etcdctl member remove $id; sleep 5
Member * removed from cluster  66d3a070bf89b39 (glob)
$ etcdctl member remove 9e737febb6b99eee
Error: etcdserver: re-configuration failed due to not enough started members
[1]
$ etcdctl put alone yes; etcdctl member list; sleep 60; sim check
OK
9e737febb6b99eee, started, m2, http://127.0.0.1:22380, http://127.0.0.1:22379, false
ok
