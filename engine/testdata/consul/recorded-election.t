# Leader election, semaphores and watches, as Consul's guides do them. Recorded from Consul 1.7.3.
$ sim cluster consul dc1 --members n1
$ session() { curl -s -X PUT -d "$1" http://localhost:8500/v1/session/create | jq -r '.ID'; }
$ one=$(session '{"Name": "dbservice", "LockDelay": "3s"}'); two=$(session '{"name": "dbservice", "ttl": "60s", "lockdelay": 2}')
$ curl -s localhost:8500/v1/session/info/$two?pretty
[
    {
        "ID": "*", (glob)
        "Name": "dbservice",
        "Node": "n1",
        "LockDelay": 2000000000,
        "Behavior": "release",
        "TTL": "60s",
        "NodeChecks": [
            "serfHealth"
        ],
        "ServiceChecks": null,
        "CreateIndex": *, (glob)
        "ModifyIndex": * (glob)
    }
]
$ curl -s -X PUT -d '{"Node": "a", "Port": 5432}' http://localhost:8500/v1/kv/service/dbservice/leader?acquire=$one
true
$ curl -s http://localhost:8500/v1/kv/service/dbservice/leader?pretty
[
    {
        "LockIndex": 1,
        "Key": "service/dbservice/leader",
        "Flags": 0,
        "Value": "eyJOb2RlIjogImEiLCAiUG9ydCI6IDU0MzJ9",
        "Session": "*", (glob)
        "CreateIndex": *, (glob)
        "ModifyIndex": * (glob)
    }
]
$ cat >handler.sh <<'EOF'
> #!/bin/bash
> jq -c '[.LockIndex, .Session != ""]' >>seen.txt
> EOF
$ chmod +x handler.sh; consul watch -type key -key service/dbservice/leader ./handler.sh & WATCH=$!
$ until [ -s seen.txt ]; do sleep 1; done; curl -s -X PUT localhost:8500/v1/session/destroy/$one; sleep 1; until consul kv put -acquire -session $two service/dbservice/leader b 2>/dev/null; do sleep 1; done; sleep 2; cat seen.txt
trueSuccess! Lock acquired on: service/dbservice/leader
[1,true]
[1,false]
[2,true]
$ kill $WATCH; wait $WATCH
$ curl -s -X PUT -d '{"Name": "app-alive", "TTL": "10m", "Status": "passing"}' localhost:8500/v1/agent/check/register; sleep 1; three=$(session '{"Checks": ["serfHealth", "app-alive"], "Behavior": "delete"}'); curl -s localhost:8500/v1/session/info/$three | jq -c '.[0] | [.NodeChecks, .Checks]'
[["serfHealth"],["serfHealth","app-alive"]]
$ curl -s -X PUT "localhost:8500/v1/kv/eph/a?acquire=$three"; curl -s -X PUT localhost:8500/v1/agent/check/warn/app-alive; sleep 1; consul kv get -keys eph/
trueeph/a
$ curl -s -X PUT localhost:8500/v1/agent/check/fail/app-alive; sleep 2; consul kv get eph/a
Error! No key exists at: eph/a
[1]
$ curl -s -w ' %{http_code}\n' localhost:8500/v1/session/info/not-a-uuid; curl -s -w ' %{http_code}\n' -X PUT "localhost:8500/v1/kv/x?acquire=nope"; curl -s -w ' %{http_code}\n' -X PUT "localhost:8500/v1/kv/x?acquire="
failed session lookup: index error: UUID must be 36 characters 500
failed session lookup: index error: UUID must be 36 characters 500
missing session 500
$ consul kv put -release -session=$two service/dbservice/leader; consul kv get -detailed service/dbservice/leader
Success! Lock released on: service/dbservice/leader
CreateIndex      * (glob)
Flags            0
Key              service/dbservice/leader
LockIndex        2
ModifyIndex      * (glob)
Session          -
Value
$ for w in a b c; do consul lock -n 2 -name "worker $w" pool "echo $w >>in.txt; until [ -f go ]; do sleep 1; done" & sleep 2; done; cat in.txt
a
b
$ consul kv get pool/.lock | jq -c '[.Limit, (.Holders | length)]'; consul kv get -keys pool/ | wc -l; curl -s localhost:8500/v1/session/list | jq -r '.[].Name' | sort
[2,2]
4
dbservice
worker a
worker b
worker c
$ consul lock -n 3 pool true
Lock acquisition failed: semaphore limit conflict (lock: 2, local: 3)
[1]
$ consul lock pool true
Lock acquisition failed: Existing key does not match lock use
[1]
$ touch go; wait; cat in.txt; consul kv get -recurse pool
a
b
c
pool/*: (glob)
$ consul lock -n=0 x true
Lock holder limit must be positive
[1]
$ consul lock -timeout=-1s x true
Timeout must be positive
[1]
$ consul lock -shell=false deploy echo '$HOME' a
$HOME a
$ echo fed | consul lock -pass-stdin deploy cat
fed
$ consul lock -verbose -n 2 /deploy/ 'echo $CONSUL_LOCK_HELD'
Setting up semaphore (limit 2) at prefix: deploy/
Attempting lock acquisition
Starting handler
true
Child terminated, releasing lock
Cleanup succeeded
$ consul lock -verbose -child-exit-code deploy false
Setting up lock at path: deploy/.lock
Attempting lock acquisition
Starting handler
Error running handler: exit status 1
Child terminated, releasing lock
Cleanup succeeded
[2]
$ consul lock -try=1s deploy echo tried
tried
$ consul lock -shell=false deploy no-such-program
Error starting handler: exec: "no-such-program": executable file not found in $PATH
$ printf '#!/bin/bash\ntrap "echo stopping; exit 0" TERM\necho started\nwhile :; do sleep 1; done\n' >svc.sh; chmod +x svc.sh; consul lock -verbose svc ./svc.sh >svc.log 2>&1 & L=$!
$ until grep -qs started svc.log; do sleep 1; done; kill -INT $L; wait $L; echo $?; grep -v "child pid" svc.log
0
Setting up lock at path: svc/.lock
Attempting lock acquisition
Starting handler
started
Shutdown triggered, killing child
stopping
Child terminated
Cleanup succeeded
$ consul lock -verbose svc sleep 300 >lost.log 2>&1 & L=$!
$ until grep -qs Starting lost.log; do sleep 1; done; consul kv delete svc/.lock; wait $L; echo $?; sed "s/pid .*/pid N/" lost.log
Success! Deleted key: svc/.lock
0
Setting up lock at path: svc/.lock
Attempting lock acquisition
Starting handler
Lock lost, killing child
Terminating child pid N
Error running handler: signal: terminated
Child terminated
Cleanup succeeded
$ consul watch -type=services; consul watch -type=nodes | jq -c '.[] | keys_unsorted'
{
    "consul": []
}
["ID","Node","Address","Datacenter","TaggedAddresses","Meta","CreateIndex","ModifyIndex"]
$ consul watch -type=checks -state=critical
[
    {
        "Node": "n1",
        "CheckID": "app-alive",
        "Name": "app-alive",
        "Status": "critical",
        "Notes": "",
        "Output": "",
        "ServiceID": "",
        "ServiceName": "",
        "ServiceTags": [],
        "Type": "ttl",
        "Definition": {
            "Interval": "0s",
            "Timeout": "0s",
            "DeregisterCriticalServiceAfter": "0s",
            "HTTP": "",
            "Header": null,
            "Method": "",
            "Body": "",
            "TLSSkipVerify": false,
            "TCP": ""
        },
        "CreateIndex": *, (glob)
        "ModifyIndex": * (glob)
    }
]
$ consul watch -type=service -service=consul
[
    {
        "Node": {
            "ID": "*", (glob)
            "Node": "n1",
            "Address": "127.0.0.1",
            "Datacenter": "dc1",
            "TaggedAddresses": {
                "lan": "127.0.0.1",
                "lan_ipv4": "127.0.0.1",
                "wan": "127.0.0.1",
                "wan_ipv4": "127.0.0.1"
            },
            "Meta": {
                "consul-network-segment": ""
            },
            "CreateIndex": *, (glob)
            "ModifyIndex": * (glob)
        },
        "Service": {
            "ID": "consul",
            "Service": "consul",
            "Tags": [],
            "Meta": {
                "raft_version": "3",
                "serf_protocol_current": "2",
                "serf_protocol_max": "5",
                "serf_protocol_min": "1",
                "version": "1.7.3"
            },
            "Port": 8300,
            "Address": "",
            "Weights": {
                "Passing": 1,
                "Warning": 1
            },
            "EnableTagOverride": false,
            "CreateIndex": *, (glob)
            "ModifyIndex": *, (glob)
            "Proxy": {
                "MeshGateway": {},
                "Expose": {}
            },
            "Connect": {}
        },
        "Checks": [
            {
                "Node": "n1",
                "CheckID": "app-alive",
                "Name": "app-alive",
                "Status": "critical",
                "Notes": "",
                "Output": "",
                "ServiceID": "",
                "ServiceName": "",
                "ServiceTags": [],
                "Type": "ttl",
                "Definition": {
                    "Interval": "0s",
                    "Timeout": "0s",
                    "DeregisterCriticalServiceAfter": "0s",
                    "HTTP": "",
                    "Header": null,
                    "Method": "",
                    "Body": "",
                    "TLSSkipVerify": false,
                    "TCP": ""
                },
                "CreateIndex": *, (glob)
                "ModifyIndex": * (glob)
            },
            {
                "Node": "n1",
                "CheckID": "serfHealth",
                "Name": "Serf Health Status",
                "Status": "passing",
                "Notes": "",
                "Output": "Agent alive and reachable",
                "ServiceID": "",
                "ServiceName": "",
                "ServiceTags": [],
                "Type": "",
                "Definition": {
                    "Interval": "0s",
                    "Timeout": "0s",
                    "DeregisterCriticalServiceAfter": "0s",
                    "HTTP": "",
                    "Header": null,
                    "Method": "",
                    "Body": "",
                    "TLSSkipVerify": false,
                    "TCP": ""
                },
                "CreateIndex": *, (glob)
                "ModifyIndex": * (glob)
            }
        ]
    }
]
$ consul watch -type=bogus; consul watch -type=service; consul watch -type=keyprefix
Unsupported watch type: bogus
Must specify a single service to watch
Must specify a single prefix to watch
[1]
$ consul watch -type=keyprefix -prefix=cfg/ 'echo "change $(jq length)"' >w.log & W=$!
$ sleep 2; consul kv put cfg/a 1; sleep 1; consul kv put cfg/b 2; sleep 1; consul kv delete cfg/a; sleep 1; kill -INT $W; wait $W; echo $?; cat w.log
Success! Data written to: cfg/a
Success! Data written to: cfg/b
Success! Deleted key: cfg/a
0
change 0
change 1
change 2
change 1
$ consul watch -http-addr=127.0.0.9:8500 -type=nodes; consul lock -http-addr=127.0.0.9:8500 a true
Error querying Consul agent: Get http://127.0.0.9:8500/v1/agent/self: dial tcp 127.0.0.9:8500: connect: connection refused
Error querying Consul agent: Get http://127.0.0.9:8500/v1/agent/self: dial tcp 127.0.0.9:8500: connect: connection refused
[1]
