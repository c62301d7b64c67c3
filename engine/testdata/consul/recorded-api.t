# The examples of Consul's API reference, on one server. Recorded from Consul 1.7.3.
$ sim cluster consul dc1 --members alpha
$ export H=http://127.0.0.1:8500
$ cat >payload.json <<'EOF'
> {"Datacenter": "dc1", "Node": "hashicorp", "Address": "127.0.0.77",
>  "NodeMeta": {"external-node": "true", "external-probe": "true"},
>  "Service": {"ID": "learn1", "Service": "learn", "Tags": ["v1"], "Port": 80},
>  "Check": {"Node": "hashicorp", "CheckID": "service:learn1", "Name": "Learn health", "Status": "passing", "ServiceID": "learn1"}}
> EOF
$ curl --silent --request PUT --data @payload.json $H/v1/catalog/register
true
$ curl -s $H/v1/catalog/node/hashicorp?pretty
{
    "Node": {
        "ID": "",
        "Node": "hashicorp",
        "Address": "127.0.0.77",
        "Datacenter": "dc1",
        "TaggedAddresses": null,
        "Meta": {
            "external-node": "true",
            "external-probe": "true"
        },
        "CreateIndex": *, (glob)
        "ModifyIndex": * (glob)
    },
    "Services": {
        "learn1": {
            "ID": "learn1",
            "Service": "learn",
            "Tags": [
                "v1"
            ],
            "Address": "",
            "Meta": null,
            "Port": 80,
            "Weights": {
                "Passing": 1,
                "Warning": 1
            },
            "EnableTagOverride": false,
            "Proxy": {
                "MeshGateway": {},
                "Expose": {}
            },
            "Connect": {},
            "CreateIndex": *, (glob)
            "ModifyIndex": * (glob)
        }
    }
}
$ curl -s "$H/v1/catalog/nodes?node-meta=external-node:true" | jq -r '.[].Node'
hashicorp
$ consul catalog nodes -node-meta external-node=true | awk '{print $1, $NF}'
Node DC
hashicorp dc1
$ curl -s -X PUT -d '{"Node": "hashicorp", "ServiceID": "learn1"}' $H/v1/catalog/deregister; curl -s $H/v1/health/node/hashicorp
true[]
$ curl -s -X PUT -d '{"Node": "hashicorp"}' $H/v1/catalog/deregister
true
$ curl -s $H/v1/catalog/datacenters
["dc1"]
$ curl -s $H/; echo; curl -s -o /dev/null -w '%{http_code}\n' $H/v1/nothing; curl -s -w '%{http_code}\n' $H/v1/kv
Consul Agent
404
<a href="/v1/kv/">Moved Permanently</a>.

301
$ curl -si -X PUT -H 'Content-Type: application/json' -d '{"a": [1, 2]}' $H/v1/kv/conf/app.json | tr -d '\r' | grep -v ^Date
HTTP/1.1 200 OK
Content-Type: application/json
Vary: Accept-Encoding
Content-Length: 4

true
$ curl -s -D - -o /dev/null $H/v1/kv/conf/app.json?raw | tr -d '\r' | grep -v -e ^Date -e Index
HTTP/1.1 200 OK
Content-Length: 13
Vary: Accept-Encoding
X-Consul-Knownleader: true
X-Consul-Lastcontact: 0
Content-Type: text/plain; charset=utf-8
$ curl -sI $H/v1/kv/conf/app.json | tr -d '\r' | grep -v ^Date
HTTP/1.1 405 Method Not Allowed
Allow: OPTIONS,GET,PUT,DELETE
Vary: Accept-Encoding
Content-Length: 23
Content-Type: text/plain; charset=utf-8
$ curl -si -X OPTIONS $H/v1/kv/conf | tr -d '\r' | grep -i -e ^HTTP -e ^allow
HTTP/1.1 200 OK
Allow: OPTIONS,GET,PUT,DELETE
$ curl -si $H/v1/catalog/services | tr -d '\r' | grep -v -e ^Date -e Index
HTTP/1.1 200 OK
Content-Type: application/json
Vary: Accept-Encoding
X-Consul-Effective-Consistency: leader
X-Consul-Knownleader: true
X-Consul-Lastcontact: 0
Content-Length: 13

