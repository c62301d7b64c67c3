# The steps of Consul's tutorial on a dev agent. Recorded from Consul 1.7.3.
$ mkdir ./consul.d
$ echo '{"service": {"name": "web", "tags": ["rails"], "port": 80}}' > ./consul.d/web.json
$ consul agent -dev -enable-script-checks -node machine -config-dir=./consul.d >agent.log 2>&1 & PID=$!
$ until curl -sf localhost:8500/v1/catalog/service/web | grep -q rails; do sleep 1; done; curl -s localhost:8500/v1/catalog/nodes
[
    {
        "ID": "*", (glob)
        "Node": "machine",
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
    }
]
$ curl -s http://localhost:8500/v1/catalog/service/web
[
    {
        "ID": "*", (glob)
        "Node": "machine",
        "Address": "127.0.0.1",
        "Datacenter": "dc1",
        "TaggedAddresses": {
            "lan": "127.0.0.1",
            "lan_ipv4": "127.0.0.1",
            "wan": "127.0.0.1",
            "wan_ipv4": "127.0.0.1"
        },
        "NodeMeta": {
            "consul-network-segment": ""
        },
        "ServiceKind": "",
        "ServiceID": "web",
        "ServiceName": "web",
        "ServiceTags": [
            "rails"
        ],
        "ServiceAddress": "",
        "ServiceWeights": {
            "Passing": 1,
            "Warning": 1
        },
        "ServiceMeta": {},
        "ServicePort": 80,
        "ServiceEnableTagOverride": false,
        "ServiceProxy": {
            "MeshGateway": {},
            "Expose": {}
        },
        "ServiceConnect": {},
        "CreateIndex": *, (glob)
        "ModifyIndex": * (glob)
    }
]
$ curl -s 'http://localhost:8500/v1/health/service/web?passing'
[
    {
        "Node": {
            "ID": "*", (glob)
            "Node": "machine",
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
            "ID": "web",
            "Service": "web",
            "Tags": [
                "rails"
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
        },
        "Checks": [
            {
                "Node": "machine",
                "CheckID": "serfHealth",
                "Name": "Serf Health Status",
                "Status": "passing",
                "Notes": "",
                "Output": "Agent alive and reachable",
                "ServiceID": "",
                "ServiceName": "",
                "ServiceTags": [],
                "Type": "",
                "Definition": {},
                "CreateIndex": *, (glob)
                "ModifyIndex": * (glob)
            }
        ]
    }
]
$ consul members -detailed | grep -o -e 'role=[a-z]*' -e 'dc=[a-z0-9]*' -e 'raft_vsn=[0-9]' -e 'wan_join_port=[0-9]*' -e '^Node.*'
Node     Address         Status  Tags
dc=dc1
raft_vsn=3
role=consul
wan_join_port=8302
$ consul version
Consul v1.7.3
Protocol 2 spoken by default, understands 2 to 3 (agent will automatically use protocol >2 when speaking to compatible agents)
$ consul catalog datacenters
dc1
$ consul catalog nodes -detailed | sed 's/  */ /g' | cut -d' ' -f1,3-
Node Address DC TaggedAddresses Meta
machine 127.0.0.1 dc1 lan=127.0.0.1, lan_ipv4=127.0.0.1, wan=127.0.0.1, wan_ipv4=127.0.0.1 consul-network-segment=
$ cat >consul.d/cache.hcl <<EOF
> service {
>   name = "redis"
>   id   = "redis-1"
>   port = 6379
>   tags = ["primary"]
>   meta = { version = "5.0" }
>   check {
>     id    = "redis-alive"
>     name  = "Redis heartbeat"
>     ttl   = "10m"
>     notes = "The wrapper reports in"
>   }
> }
> EOF
$ consul reload
Configuration reload triggered
$ sleep 2; consul catalog services -tags
consul      
redis       primary
web         rails
$ curl -s localhost:8500/v1/agent/checks
{
    "redis-alive": {
        "Node": "machine",
        "CheckID": "redis-alive",
        "Name": "Redis heartbeat",
        "Status": "critical",
        "Notes": "The wrapper reports in",
        "Output": "",
        "ServiceID": "redis-1",
        "ServiceName": "redis",
        "ServiceTags": [
            "primary"
        ],
        "Type": "ttl",
        "Definition": {},
        "CreateIndex": *, (glob)
        "ModifyIndex": * (glob)
    }
}
$ curl -s localhost:8500/v1/agent/services
{
    "redis-1": {
        "ID": "redis-1",
        "Service": "redis",
        "Tags": [
            "primary"
        ],
        "Meta": {
            "version": "5.0"
        },
        "Port": 6379,
        "Address": "",
        "Weights": {
            "Passing": 1,
            "Warning": 1
        },
        "EnableTagOverride": false
    },
    "web": {
        "ID": "web",
        "Service": "web",
        "Tags": [
            "rails"
        ],
        "Meta": {},
        "Port": 80,
        "Address": "",
        "Weights": {
            "Passing": 1,
            "Warning": 1
        },
        "EnableTagOverride": false
    }
}
$ curl -s --request PUT --data '{"Status": "passing", "Output": "PONG"}' localhost:8500/v1/agent/check/update/redis-alive; curl -s "localhost:8500/v1/agent/health/service/name/redis?format=text"; echo
passing
$ rm consul.d/web.json; kill -HUP $PID; sleep 3; consul catalog services
consul
redis
$ echo '{"service": {"port": 1}}' >consul.d/bad.json; consul reload; rm consul.d/bad.json
Error reloading: Unexpected response code: 500 (1 error occurred:
	* Failed to reload configs: Failed reloading services: Failed to register service "": Service name missing

)
$ consul kv put redis/config/minconns 1; consul kv put -flags=42 redis/config/users/admin abcd1234
Success! Data written to: redis/config/minconns
Success! Data written to: redis/config/users/admin
$ consul kv get -detailed redis/config/users/admin
CreateIndex      * (glob)
Flags            42
Key              redis/config/users/admin
LockIndex        0
ModifyIndex      * (glob)
Session          -
Value            abcd1234
$ consul kv get -recurse
redis/config/minconns:1
redis/config/users/admin:abcd1234
$ curl -s localhost:8500/v1/kv/redis/config/minconns
[
    {
        "LockIndex": 0,
        "Key": "redis/config/minconns",
        "Flags": 0,
        "Value": "MQ==",
        "CreateIndex": *, (glob)
        "ModifyIndex": * (glob)
    }
]
$ curl -s -X PUT -d 25 localhost:8500/v1/kv/redis/config/maxconns
true
$ curl -s -X DELETE 'localhost:8500/v1/kv/redis?recurse=true'
true
$ curl -s -X PUT localhost:8500/v1/session/create
{
    "ID": "*" (glob)
}
$ curl -s localhost:8500/v1/agent/self | jq '.Config | del(.Revision)'
{
  "Datacenter": "dc1",
  "NodeName": "machine",
  "NodeID": "*", (glob)
  "Server": true,
  "Version": "1.7.3"
}
$ curl -s localhost:8500/v1/agent/self | jq -c '.Member | {Name, Addr, Port, Status}'
{"Name":"machine","Addr":"127.0.0.1","Port":8301,"Status":1}
$ curl -s localhost:8500/v1/agent/self | jq -r '.Stats.consul.leader, .Stats.raft.state, .Stats.consul.leader_addr'
true
Leader
127.0.0.1:8300
$ curl -s localhost:8500/v1/agent/self | jq -r '.DebugConfig | .DevMode, .ServerMode, .BindAddr, .NodeName, .LeaveOnTerm'
true
true
127.0.0.1
machine
false
$ curl -s localhost:8500/v1/agent/members | jq -c '.[] | del(.Tags), (.Tags | keys)'
{"Name":"machine","Addr":"127.0.0.1","Port":8301,"Status":1,"ProtocolMin":1,"ProtocolMax":5,"ProtocolCur":2,"DelegateMin":2,"DelegateMax":5,"DelegateCur":4}
["acls","build","dc","id","port","raft_vsn","role","segment","vsn","vsn_max","vsn_min","wan_join_port"]
$ consul maint -enable -reason "Kernel patch"; consul maint; sleep 1; curl -s localhost:8500/v1/health/state/critical | jq -c '.[] | {CheckID, Notes}'; consul maint -disable
Node maintenance is now enabled
Node:
  Name:   machine
  Reason: Kernel patch

{"CheckID":"_node_maintenance","Notes":"Kernel patch"}
Node maintenance is now disabled
$ consul maint -enable -service redis-1; consul maint; consul maint -disable -service redis-1
Error enabling service maintenance: Unexpected response code: 404 (No service registered with ID "redis-1")
Error disabling service maintenance: Unexpected response code: 404 (No service registered with ID "redis-1")
[1]
$ consul operator raft list-peers | awk '{print $1, $3, $4, $5, $6}'
Node Address State Voter RaftProtocol
machine 127.0.0.1:8300 leader true 3
$ consul snapshot save backup.snap | cut -d' ' -f1-5; consul snapshot inspect backup.snap | awk '{print $1}'
Saved and verified snapshot to
ID
Size
Index
Term
Version
$ consul leave; wait $PID; echo $?
Graceful leave complete
0
$ grep -c 'Synced service' agent.log >/dev/null && grep -o -e 'Log data will now.*' -e 'Started HTTP server.*' -e 'Started DNS server.*' -e 'shutdown complete' -e 'Requesting shutdown' -e 'consul server down' agent.log | sort -u
Log data will now stream in as it occurs:
Requesting shutdown
Started DNS server: address=127.0.0.1:8600 network=tcp
Started DNS server: address=127.0.0.1:8600 network=udp
Started HTTP server: address=127.0.0.1:8500 network=tcp
consul server down
shutdown complete
