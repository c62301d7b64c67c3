# A server that loses raft/ and keeps its node ID stays a voter, and the leader sends it the log again.
$ sim cluster consul; sim elect s1; consul kv put a 1
Success! Data written to: a
$ sim crash s3; rm -r /data/s3/raft; sim start s3; sleep 2; consul kv get -http-addr s3 -stale a
1
$ consul operator raft list-peers | awk 'NR>1 {print $1, $5}'
s1 true
s2 true
s3 true
$ sim crash s2; consul kv put a 2; sim start s2; sleep 2
Success! Data written to: a
# Two such servers still elect the one that has the data.
$ sim crash s1 s2 s3; rm -r /data/s2/raft /data/s3/raft; sim start s1 s2 s3; sleep 20; consul kv get -http-addr s2 -stale a; sim check
2
ok
