# When all leave at once only the leader is removed, so all can return.
$ sim cluster consul; sim elect s1; consul kv put a 1
Success! Data written to: a
$ for s in s1 s2 s3; do consul leave -http-addr $s & done; wait
Graceful leave complete
Graceful leave complete
Graceful leave complete
$ sim logs s1 s2 s3 | grep 'failed to leave' | cut -d' ' -f1,4-
s2 failed to leave raft configuration gracefully, timeout
s3 failed to leave raft configuration gracefully, timeout
$ sim start s1 s2 s3; sleep 25; consul kv get a; sim check
1
ok
