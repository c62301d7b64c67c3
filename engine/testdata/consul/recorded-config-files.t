# Agents that are set up by files, as in Consul's deployment guide. Recorded from Consul 1.7.3.
$ mkdir -p etc/one etc/two; KEY=$(consul keygen); echo ${#KEY}
44
$ cat >etc/one/consul.hcl <<EOF
> datacenter = "east"
> data_dir = "var/one"
> encrypt = "$KEY"
> node_name = "one"
> bind_addr = "127.0.0.1"
> log_level = "INFO"
> enable_syslog = false
> performance {
>   raft_multiplier = 1
> }
> node_meta { rack = "r1" }
> EOF
$ printf 'server = true\nbootstrap_expect = 1\nui = true\nclient_addr = "127.0.0.1"\n' >etc/one/server.hcl
$ consul validate etc/one
Configuration is valid!
$ consul validate etc/one/server.hcl
Config validation failed: data_dir cannot be empty
[1]
$ consul validate -quiet etc/one/consul.hcl; consul validate
Must specify at least one config file or directory
[1]
$ consul agent -config-dir etc/one >one.log 2>&1 & ONE=$!
$ until consul kv put a 1 >/dev/null 2>&1; do sleep 1; done; head -14 one.log
BootstrapExpect is set to 1; this is the same as Bootstrap mode.
bootstrap = true: do not enable unless necessary
==> Starting Consul agent...
           Version: 'v1.7.3'
           Node ID: '*' (glob)
         Node name: 'one'
        Datacenter: 'east' (Segment: '<all>')
            Server: true (Bootstrap: true)
       Client Addr: [127.0.0.1] (HTTP: 8500, HTTPS: -1, gRPC: -1, DNS: 8600)
      Cluster Addr: 127.0.0.1 (LAN: 8301, WAN: 8302)
           Encrypt: Gossip: true, TLS-Outgoing: false, TLS-Incoming: false, Auto-Encrypt-TLS: false

==> Log data will now stream in as it occurs:
$ cat >etc/two/config.json <<EOF
> {"datacenter": "east", "data_dir": "var/two", "node_name": "two", "encrypt": "$KEY", "bind_addr": "127.0.0.1",
>  "ports": {"http": 9500, "serf_lan": 9301, "dns": -1}, "start_join": ["127.0.0.1:8301"],
>  "services": [{"name": "api", "port": 9000, "checks": [{"ttl": "1h", "status": "passing"}, {"ttl": "1h"}]}]}
> EOF
$ consul agent -config-dir etc/two >two.log 2>&1 & TWO=$!
$ until consul catalog services | grep -q api; do sleep 1; done; consul members -http-addr 127.0.0.1:9500; head -14 two.log | grep -v '\[INFO\|\[WARN'
Node  Address         Status  Type    Build  Protocol  DC    Segment
one   127.0.0.1:8301  alive   server  1.7.3  2         east  <all>
two   127.0.0.1:9301  alive   client  1.7.3  2         east  <default>
==> Starting Consul agent...
           Version: 'v1.7.3'
           Node ID: '*' (glob)
         Node name: 'two'
        Datacenter: 'east' (Segment: '')
            Server: false (Bootstrap: false)
       Client Addr: [127.0.0.1] (HTTP: 9500, HTTPS: -1, gRPC: -1, DNS: -1)
      Cluster Addr: 127.0.0.1 (LAN: 9301, WAN: 8302)
           Encrypt: Gossip: true, TLS-Outgoing: false, TLS-Incoming: false, Auto-Encrypt-TLS: false

==> Log data will now stream in as it occurs:
$ CONSUL_HTTP_ADDR=localhost:9500 consul kv get a; curl -s localhost:9500/v1/health/checks/api | jq -c '.[] | [.CheckID, .Name, .Status]'
1
["service:api:1","Service 'api' check","passing"]
["service:api:2","Service 'api' check","critical"]
$ curl -s localhost:8500/v1/catalog/node/one | jq -c .Node.Meta; consul members -wan
{"consul-network-segment":"","rack":"r1"}
Node      Address         Status  Type    Build  Protocol  DC    Segment
one.east  127.0.0.1:8302  alive   server  1.7.3  2         east  <all>
$ ls var/two var/two/serf var/one/serf; wc -c <var/one/node-id
var/one/serf:
local.keyring
local.snapshot
remote.keyring
remote.snapshot

var/two:
node-id
serf

var/two/serf:
local.keyring
local.snapshot
36
$ consul info | grep -e encrypted -e 'members =' -e 'leader =' -e 'known_'
	known_datacenters = 1
	leader = true
	encrypted = true
	members = 2
	encrypted = true
	members = 1
$ consul agent -node=three -datacenter=east -bind=127.0.0.3 -client=127.0.0.3 -data-dir=var/three >three.log 2>&1 & THREE=$!
$ until consul members -http-addr=127.0.0.3:8500 2>/dev/null; do sleep 1; done; consul kv get -http-addr=127.0.0.3:8500 a; curl -s -w ' %{http_code}\n' 127.0.0.3:8500/v1/status/leader
Node   Address         Status  Type    Build  Protocol  DC    Segment
three  127.0.0.3:8301  alive   client  1.7.3  2         east  <default>
Error querying Consul agent: Unexpected response code: 500
No known Consul servers 500
$ consul join -http-addr=127.0.0.3:8500 127.0.0.1 2>&1 | tail -1; kill $THREE; wait $THREE
Failed to join any nodes.
$ consul agent -node=three -encrypt=$KEY -bind=127.0.0.3 -client=127.0.0.3 -data-dir=var/three >three.log 2>&1 & THREE=$!
$ until consul members -http-addr=127.0.0.3:8500 >/dev/null 2>&1; do sleep 1; done; consul join 127.0.0.3; kill $THREE; wait $THREE
Error joining address '127.0.0.3': Unexpected response code: 500 (1 error occurred:
	* Failed to join 127.0.0.3: Member 'three' part of wrong datacenter 'dc1'

)
Failed to join any nodes.
$ consul join 127.0.0.9
Error joining address '127.0.0.9': Unexpected response code: 500 (1 error occurred:
	* Failed to join 127.0.0.9: dial tcp 127.0.0.9:8301: connect: connection refused

)
Failed to join any nodes.
[1]
$ consul leave -http-addr=127.0.0.1:9500; wait $TWO
Graceful leave complete
$ kill -TERM $ONE; wait $ONE
[1]
$ consul agent -data-dir=d -bind=127.0.0.1 -encrypt=short
==> encrypt has invalid key: illegal base64 data at input byte 4
[1]
$ consul agent -data-dir=d -bind=127.0.0.1 -datacenter='my dc'
==> datacenter cannot be "my dc". Please use only [a-z0-9-_]
[1]
$ consul agent -data-dir=d -bind=nonsense
==> bind_addr cannot be empty
[1]
$ consul agent -data-dir=d -bind=127.0.0.1 -bootstrap
==> 'bootstrap = true' requires 'server = true'
[1]
$ consul agent -data-dir=d -bind=127.0.0.1 -node-id=abc 2>&1 | grep -o 'uuid string.*'
uuid string is wrong length"
$ consul agent -data-dir=d -bind=127.0.0.1 -log-level=loud
==> Invalid log level: loud. Valid log levels are: [TRACE DEBUG INFO WARN ERR ERROR]
[1]
$ consul agent -data-dir=d -bind=127.0.0.1 -server true
==> config: Unknown extra arguments: [true]
[1]
$ consul agent -data-dir=d -bind=127.0.0.1 -advertise=0.0.0.0
==> Advertise address cannot be 0.0.0.0, :: or [::]
[1]
$ consul agent -serve 2>&1 | head -1
flag provided but not defined: -serve
$ touch plain; consul agent -data-dir=plain -bind=127.0.0.1
==> data_dir "plain" is not a directory
[1]
$ echo '{"server": true,}' >comma.json; consul validate comma.json
Config validation failed: Error parsing comma.json: invalid character '}' looking for beginning of object key string
[1]
$ echo 'server = "maybe"' >type.hcl; consul validate type.hcl
Config validation failed: Error parsing type.hcl: 1 error(s) decoding:

* 'server' expected type 'bool', got unconvertible type 'string'
[1]
$ echo 'ports { http = 1' >open.hcl; consul validate open.hcl
Config validation failed: Error parsing open.hcl: At 2:2: object expected closing RBRACE got: EOF
[1]
$ echo 'data_dir = "d"' >agent.conf; consul validate agent.conf
Config validation failed: data_dir cannot be empty
[1]
$ printf 'data_dir = "d"\nbind_addr = "127.0.0.1"\nserver = true\nbootstrap_expect = 2\n' >even.hcl; consul validate even.hcl
Configuration is valid!
$ consul agent -config-file=even.hcl -node=under_score -pid-file=agent.pid >even.log 2>&1 & P=$!
$ until grep -qs running even.log; do sleep 1; done; head -3 even.log; [ "$(cat agent.pid)" = $P ] && kill $(cat agent.pid); wait $P; grep -o 'Node name will not be discoverable[^:]*' even.log; [ -e agent.pid ]
bootstrap_expect = 2: A cluster with 2 servers will provide no failure tolerance. See https://www.consul.io/docs/internals/consensus.html#deployment-table
bootstrap_expect > 0: expecting 2 servers
==> Starting Consul agent...
Node name will not be discoverable via DNS due to invalid characters. Valid characters include all alpha-numerics and dashes.
[1]
