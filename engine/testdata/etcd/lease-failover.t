# Only the leader runs a lease's clock, so a new leader starts it again.
$ sim elect m3; id=$(etcdctl lease grant 20 | cut -d' ' -f2); etcdctl put held 1 --lease=$id
OK
$ sleep 12; etcdctl lease timetolive $id
lease * granted with TTL(20s), remaining(7s) (glob)
$ sim crash m3; until etcdctl put probe 1 --command-timeout=200ms 2>/dev/null; do :; done
OK
$ etcdctl lease timetolive $id
lease * granted with TTL(20s), remaining(20s) (glob)
$ sleep 19; etcdctl get held --print-value-only
1
$ sleep 3; etcdctl get held; etcdctl lease timetolive $id
lease * already expired (glob)
$ sim start m3; sleep 3; sim elect m2
$ etcdctl move-leader 628170c800dbcee
Error: no leader endpoint given at [127.0.0.1:2379]
[128]
$ etcdctl --endpoints=m1,m2 move-leader 628170c800dbcee; sim leader
Leadership transferred from 9e737febb6b99eee to 628170c800dbcee
m3
# A follower forwards this put to a leader that has just died.
$ sleep 3; sim crash m3; etcdctl put lost 1 --command-timeout=15s
Error: etcdserver: request timed out, possibly due to previous leader failure
[1]
$ etcdctl get lost
# Keep-alives move to another member.
$ sim start m3; sleep 3; id=$(etcdctl lease grant 5 | cut -d' ' -f2); etcdctl put held 2 --lease=$id
OK
$ etcdctl --endpoints=m1,m2 lease keep-alive $id > /dev/null &
$ sleep 3; sim crash m1; sleep 30; etcdctl --endpoints=m2 get held --print-value-only
2
$ kill $!; sleep 7; etcdctl --endpoints=m2 get held; sim check
ok
