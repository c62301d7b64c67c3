# A member with an empty disk asks its peers who the members are, before it reaches Raft.
$ sim cluster etcd; sim elect m1; sleep 6; sim wipe m3
$ sim start m3 --initial-cluster-state new
sim start: m3 did not start: member 628170c800dbcee has already been bootstrapped
[1]
$ sim isolate m3; sim start m3 --initial-cluster-state existing; sim heal
sim start: m3 did not start: cannot fetch cluster info from peer urls: could not retrieve cluster information from the given URLs
$ sim start m3 --initial-cluster-state old
sim start: --initial-cluster-state is new or existing, not "old"
[1]
# The flag is ignored once there is a log.
$ sim crash m2; sim start m2 --initial-cluster-state new; sleep 8; etcdctl --endpoints=m2 put a 1
OK
# A removed member that has kept its log is told so. One that has lost it only finds the list too short.
$ etcdctl member remove 628170c800dbcee >/dev/null; sim start m3
sim start: m3 did not start: error validating peerURLs: member count is unequal; m3 is not a member until `etcdctl member add` adds it
[1]
$ etcdctl member add m4 --learner --peer-urls=http://127.0.0.1:42380 >/dev/null
# An added member that starts as new is in a cluster of its own, until it is wiped.
$ sim start m4 --initial-cluster-state new; sleep 5; sim logs m4 | grep -o 'cluster ID mismatch'
cluster ID mismatch
$ sim crash m4; sim start m4 --initial-cluster-state existing; sleep 5; etcdctl member list | grep -c unstarted
1
$ sim wipe m4; sim start m4 --initial-cluster-state existing; sleep 5; etcdctl --endpoints=m4 get a --consistency=s
a
1
$ etcdctl member remove $(etcdctl member list | grep m4 | cut -d, -f1) >/dev/null; sleep 3; sim start m4
sim start: m4 did not start: the member has been permanently removed from the cluster; `etcdctl member add` it again, and wipe it
[1]
