# A write waits while its appends are held, and one follower is enough to commit it.
$ sim elect m1
$ sim hold m1 m2,m3 --type append
$ etcdctl put a 1 &
$ sleep 0.5; etcdctl get a --consistency=s --count-only -w fields | grep Count
"Count" : 0
$ sim release m1 m2; wait
OK
$ etcdctl --endpoints=m3 get a --consistency=s
$ sim heal; sleep 0.1; etcdctl --endpoints=m3 get a --consistency=s
a
1
# A release with a count delivers the oldest, and the rule stands.
$ sim hold m2,m3 m1 --type MsgAppResp
$ for k in b1 b2; do etcdctl put $k v --command-timeout=50ms; done 2>&1 | grep -c deadline
2
$ sim release m2 m1 --count 1; sleep 0.01; etcdctl get b --prefix --consistency=s
b1
v
$ sim release m2,m3 m1; sleep 0.01; etcdctl get b --prefix --consistency=s
b1
v
b2
v
# A rule with a count ends. This one lets the first proposal pass, and drops the second.
$ sim drop m2 m1 --type propose --after 1 --count 1
$ for k in c1 c2 c3; do etcdctl --endpoints=m2 put $k v --command-timeout=1s; done
OK
Error: context deadline exceeded
OK
# A drop discards what is held. So does the end of the receiver, but not that of the sender.
$ sim hold m2,m3 m1 --type propose
$ etcdctl --endpoints=m2 put d-dropped v --command-timeout=50ms; sim drop m2 m1 --count 1 --type propose
Error: context deadline exceeded
$ etcdctl --endpoints=m3 put d-sender-crashed v --command-timeout=50ms; sim crash m3; sim heal; sim start m3
Error: context deadline exceeded
$ sim hold m2 m1 --type propose; etcdctl --endpoints=m2 put d-receiver-crashed v --command-timeout=50ms
Error: context deadline exceeded
[1]
$ sim crash m1; sim start m1; sim elect m1; sim heal; sleep 1
$ etcdctl get d --prefix --keys-only
d-sender-crashed
# With every message held there is no leader, which is no fault of Raft's.
$ sim hold etcd etcd; sleep 60; sim leader
sim leader: cluster etcd has no leader
[1]
$ sim elect m2
sim elect: m2 reaches 1 of 3 members, counting itself, and needs 2; a rule holds or drops its votes
[1]
$ sim heal; sim elect m2; sim check
ok
# `sim elect` does not wait for a commit that a rule prevents.
$ sim hold m3 etcd --type append; sim elect m3; sim leader
m3
$ sim heal
# Mistakes.
$ sim hold m1
sim hold: wrong arguments
usage: sim hold FROM TO
      --after int      first let this many pass on each link
      --count int      end the rule after this many messages on each link
      --index uint     only messages that carry or acknowledge this entry
      --sent string    only the message sent at this time, such as 1.234567
      --type strings   only these types, such as append, vote-answer or MsgApp
[2]
$ sim hold m1 m1
sim hold: m1 sends no messages to itself
[1]
$ sim drop m1 m9
sim drop: no member is named "m9"; there are m1, m2, m3
[1]
$ sim hold m1 m2 --type apend
sim hold: no type of message is named "apend"
the types are append, append-answer, commit, commit-answer, heartbeat, heartbeat-answer, confirm, confirm-answer, pre-vote, pre-vote-answer, vote, vote-answer, read, read-answer, forward, forward-answer, snapshot, propose, transfer
the library's names are MsgApp, MsgAppResp, MsgHeartbeat, MsgHeartbeatResp, MsgPreVote, MsgPreVoteResp, MsgVote, MsgVoteResp, MsgReadIndex, MsgReadIndexResp, MsgSnap, MsgProp, MsgTransferLeader, MsgTimeoutNow
[1]
$ sim release m1 m2 --count 0
sim release: --count must be at least 1
[1]
$ sim hold m1 m2 --after -1
sim hold: --after cannot be negative
[1]
$ sim hold m1 m2 --sent soon
sim hold: --sent: invalid time interval "soon"; write it like 2, 0.5 or 250ms
[1]
$ sim drop m1 m2 --sent 0.000001
sim drop: no such message is in flight or held
[1]
$ for i in {1..51}; do sim hold m1 m2 --index $i; done
sim hold: the link from m1 to m2 has 50 rules, which is the limit
[1]
$ sim cluster etcd other --members a --max-entries-per-append -1
sim cluster: --max-entries-per-append cannot be negative
[1]
