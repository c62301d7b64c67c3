# What the recordings of the HTTP API leave out. A first curl to port 8500 starts the default cluster.
$ API=localhost:8500/v1; curl -s $API/status/peers | jq length
3
# The catalog has an agent's change by the time of the reply.
$ curl -s -X PUT -d '{"name": "web", "check": {"ttl": "20s", "status": "passing"}}' $API/agent/service/register; curl -s "$API/health/service/web?passing" | jq length
1
# A query of one service sleeps through changes to others, and wakes when the TTL runs out.
$ I=$(curl -si $API/health/service/web | grep X-Consul-Index | grep -o '[0-9][0-9]*'); T=$SECONDS
$ curl -s "$API/health/service/web?index=$I" >woken.json & W=$!
$ sleep 1; curl -s -X PUT -d '{"Node": "rds", "Address": "db.example", "Service": {"Service": "db"}}' $API/catalog/register; echo
true
$ wait $W; echo $(((SECONDS - T + 5) / 10))0 seconds; jq -r '.[0].Checks[1].Output' woken.json
20 seconds
TTL expired
# A snapshot is the same file for curl and for consul, and a key need not be UTF-8.
$ curl -s -X PUT -d one $API/kv/a%ff; echo; curl -s -o backup.snap $API/snapshot; consul kv put $'a\xff' two >/dev/null
true
$ consul snapshot restore backup.snap; curl -s "$API/kv/a%ff?raw"; echo
Restored snapshot
one
$ consul snapshot save backup.snap >/dev/null; curl -s -X DELETE "$API/kv/?recurse"; echo
true
$ curl -s -w '%{http_code}\n' -X PUT --data-binary @backup.snap $API/snapshot; consul kv get $'a\xff'
200
one
# An empty variable does not turn an acquire into a plain write.
$ curl -s -w ' %{http_code}\n' -X PUT -d mine "$API/kv/lock?acquire=$UNSET" | grep -o 'missing.*'
missing session 500
$ curl -s $API/agent/members | jq -c '.[0] | del(.Tags)'
{"Name":"s1","Addr":"127.0.0.1","Port":8301,"Status":1,"ProtocolMin":1,"ProtocolMax":5,"ProtocolCur":2,"DelegateMin":2,"DelegateMax":5,"DelegateCur":4}
$ curl -s $API/agent/self | jq -c '.Config | {Datacenter, NodeName, Server, Version}'
{"Datacenter":"dc1","NodeName":"s1","Server":true,"Version":"1.7.3"}
$ curl -s "$API/catalog/nodes?filter=Node==s1"; curl -s $API/event/list
curl: Consul's ?filter is not modelled; use jq
curl: /v1/event/list is part of Consul's events, which Raftarium does not model
[2]
# With no leader, an agent still takes a service, and passes it on when there is one.
$ sim crash s2 s3; sleep 15
$ curl -s -w '%{http_code}\n' -X PUT -d '{"Name": "late"}' $API/agent/service/register; curl -s "$API/catalog/service/late?stale"; echo
200
[]
$ sim start s2; timeout 60 sh -c "until curl -s $API/catalog/service/late | grep -q late; do sleep 1; done"
# An agent in dev mode has the web UI, to which its root leads.
$ consul agent -dev -bind=127.0.0.9 -client=127.0.0.9 >dev.log 2>&1 & sleep 1; curl -s localhost:8500; echo; curl -sL 127.0.0.9:8500
Consul Agent
curl: /ui/ is part of Consul's web UI, which Raftarium does not model
[2]
