# The two early leavers are stuck, though both are alive, until the last leaver starts.
$ sim cluster consul; consul kv put a 1
Success! Data written to: a
$ for s in s1 s2 s3; do consul leave -http-addr $s; done
Graceful leave complete
Graceful leave complete
Graceful leave complete
$ sim start s1 s2; sleep 90; consul members | awk 'NR>1 {print $1, $3}'
s1 alive
s2 alive
$ consul kv get a; consul kv get -stale a; consul kv put a 2
Error querying Consul agent: Unexpected response code: 500
Error querying Consul agent: Unexpected response code: 500
Error! Failed writing data: Unexpected response code: 500 (No cluster leader)
[1]
$ consul operator raft remove-peer -address s3:8300; sim check | cut -d, -f1-2
Error removing peer: Unexpected response code: 500 (No cluster leader)
broken: availability: s1 and s2, 2 of the 3 machines
$ sim start s3; sleep 25; consul kv put a 2; sim check | grep -c repaired
Success! Data written to: a
1
