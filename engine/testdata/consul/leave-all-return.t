# All three return together: a leader soon, and three voters after autopilot has watched them.
$ sim cluster consul; consul kv put a 1
Success! Data written to: a
$ for s in s1 s2 s3; do consul leave -http-addr $s; done
Graceful leave complete
Graceful leave complete
Graceful leave complete
$ sim start s1 s2 s3; sleep 11; sim leader; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}'
s3
s1 false
s2 false
s3 true
$ sleep 25; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}'; consul kv get a; sim check
s1 true
s2 true
s3 true
1
ok
