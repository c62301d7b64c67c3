# Replacing a server, and recovering from a lost quorum with peers.json. Recorded from Consul 1.7.3.
$ echo '{"server": true, "bootstrap_expect": 3, "retry_join": ["127.0.0.1", "127.0.0.2"], "retry_interval": "2s", "autopilot": {"cleanup_dead_servers": false, "server_stabilization_time": "2s"}}' >base.json
$ start() { consul agent -config-file base.json -node srv$1 -bind 127.0.0.$1 -client 127.0.0.$1 -data-dir data/$1 >>srv$1.log 2>&1 & echo $! >srv$1.pid; }
$ peers() { consul operator raft list-peers "$@" | awk 'NR > 1 {print $1, $3, $5, $6}' | sort; }
$ for n in 1 2 3; do start $n; done; until consul kv put site/name shop 2>/dev/null && [ $(peers | grep -c true) = 3 ]; do sleep 1; done | tail -1; peers
Success! Data written to: site/name
srv1 127.0.0.1:8300 true 3
srv2 127.0.0.2:8300 true 3
srv3 127.0.0.3:8300 true 3
$ consul operator autopilot get-config | head -5
CleanupDeadServers = false
LastContactThreshold = 200ms
MaxTrailingLogs = 250
MinQuorum = 0
ServerStabilizationTime = 2s
$ kill -9 $(cat srv3.pid); until consul members -status=failed 2>/dev/null | grep srv3; do sleep 1; done; until consul kv get site/name 2>/dev/null; do sleep 1; done; peers
srv3  127.0.0.3:8301  failed  server  1.7.3  2         dc1  <all>
shop
srv1 127.0.0.1:8300 true 3
srv2 127.0.0.2:8300 true 3
srv3 127.0.0.3:8300 true 3
$ start 4; until peers | grep -q 'srv4.*true'; do sleep 1; done; peers
srv1 127.0.0.1:8300 true 3
srv2 127.0.0.2:8300 true 3
srv3 127.0.0.3:8300 true 3
srv4 127.0.0.4:8300 true 3
$ consul force-leave srv3; until [ $(peers | wc -l) = 3 ]; do sleep 1; done; consul members
Node  Address         Status  Type    Build  Protocol  DC   Segment
srv1  127.0.0.1:8301  alive   server  1.7.3  2         dc1  <all>
srv2  127.0.0.2:8301  alive   server  1.7.3  2         dc1  <all>
srv3  127.0.0.3:8301  left    server  1.7.3  2         dc1  <all>
srv4  127.0.0.4:8301  alive   server  1.7.3  2         dc1  <all>
$ consul force-leave -prune srv3; sleep 5; consul members | cut -c1-4
Node
srv1
srv2
srv4
$ consul force-leave nobody
Error force leaving: Unexpected response code: 500 (agent: No node found with name 'nobody')
[1]
$ consul operator raft remove-peer; consul operator raft remove-peer -id=abc 2>&1 | grep -o 'id .*configuration'
Error removing peer: an address or id is required for the peer to remove
id "abc" was not found in the Raft configuration
$ consul operator raft remove-peer -address=127.0.0.8:8300 2>&1 | grep -o 'address .*configuration'
address "127.0.0.8:8300" was not found in the Raft configuration
$ consul kv put site/mode live; consul snapshot save before.snap >/dev/null; sleep 2; kill -9 $(cat srv2.pid srv4.pid); until [ "$(curl -s localhost:8500/v1/status/leader)" = '""' ]; do sleep 1; done; consul operator raft list-peers
Success! Data written to: site/mode
Error getting peers: Failed to retrieve raft configuration: Unexpected response code: 500 (No cluster leader)
[1]
$ until [ $(consul members | grep -c failed) = 2 ]; do sleep 1; done; peers -stale; consul kv get -stale site/mode; consul catalog services -stale
srv1 127.0.0.1:8300 true 3
srv2 127.0.0.2:8300 true 3
srv4 127.0.0.4:8300 true 3
live
Error listing services: Unexpected response code: 500 (No cluster leader)
[1]
$ consul info | grep -e 'leader =' -e 'leader_addr' -e num_peers
	leader = false
	leader_addr = 
	num_peers = 2
$ curl -s -w ' %{http_code}\n' localhost:8500/v1/operator/autopilot/health
No cluster leader 500
$ kill $(cat srv1.pid); wait $(cat srv1.pid); ls data/1/raft
peers.info
raft.db
snapshots
$ echo '["127.0.0.1:8300"]' >data/1/raft/peers.json; : >srv1.log; start 1; wait $!; echo $?; grep -o 'Error starting agent.*' srv1.log
1
Error starting agent: error="Failed to start Consul server: Failed to start Raft: recovery failed to parse peers.json: json: cannot unmarshal string into Go value of type raft.configEntry"
$ echo '[{"id": "'$(cat data/1/node-id)'", "address": "127.0.0.1:8300", "non_voter": true}]' >data/1/raft/peers.json; : >srv1.log; start 1; wait $!; echo $?; grep -o 'Failed to start Consul server.*voter in' srv1.log
1
Failed to start Consul server: Failed to start Raft: recovery failed to parse peers.json: Need at least one voter in
$ cat >data/1/raft/peers.json <<EOF
> [
>   {
>     "id": "$(cat data/1/node-id)",
>     "address": "127.0.0.1:8300",
>     "non_voter": false
>   }
> ]
> EOF
$ start 1; until consul kv get site/mode 2>/dev/null; do sleep 1; done; peers; ls data/1/raft
live
srv1 127.0.0.1:8300 true 3
peers.info
raft.db
snapshots
$ grep -o -e 'found peers.json.*' -e 'deleted peers.json.*' srv1.log | sort -u
deleted peers.json file after successful recovery
found peers.json file, recovering Raft configuration...
$ until [ "$(consul catalog nodes | wc -l)" = 2 ]; do sleep 1; done; consul members
Node  Address         Status  Type    Build  Protocol  DC   Segment
srv1  127.0.0.1:8301  alive   server  1.7.3  2         dc1  <all>
$ rm -rf data/2; start 2; until peers | grep -q 'srv2.*true'; do sleep 1; done; peers; consul kv get -stale -http-addr=127.0.0.2:8500 site/mode
srv1 127.0.0.1:8300 true 3
srv2 127.0.0.2:8300 true 3
live
$ consul kv delete -recurse site; consul snapshot restore before.snap; consul kv get -recurse site
Success! Deleted keys with prefix: site
Restored snapshot
site/mode:live
site/name:shop
$ consul leave -http-addr=127.0.0.2:8500; until [ "$(peers 2>/dev/null | wc -l)" = 1 ]; do sleep 1; done; peers
Graceful leave complete
srv1 127.0.0.1:8300 true 3
$ kill -9 $(cat srv1.pid)
