# Sessions, blocking queries and a lock across the loss of a server and of a client. Recorded from Consul 1.7.3.
$ sim cluster consul dc1 --members ash,elm,oak
$ export CONSUL_HTTP_ADDR=http://127.0.0.31:8500; U=$CONSUL_HTTP_ADDR/v1
$ cat >w.hcl <<'EOF'
> node_name  = "worker"
> data_dir   = "wdata"
> bind_addr  = "127.0.0.31"
> addresses { http = "127.0.0.31"
>   dns = "127.0.0.31" }
> retry_join = ["127.0.0.3:8301", "127.0.0.1"]
> leave_on_terminate = false
> check = { id = "disk", name = "Disk", ttl = "1h", status = "passing" }
> EOF
$ consul agent --config-file=w.hcl >w.log 2>&1 &
$ until [ "$(curl -fs $U/health/node/worker | jq length)" = 2 ]; do sleep 1; done; curl -s $U/health/node/worker | jq -r '.[] | [.CheckID, .Status, .Type] | @tsv'
disk	passing	
serfHealth	passing	
$ mk() { curl -s -XPUT $U/session/create -d "$1" | sed 's/.*"ID":"\([^"]*\)".*/\1/'; }; A=$(mk '{"Name":"a","NodeChecks":["disk"],"LockDelay":"1s"}'); B=$(mk '{"Name":"b","Checks":[],"TTL":"1h","LockDelay":"90s"}')
$ curl -s $U/session/node/worker | jq -c 'sort_by(.Name)[] | [.Name, .NodeChecks, .LockDelay, .TTL]'
["a",["disk"],1000000000,""]
["b",[],90000000000,"1h"]
$ curl -s -XPUT "$U/kv/l/a?acquire=$A&flags=9" -d x; curl -s -XPUT "$U/kv/l/b?acquire=$B" -d y; consul kv export l/
truetrue[
	{
		"key": "l/a",
		"flags": 9,
		"value": "eA=="
	},
	{
		"key": "l/b",
		"flags": 0,
		"value": "eQ=="
	}
]
$ consul kv put -cas -modify-index=0 l/a z; consul kv put -acquire -session=$A -flags=3 l/a again; consul kv get -detailed -recurse l | grep -v Index
Must specify -modify-index with -cas!
Success! Lock acquired on: l/a
Flags            3
Key              l/a
Session          * (glob)
Value            again

Flags            0
Key              l/b
Session          * (glob)
Value            y
$ curl -s -XPUT $U/txn -d "[{\"KV\":{\"Verb\":\"unlock\",\"Key\":\"l/a\",\"Session\":\"$A\"}},{\"KV\":{\"Verb\":\"lock\",\"Key\":\"l/a\",\"Session\":\"$B\"}},{\"KV\":{\"Verb\":\"get\",\"Key\":\"l/a\"}}]"
{"Results":[{"KV":{"LockIndex":1,"Key":"l/a","Flags":0,"Value":null,"CreateIndex":*,"ModifyIndex":*}},{"KV":{"LockIndex":2,"Key":"l/a","Flags":0,"Value":null,"Session":"*","CreateIndex":*,"ModifyIndex":*}},{"KV":{"LockIndex":2,"Key":"l/a","Flags":0,"Value":null,"Session":"*","CreateIndex":*,"ModifyIndex":*}}],"Errors":null} (glob)
$ idx() { curl -sD- -o/dev/null "$U/$1" | tr -d '\r' | awk -F': ' 'tolower($1) == "x-consul-index" {print $2}'; }
$ curl -s "$U/catalog/services?index=$(idx catalog/services)&wait=1m" >svc.json & Q=$!
$ sleep 1; consul services register -name queue -port 5672 -tag amqp; wait $Q; cat svc.json
Registered service: queue
{"consul":[],"queue":["amqp"]}
$ curl -s "$U/session/list?index=$(idx session/list)" >ses.json & Q=$!
$ sleep 1; curl -s -XPUT $U/agent/check/update/disk -d '{"Status":"critical","Output":"full"}'; wait $Q; jq -r '.[].Name' ses.json
b
$ curl -s -w ' %{http_code}\n' -XPUT $U/agent/check/update/disk -d '{"Status":"bad"}'; curl -s $U/health/service/queue | jq -c '.[].Checks | map(.Status)'; curl -s "$U/health/service/queue?passing=true"
Invalid check status: 'bad' 400
["critical","passing"]
[]
$ curl -s "$U/kv/fresh?index=$(idx kv/fresh)&wait=30s&raw" >fresh.txt & Q=$!
$ sleep 1; consul kv put fresh here; wait $Q; cat fresh.txt
Success! Data written to: fresh
here
$ sim crash oak
$ until consul members | grep -q 'oak.*left' && [ "$(curl -s $U/status/peers | jq length 2>/dev/null)" = 2 ]; do sleep 1; done; curl -s $U/kv/l/b | jq --arg b "$B" '.[0].Session == $b'
true
$ sim start oak
$ until curl -s $U/operator/autopilot/health | grep -q '"FailureTolerance":1'; do sleep 1; done; consul operator raft list-peers | tail -n +2 | cut -d' ' -f1 | sort | xargs
ash elm oak
$ consul operator autopilot set-config -min-quorum=3 -server-stabilization-time=30s; consul operator autopilot get-config | grep -e Min -e Stab; curl -s -XPUT "$U/operator/autopilot/configuration?cas=1" -d '{}'
Configuration updated!
MinQuorum = 3
ServerStabilizationTime = 30s
false
$ kill %1; wait %1; echo $?; export CONSUL_HTTP_ADDR=127.0.0.1:8500; U=$CONSUL_HTTP_ADDR/v1
1
$ until curl -s $U/health/state/critical | grep -q serfHealth; do sleep 1; done; curl -s $U/session/list | jq -r '.[].Name'
b
$ curl -s -XPUT $U/agent/force-leave/worker; until [ "$(curl -s $U/session/list)" = '[]' ]; do sleep 1; done; curl -s $U/kv/l?recurse | jq -c 'map([.Key, .LockIndex, .Session])'; consul catalog services
[["l/a",2,null],["l/b",1,null]]
consul
$ curl -s $U/agent/members | jq -c 'sort_by(.Name) | map([.Name, .Status, .Tags.role])'
[["ash",1,"consul"],["elm",1,"consul"],["oak",1,"consul"],["worker",3,"node"]]
