# A data folder holds a server's data, wherever it is moved.
$ server() { n=$1 ip=$2; shift 2; consul agent -server -node=$n -bind=$ip -client=$ip -data-dir=$n -retry-join=$FIRST "$@" >$n.log 2>&1; }
$ FIRST=127.0.0.1; for i in 1 2 3; do server n$i 127.0.0.$i -bootstrap-expect=3 & done; sleep 15; consul kv put a 1; ls n1 n1/raft n1/serf
Success! Data written to: a
n1:
node-id
raft
serf

n1/raft:
peers.info
raft.db
snapshots

n1/serf:
local.snapshot
remote.snapshot
$ sim crash n3; mv n3 moved; server n3 127.0.0.3 -data-dir=moved & sleep 2; consul kv get -http-addr=n3 -stale a; grep -c 'initial configuration: servers' n3.log
1
1
# A second process waits for the first to give the log up.
$ server n3 127.0.0.9 -data-dir=moved -pid-file=pid & sleep 20; grep -c 'agent running' n3.log; kill -9 $!
0
# The outage guide, with the survivor moved to another address.
$ sim crash n2 n3; sleep 30; consul kv get a; grep -o -e 'failed to make requestVote RPC' -e 'entering candidate state' n1.log | sort -u
Error querying Consul agent: Unexpected response code: 500
entering candidate state
failed to make requestVote RPC
$ sim stop n1; echo "[{\"id\": \"$(cat n1/node-id)\", \"address\": \"127.0.0.7:8300\", \"non_voter\": false}]" >n1/raft/peers.json
$ server n1 127.0.0.7 & sleep 12; consul kv get -http-addr=127.0.0.7:8500 a; curl -s 127.0.0.7:8500/v1/status/peers; echo; grep -o '[a-z]* peers.json.*' n1.log
1
["127.0.0.7:8300"]
found peers.json file, recovering Raft configuration...
deleted peers.json file after successful recovery
$ sim stop n1; echo '[{"id": "x"}]' >n1/raft/peers.json; server n1 127.0.0.7; grep -o 'Error starting.*' n1.log
Error starting agent: error="Failed to start Consul server: Failed to start Raft: recovery failed to parse peers.json: Empty address in configuration: {Voter x }"
# Without peers.info, the file is deleted unread.
$ rm n1/raft/peers.info; server n1 127.0.0.7 -pid-file=pid & sleep 1; grep -o 'deleted peers.json.*' n1.log; kill $(cat pid); sleep 1; ls pid
deleted peers.json file (see peers.info for details)
ls: cannot access 'pid': No such file or directory
[2]
$ server n1 127.0.0.7 -datacenter=dc2; tail -1 n1.log
consul: n1 holds a log of the datacenter dc1, and Raftarium does not model moving one to another
$ echo junk >n1/node-id; server n1 127.0.0.7; grep -o 'Error creating.*' n1.log
Error creating agent: error="Failed to setup node ID: uuid string is wrong length"
# An agent in dev mode is a cluster of its own, and forgets by design.
$ consul agent -dev -node=d -bind=127.0.0.20 -client=127.0.0.20 >d.log & sleep 0.2; consul kv put -http-addr=d a 2; sim leader dc1-2
Success! Data written to: a
d
$ sim crash d; sim start d; sleep 0.2; consul kv get -http-addr=d a; sim check
Error! No key exists at: a
ok
