# The lines that operators search for.
$ said() { ssh $1 journalctl -u etcd -o cat --since "'$2 sec ago'" | grep '^{' | jq -r 'select(.level == "warn").msg' | sort -u; }
$ sim cluster etcd; sim elect m1; sleep 20; said m1 15
$ sim disk m1 --latency 400ms; etcdctl put a 1; sleep 1; sim disk m1 --restore; said m1 5 | grep heartbeat
OK
leader failed to send out heartbeat on time; took too long, leader is overloaded likely from slow disk
$ sleep 5; sim disk m2 --latency 1200ms; etcdctl --endpoints=m3 put a 2; sleep 3; sim disk m2 --restore; sim logs m2 | grep -m1 -o 'slow fdatasync.*'
OK
slow fdatasync {"took": "1.2s", "expected-duration": "1s"}
$ sleep 10; sim elect m1; sim crash m3; sleep 7; said m1 8
lost TCP streaming connection with remote peer
peer became inactive (message send to peer failed)
prober detected unhealthy status
$ sim crash m2; etcdctl get a; said m1 5 | grep -i -e 'too long' -e 'stepped down'
Error: context deadline exceeded
apply request took too long
b71f75320dc06a6c stepped down to follower since quorum is not active
waiting for ReadIndex response took too long, retrying
$ sim stop m1; sim start m1; sleep 8; said m1 5 | grep publish
failed to publish local member to cluster through raft
# The level, the format and the place are the flags'.
$ sim stop m1; timeout 3 etcd --log-level error; etcd --log-format console --log-outputs out.log --name 2 --initial-cluster-state existing; cut -f2,3 out.log | tail -1
fatal	discovery failed
