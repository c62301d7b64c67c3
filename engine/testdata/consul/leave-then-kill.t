# One leaves, another is killed, and the leaver rejoins: two of three are alive, and stuck.
$ sim cluster consul; consul kv put a 1; consul leave; sim crash s3; sleep 1; sim start s1; sleep 90
Success! Data written to: a
Graceful leave complete
$ consul members -status alive | wc -l; consul kv get a
3
Error querying Consul agent: Unexpected response code: 500
[1]
$ sim start s3; sleep 30; consul kv get a; sim check | cut -d: -f2
1
 availability
