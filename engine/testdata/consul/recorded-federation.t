# Two datacenters that are started by hand, and a client that starts before its server. Recorded from Consul 1.7.3.
$ consul agent -node=edge -datacenter=paris -bind=127.0.0.3 -client=127.0.0.3 -data-dir=edge -retry-join=127.0.0.1 -retry-interval=2s >edge.log 2>&1 & EDGE=$!
$ until grep -qs 'will retry' edge.log; do sleep 1; done; consul catalog services -http-addr=127.0.0.3:8500; consul services register -http-addr=127.0.0.3:8500 -name=cdn -id=cdn-1 -address=127.0.0.33 -port=443
Error listing services: Unexpected response code: 500 (No known Consul servers)
Registered service: cdn
$ consul agent -node=gone -bind=127.0.0.4 -client=127.0.0.4 -data-dir=gone -retry-join=127.0.0.9 -retry-max=1 -retry-interval=1s >gone.log 2>&1; echo $?; grep -o 'max join.*exiting' gone.log
1
max join LAN retry exhausted, exiting
$ consul agent -server -bootstrap-expect 1 -node p1 -datacenter paris -bind 127.0.0.1 -data-dir p1 >p1.log 2>&1 & P1=$!
$ consul agent -server -bootstrap-expect 1 -node o1 -datacenter oslo -bind 127.0.0.2 -client 127.0.0.2 -data-dir o1 -hcl 'log_level = "debug"' >o1.log 2>&1 & O1=$!
$ until consul catalog services 2>/dev/null | grep cdn; do sleep 1; done; until consul kv put -http-addr=127.0.0.2:8500 city oslo 2>/dev/null; do sleep 1; done
cdn
Success! Data written to: city
$ consul kv get -datacenter=oslo city; consul join 127.0.0.2; consul join -wan 127.0.0.2; sleep 2; consul members -wan; consul catalog datacenters | sort
Error querying Consul agent: Unexpected response code: 500
Error joining address '127.0.0.2': Unexpected response code: 500 (1 error occurred:
	* Failed to join 127.0.0.2: Member 'o1' part of wrong datacenter 'oslo'

)
Failed to join any nodes.
Successfully joined cluster by contacting 1 nodes.
Node      Address         Status  Type    Build  Protocol  DC     Segment
o1.oslo   127.0.0.2:8302  alive   server  1.7.3  2         oslo   <all>
p1.paris  127.0.0.1:8302  alive   server  1.7.3  2         paris  <all>
oslo
paris
$ consul kv get -datacenter=oslo -http-addr=127.0.0.3:8500 city; curl -s '127.0.0.2:8500/v1/catalog/service/cdn?dc=paris' | jq -c '.[] | [.Datacenter, .ServiceAddress, .ServiceTaggedAddresses]'
oslo
["paris","127.0.0.33",{"lan_ipv4":{"Address":"127.0.0.33","Port":443},"wan_ipv4":{"Address":"127.0.0.33","Port":443}}]
$ curl -s 'localhost:8500/v1/status/leader?dc=oslo'; curl -s -w ' %{http_code}\n' -X PUT 'localhost:8500/v1/session/create?dc=oslo'; consul lock -datacenter=oslo x true
"127.0.0.2:8300"rpc error making call: Missing node registration 500
Lock acquisition failed: failed to create session: Unexpected response code: 500 (rpc error making call: Missing node registration)
[1]
$ consul join -wan -http-addr=127.0.0.3:8500 127.0.0.2; consul members -wan -http-addr=127.0.0.3:8500
Error joining address '127.0.0.2': Unexpected response code: 500 (Must be a server to join WAN cluster)
Failed to join any nodes.
[2]
$ consul operator raft list-peers -datacenter=oslo | awk '{print $1, $4}'; consul info -http-addr=127.0.0.3:8500 | head -5
Node State
o1 leader
agent:
	check_monitors = 0
	check_ttls = 0
	checks = 0
	services = 1
$ ls edge edge/services | sed 's/^[0-9a-f]\{32\}$/HASH/'; jq -c '.Service | [.ID, .Port]' edge/services/*
edge:
node-id
serf
services

edge/services:
HASH
["cdn-1",443]
$ curl -s -X PUT 127.0.0.3:8500/v1/agent/service/register -d '{"name": "job", "checks": [{"ttl": "2s", "status": "passing", "deregister_critical_service_after": "1m"}]}'; curl -s 127.0.0.3:8500/v1/agent/checks | jq -c 'map_values(.Status)'; sleep 4; grep -o 'Check missed TTL.*' edge.log
{"service:job":"passing"}
Check missed TTL, is now critical: check=service:job
$ curl -s -w ' %{http_code}\n' -X PUT 127.0.0.3:8500/v1/agent/service/register -d '{"Port": 80}'; curl -s -w ' %{http_code}\n' -X PUT 127.0.0.3:8500/v1/agent/service/register -d '{"Name": "x", "Port": "80"}'
Missing service name 400
Request decode failed: json: cannot unmarshal string into Go struct field .Port of type int 400
$ consul services deregister -http-addr=127.0.0.3:8500 -id=nothing; consul services deregister -id=consul; consul services deregister
Deregistered service: nothing
Deregistered service: consul
Service deregistration requires at least one argument or -id.
[1]
$ kill -9 $EDGE; wait $EDGE; rm -rf edge; consul agent -node=edge -datacenter=paris -bind=127.0.0.3 -client=127.0.0.3 -data-dir=edge -join=127.0.0.1 >edge.log 2>&1 & EDGE=$!
$ until grep -qs 'Error while renaming' edge.log; do sleep 1; done; grep -o 'Node name edge is reserved by node' edge.log | head -1; curl -s -X PUT 127.0.0.3:8500/v1/agent/leave; wait $EDGE
Node name edge is reserved by node
$ kill $P1 $O1; wait
