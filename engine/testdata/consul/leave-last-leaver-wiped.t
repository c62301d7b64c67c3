# The last leaver comes back with an empty disk. Only peers.json helps, and it loses a write.
$ sim cluster consul; consul kv put a 1
Success! Data written to: a
$ consul leave -http-addr s1; consul leave -http-addr s2; consul kv put -http-addr s3 late 1; consul leave -http-addr s3
Graceful leave complete
Graceful leave complete
Success! Data written to: late
Graceful leave complete
$ sim wipe s3; sim start s1 s2 s3; sleep 360; consul kv put a 2; sim logs s3 | grep -c 'Existing Raft peers'
Error! Failed writing data: Unexpected response code: 500 (No cluster leader)
1
$ sim stop s1 s2
$ echo '["127.0.0.1:8300", "127.0.0.2:8300"]' >/data/s1/raft/peers.json; sim start s1
sim start: s1 did not start: recovery failed to parse peers.json: json: cannot unmarshal string into Go value of type raft.configEntry. The file must be an array of objects, each with "id", "address" and optionally "non_voter".
[1]
$ for s in s1 s2; do cat >/data/$s/raft/peers.json <<EOF
> [{"id": "$(cat /data/s1/node-id)", "address": "127.0.0.1:8300", "non_voter": false},
>  {"id": "$(cat /data/s2/node-id)", "address": "127.0.0.2:8300", "non_voter": false}]
> EOF
> done
$ sim start s1 s2; sleep 60; consul kv get -recurse; ls /data/s1/raft; sim logs s1 | grep peers.json | tail -2 | cut -d' ' -f3-
a:1
peers.info
raft.db
snapshots
INFO found peers.json file, recovering Raft configuration...
INFO deleted peers.json file after successful recovery
$ consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}'; sim check | cut -d: -f2 | grep -e avail -e durab | sort
s1 true
s2 true
s3 true
 availability
 durability
