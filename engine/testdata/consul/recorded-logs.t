# What servers say as they start, lead, fail and leave. Recorded from Consul 1.7.3.
$ said() { f=$1; shift; grep -oh "$@" $f | sort -u; }
$ nohup consul agent -server -bootstrap -node=first -bind=127.0.0.1 -data-dir=first -ui &>first.log & FIRST=$!
$ timeout 60 bash -c 'until curl -sf localhost:8500/v1/catalog/service/consul | grep -q first; do sleep 1; done'; curl -s localhost:8500/; curl -s localhost:8500/v1/status/leader
<a href="/ui/">Moved Permanently</a>.

"127.0.0.1:8300"
$ said first.log -e 'initial configuration' -e 'entering [a-z]* state' -e 'election won.*' -e 'New leader elected.*' -e 'member joined.*' -e 'Adding LAN server.*' -e 'EventMemberJoin.*' -e 'heartbeat timeout reached[a-z, ]*' -e 'Handled event.*'
Adding LAN server: server="first (Addr: tcp/127.0.0.1:8300) (DC: dc1)"
EventMemberJoin: first 127.0.0.1
EventMemberJoin: first.dc1 127.0.0.1
Handled event for server in area: event=member-join server=first.dc1 area=wan
New leader elected: payload=first
election won: tally=1
entering candidate state
entering follower state
entering leader state
heartbeat timeout reached, starting election
initial configuration
member joined, marking health alive: member=first
$ consul agent -server -node=second -bind=127.0.0.2 -client=127.0.0.2 -data-dir=second &>second.log & SECOND=$!
$ until grep -qs 'no known peers' second.log; do sleep 1; done; consul operator raft list-peers -http-addr=127.0.0.2:8500 -stale; consul info -http-addr=127.0.0.2:8500 | grep -E 'state|num_peers|log_term'
Error getting peers: Failed to retrieve raft configuration: Unexpected response code: 500 (No cluster leader)
	last_log_term = 0
	num_peers = 0
	state = Follower
$ consul join -http-addr=127.0.0.2:8500 127.0.0.1; sleep 3; consul operator raft list-peers | awk '{print $1, $4, $5}'
Successfully joined cluster by contacting 1 nodes.
Node State Voter
first leader true
second follower false
$ consul agent -server -node=third -bind=127.0.0.3 -client=127.0.0.3 -data-dir=third -join=127.0.0.2 &>third.log & THIRD=$!
$ until [ $(consul operator raft list-peers | grep -c true) -eq 3 ]; do sleep 1; done; consul members -wan
Node        Address         Status  Type    Build  Protocol  DC   Segment
first.dc1   127.0.0.1:8302  alive   server  1.7.3  2         dc1  <all>
second.dc1  127.0.0.2:8302  alive   server  1.7.3  2         dc1  <all>
third.dc1   127.0.0.3:8302  alive   server  1.7.3  2         dc1  <all>
$ said first.log -e 'updating configuration: command=[A-Za-z]*' -e 'added peer, starting replication' -e 'Promoting server' -e 'member joined.*'
Promoting server
added peer, starting replication
member joined, marking health alive: member=first
member joined, marking health alive: member=second
member joined, marking health alive: member=third
updating configuration: command=AddNonvoter
updating configuration: command=AddStaging
$ consul members -detailed | sed -e 's/id=[^,]*,//' -e 's/build=[^,]*,//'
Node    Address         Status  Tags
first   127.0.0.1:8301  alive   acls=0,bootstrap=1,dc=dc1,port=8300,raft_vsn=3,role=consul,segment=<all>,vsn=2,vsn_max=3,vsn_min=2,wan_join_port=8302
second  127.0.0.2:8301  alive   acls=0,dc=dc1,port=8300,raft_vsn=3,role=consul,segment=<all>,vsn=2,vsn_max=3,vsn_min=2,wan_join_port=8302
third   127.0.0.3:8301  alive   acls=0,dc=dc1,port=8300,raft_vsn=3,role=consul,segment=<all>,vsn=2,vsn_max=3,vsn_min=2,wan_join_port=8302
$ curl -s localhost:8500/v1/health/service/consul | jq -c '.[] | [.Node.Node, .Service.Meta.version, .Checks[0].Status]'
["first","1.7.3","passing"]
["second","1.7.3","passing"]
["third","1.7.3","passing"]
$ jobs | wc -l; kill -0 $THIRD && echo alive
3
alive
$ kill -HUP $THIRD; sleep 1; said third.log -e 'Caught.*' -e 'Reloading.*'
Caught: signal=hangup
Reloading configuration...
$ consul leave -http-addr=127.0.0.3:8500; wait $THIRD; echo "status $?"; said third.log -e 'server starting leave' -e 'EventMemberLeave.*' -e 'Waiting to drain.*' -e 'shutting down server' -e 'Stopping server: protocol=[A-Z]*' -e 'Endpoints down' -e 'Exit code.*'
Graceful leave complete
status 0
Endpoints down
EventMemberLeave: third 127.0.0.3
EventMemberLeave: third.dc1 127.0.0.3
Exit code: code=0
Stopping server: protocol=DNS
Stopping server: protocol=HTTP
Waiting to drain RPC traffic: drain_time=5s
server starting leave
shutting down server
$ said first.log -e 'Removing LAN server.*' -e 'deregistering member.*' -e 'removing server by ID' -e 'removed peer, stopping replication'; consul members -status=left
Removing LAN server: server="third (Addr: tcp/127.0.0.3:8300) (DC: dc1)"
deregistering member: member=third reason=left
removed peer, stopping replication
removing server by ID
Node   Address         Status  Type    Build  Protocol  DC   Segment
third  127.0.0.3:8301  left    server  1.7.3  2         dc1  <all>
$ consul agent -server -node=third -bind=127.0.0.3 -client=127.0.0.3 -data-dir=third -rejoin &>third.log & THIRD=$!
$ sleep 5; consul members -http-addr=127.0.0.3:8500 | awk '{print $1, $3}'; kill -9 $THIRD
Node Status
first alive
second alive
third alive
$ kill -TERM $SECOND; wait $SECOND; until [ "$(curl -s localhost:8500/v1/status/leader)" = '""' ]; do sleep 1; done; said first.log -e 'cluster leadership lost' -e 'failed to appendEntries to'
cluster leadership lost
failed to appendEntries to
$ consul kv get a; consul catalog nodes; consul snapshot save x.snap; consul operator autopilot get-config; curl -s -w ' %{http_code}\n' -X PUT localhost:8500/v1/session/create
Error querying Consul agent: Unexpected response code: 500
Error listing nodes: Unexpected response code: 500 (No cluster leader)
Error saving snapshot: Unexpected response code: 500 (No cluster leader)
Error querying Autopilot configuration: Unexpected response code: 500 (No cluster leader)
No cluster leader 500
$ kill -9 $FIRST; wait $FIRST
[137]