{"consul":[]}
$ echo 'hello there' | curl -s -X PUT --data-binary @- "$H/v1/kv/conf/with%20space"; consul kv get 'conf/with space'
truehello there
$ echo uploaded >up.txt; curl -s -T up.txt $H/v1/kv/conf/up; curl -s $H/v1/kv/conf/up?raw=true
trueuploaded
$ curl -s -X PUT $H/v1/kv/conf/folder/; curl -s "$H/v1/kv/conf/?keys=true"
true["conf/app.json","conf/folder/","conf/up","conf/with space"]
$ curl -s $H/v1/kv/conf?recurse | jq -r '.[] | select(.Value != null) | "\(.Key)=\(.Value | @base64d)"'
conf/app.json={"a": [1, 2]}
conf/up=uploaded

conf/with space=hello there
$ curl -s -w ' %{http_code}\n' -X DELETE "$H/v1/kv/conf?recurse&cas=1"; curl -s -w ' %{http_code}\n' -X DELETE $H/v1/kv/
Conflicting flags: cas=1&recurse= 400
Missing key name 400
$ head -c 600000 /dev/zero | curl -s -w ' %{http_code}\n' -X PUT --data-binary @- $H/v1/kv/big
Request body(600000 bytes) too large, max size: 524288 bytes. See https://www.consul.io/docs/agent/options.html#kv_max_value_size. 413
$ jq -n '[range(65) | {KV: {Verb: "set", Key: "n/\(.)", Value: ("x" | @base64)}}]' | curl -s -w ' %{http_code}\n' -X PUT -d @- $H/v1/txn
Transaction contains too many operations (65 > 64) 413
$ curl -s -X PUT "$H/v1/txn?pretty" -d '[{"Node": {"Verb": "set", "Node": {"Node": "bar", "Address": "127.0.0.78"}}}, {"Service": {"Verb": "set", "Node": "bar", "Service": {"ID": "db1", "Service": "db"}}}, {"Check": {"Verb": "set", "Check": {"Node": "bar", "CheckID": "disk", "Name": "Disk", "Status": "warning"}}}]'
{
    "Results": [
        {
            "Node": {
                "ID": "",
                "Node": "bar",
                "Address": "127.0.0.78",
                "Datacenter": "dc1",
                "TaggedAddresses": null,
                "Meta": null,
                "CreateIndex": *, (glob)
                "ModifyIndex": * (glob)
            }
        },
        {
            "Service": {
                "ID": "db1",
                "Service": "db",
                "Tags": null,
                "Address": "",
                "Meta": null,
                "Port": 0,
                "Weights": {
                    "Passing": 1,
                    "Warning": 1
                },
                "EnableTagOverride": false,
                "Proxy": {
                    "MeshGateway": {},
                    "Expose": {}
                },
                "Connect": {},
                "CreateIndex": *, (glob)
                "ModifyIndex": * (glob)
            }
        },
        {
            "Check": {
                "Node": "bar",
                "CheckID": "disk",
                "Name": "Disk",
                "Status": "warning",
                "Notes": "",
                "Output": "",
                "ServiceID": "",
                "ServiceName": "",
                "ServiceTags": null,
                "Type": "",
                "Definition": {},
                "CreateIndex": *, (glob)
                "ModifyIndex": * (glob)
            }
        }
    ],
    "Errors": null
}
$ curl -s -D h.txt -o /dev/null $H/v1/kv/conf/?recurse; IDX=$(awk '/X-Consul-Index/ {print $2}' h.txt | tr -d '\r'); (sleep 2; consul kv delete conf/up >/dev/null) & curl -s "$H/v1/kv/conf/?keys&index=$IDX&wait=30s"; wait $!
["conf/app.json","conf/folder/","conf/with space"]
$ curl -s -m 2 "$H/v1/kv/conf/?keys&index=99999"
[28]
$ curl -s -H 'X-Consul-Token: whatever' $H/v1/status/leader
"127.0.0.1:8300"
$ curl -sS --fail $H/v1/kv/none
curl: (22) The requested URL returned error: 404
[22]
$ curl -s -X PUT -d '{"ID": "mem", "Name": "Memory utilization", "Notes": "Ensure we do not oversubscribe", "DeregisterCriticalServiceAfter": "90m", "TTL": "15m"}' $H/v1/agent/check/register; curl -s $H/v1/agent/checks
{"mem":{"Node":"alpha","CheckID":"mem","Name":"Memory utilization","Status":"critical","Notes":"Ensure we do not oversubscribe","Output":"","ServiceID":"","ServiceName":"","ServiceTags":[],"Type":"ttl","Definition":{},"CreateIndex":*,"ModifyIndex":*}} (glob)
$ curl -s -X PUT "$H/v1/agent/check/fail/mem?note=oom"; curl -s $H/v1/agent/checks | jq -c '.mem | [.Status, .Output]'; curl -s -X PUT $H/v1/agent/check/deregister/mem
["critical","oom"]
$ curl -s -X PUT -d '{"ID": "redis1", "Name": "redis", "Tags": ["primary", "v1"], "Address": "127.0.0.1", "Port": 8000, "Meta": {"redis_version": "4.0"}, "EnableTagOverride": false, "Weights": {"Passing": 10, "Warning": 1}}' "$H/v1/agent/service/register?replace-existing-checks=true"; curl -s $H/v1/agent/service/redis1 | jq -c 'del(.ContentHash)'
{"ID":"redis1","Service":"redis","Tags":["primary","v1"],"Meta":{"redis_version":"4.0"},"Port":8000,"Address":"127.0.0.1","TaggedAddresses":{"lan_ipv4":{"Address":"127.0.0.1","Port":8000},"wan_ipv4":{"Address":"127.0.0.1","Port":8000}},"Weights":{"Passing":10,"Warning":1},"EnableTagOverride":false}
$ curl -s -X PUT "$H/v1/agent/service/maintenance/redis1?enable=true&reason=For+the+docs"; curl -s -w ' %{http_code}\n' $H/v1/agent/health/service/id/redis1
{"AggregatedStatus":"maintenance","Service":{"ID":"redis1","Service":"redis","Tags":["primary","v1"],"Meta":{"redis_version":"4.0"},"Port":8000,"Address":"127.0.0.1","TaggedAddresses":{"lan_ipv4":{"Address":"127.0.0.1","Port":8000},"wan_ipv4":{"Address":"127.0.0.1","Port":8000}},"Weights":{"Passing":10,"Warning":1},"EnableTagOverride":false},"Checks":[{"Node":"alpha","CheckID":"_service_maintenance:redis1","Name":"Service Maintenance Mode","Status":"critical","Notes":"For the docs","Output":"","ServiceID":"redis1","ServiceName":"redis","ServiceTags":["primary","v1"],"Type":"","Definition":{"Interval":"0s","Timeout":"0s","DeregisterCriticalServiceAfter":"0s","HTTP":"","Header":null,"Method":"","Body":"","TLSSkipVerify":false,"TCP":""},"CreateIndex":*,"ModifyIndex":*}]} 503 (glob)
$ curl -s -w '%{http_code}\n' -X PUT $H/v1/agent/service/deregister/redis1; curl -s -w '%{http_code}\n' -X PUT $H/v1/agent/service/deregister/redis1
200
200
$ curl -s $H/v1/snapshot -o snapshot.tgz; consul kv put conf/later 1; curl -s -X PUT --data-binary @snapshot.tgz $H/v1/snapshot; consul kv get conf/later
Success! Data written to: conf/later
Error! No key exists at: conf/later
[1]
$ curl -s -X PUT -d '{"CleanupDeadServers": true, "LastContactThreshold": "500ms", "MaxTrailingLogs": 100, "ServerStabilizationTime": "5s"}' $H/v1/operator/autopilot/configuration; consul operator autopilot get-config
trueCleanupDeadServers = true
LastContactThreshold = 500ms
MaxTrailingLogs = 100
MinQuorum = 0
ServerStabilizationTime = 5s
RedundancyZoneTag = ""
DisableUpgradeMigration = false
UpgradeVersionTag = ""
$ curl -s -w ' %{http_code}\n' -X DELETE "$H/v1/operator/raft/peer?address=127.0.0.9:8300"
address "127.0.0.9:8300" was not found in the Raft configuration 500
$ curl -s "$H/v1/agent/members?wan=1" | jq -c '.[] | [.Name, .Port]'
["alpha.dc1",8302]
$ curl -s "$H/v1/operator/raft/configuration?stale&pretty" | grep -v Index
{
    "Servers": [
        {
            "ID": "*", (glob)
            "Node": "alpha",
            "Address": "127.0.0.1:8300",
            "Leader": true,
            "ProtocolVersion": "3",
            "Voter": true
        }
    ],
}
