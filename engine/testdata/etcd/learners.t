# One member grows to two through a learner.
$ sim cluster etcd --members 1; etcdctl put colour red
OK
$ etcdctl member add m2 --learner --peer-urls=http://127.0.0.1:22380
Member * added as learner to cluster 1c45a069f3a1d796 (glob)

ETCD_NAME="m2"
ETCD_INITIAL_CLUSTER="*m2=http://127.0.0.1:22380*" (glob)
ETCD_INITIAL_ADVERTISE_PEER_URLS="http://127.0.0.1:22380"
ETCD_INITIAL_CLUSTER_STATE="existing"
$ etcdctl member list | grep 22380
*, unstarted, , http://127.0.0.1:22380, , true (glob)
$ id=$(etcdctl member list | grep 22380 | cut -d, -f1)
$ etcdctl member add m3 --learner --peer-urls=http://127.0.0.1:32380
Error: etcdserver: too many learner members in cluster
[1]
$ etcdctl member add twin --peer-urls=http://127.0.0.1:22380
Error: etcdserver: Peer URLs already exists
[1]
$ etcdctl member promote $id
Error: etcdserver: can only promote a learner member which is in sync with leader
[1]
$ etcdctl member promote b71f75320dc06a6c
Error: etcdserver: can only promote a learner member
[1]
# A learner answers only what needs no quorum.
$ sim start m2 --initial-cluster-state=existing; sleep 3
$ etcdctl --endpoints=m2 get colour --consistency=s
colour
red
$ etcdctl --endpoints=m2 get colour; etcdctl --endpoints=m2 put colour blue
Error: etcdserver: rpc not supported for learner
Error: etcdserver: rpc not supported for learner
[1]
$ etcdctl --endpoints=m2,m1 put colour pink
OK
$ etcdctl --endpoints=m2 watch colour
watch was canceled (etcdserver: rpc not supported for learner)
Error: watch is canceled by the server
[5]
$ etcdctl --endpoints=m2 endpoint hashkv
Failed to get the hash of endpoint 127.0.0.1:22379 (etcdserver: rpc not supported for learner)
Error: etcdserver: rpc not supported for learner
[1]
$ etcdctl --endpoints=m2 endpoint status | cut -d, -f9,10
 false, true
$ etcdctl move-leader $id
Error: etcdserver: bad leader transferee
[1]
# The quorum does not need a learner, and does need a voter.
$ sim crash m2; etcdctl put colour green; sim start m2; sleep 3
OK
$ etcdctl member promote $id
Member * promoted in cluster 1c45a069f3a1d796 (glob)
$ sleep 1; etcdctl --endpoints=m2 put colour blue
OK
$ sim crash m2; etcdctl put colour grey
Error: context deadline exceeded
[1]
$ sim check
ok
