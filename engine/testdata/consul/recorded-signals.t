# Signals and restarts of one server and its clients. Recorded from Consul 1.7.3.
$ mkdir conf; echo '{"server":true,"bootstrap":true,"data_dir":"./state","node_name":"uno","skip_leave_on_interrupt":false,"log_level":"warn","performance":{"raft_multiplier":1}}' >conf/00-base.json
$ echo '{"node_name":"solo","ports":{"http":9500},"node_id":"11111111-2222-3333-4444-555555555555"}' >conf/10-over.json; echo junk >conf/README
$ up() { consul agent -config-dir=conf -bind=127.0.0.1 "$@" >s.log 2>&1 & S=$!; until consul kv put -http-addr=127.0.0.1:9500 up 1 >/dev/null 2>&1; do sleep 1; done; }; export CONSUL_HTTP_ADDR=127.0.0.1:9500
$ up; consul catalog nodes; ls state; grep -c INFO s.log
Node  ID        Address    DC
solo  11111111  127.0.0.1  dc1
raft
serf
0
[1]
$ consul kv put keep me; kill -INT $S; wait $S; echo $?
Success! Data written to: keep
0
$ up -node=renamed -log-level=info; consul kv get keep; until consul catalog nodes | grep -q renamed; do sleep 1; done; consul catalog nodes; consul members
me
Node     ID        Address    DC
renamed  11111111  127.0.0.1  dc1
Node     Address         Status  Type    Build  Protocol  DC   Segment
renamed  127.0.0.1:8301  alive   server  1.7.3  2         dc1  <all>
$ consul agent -dev -node=other -http-port=8500 -server-port=9300 -serf-lan-port=9301 -serf-wan-port=9302 -dns-port=9600 >o.log 2>&1 & O=$!
$ until curl -s localhost:8500/v1/status/leader | grep 9300; do sleep 1; done; kill -TERM $O; wait $O; echo $?
"127.0.0.1:9300"
1
$ consul agent -node=c -bind=127.0.0.2 -client=127.0.0.2 -data-dir=c -join=127.0.0.1 -hcl 'skip_leave_on_interrupt = true' >c.log 2>&1 & C=$!
$ until grep -qs 'Synced node' c.log; do sleep 1; done; kill -2 $C; wait $C; echo $?; tail -1 c.log | cut -d' ' -f6-
1
[INFO]  agent: Exit code: code=1
$ consul agent -node=c -bind=127.0.0.2 -client=127.0.0.2 -data-dir=c >c2.log 2>&1 & C=$!
$ until grep -qs 'Re-joined' c2.log; do sleep 1; done; sleep 1; consul kv get -http-addr=127.0.0.2:8500 keep; kill -s TERM $C; sleep 1; kill -s TERM $C; wait $C; echo $?; grep -o 'Caught second.*' c2.log
me
1
Caught second signal, Exiting: signal=terminated
$ kill -QUIT $S; wait $S; echo $?; grep -c '^SIGQUIT' s.log
2
1
$ curl -sS localhost:9500/v1/status/leader 2>&1 | cut -c1-50; consul info; consul reload; consul leave; consul catalog services; consul services register -name=x; consul maint
curl: (7) Failed to connect to localhost port 9500
Error querying agent: Get http://127.0.0.1:9500/v1/agent/self: dial tcp 127.0.0.1:9500: connect: connection refused
Error reloading: Put http://127.0.0.1:9500/v1/agent/reload: dial tcp 127.0.0.1:9500: connect: connection refused
Error leaving: Put http://127.0.0.1:9500/v1/agent/leave: dial tcp 127.0.0.1:9500: connect: connection refused
Error listing services: Get http://127.0.0.1:9500/v1/catalog/services: dial tcp 127.0.0.1:9500: connect: connection refused
Error registering service "x": Put http://127.0.0.1:9500/v1/agent/service/register: dial tcp 127.0.0.1:9500: connect: connection refused
Error querying Consul agent: Get http://127.0.0.1:9500/v1/agent/self: dial tcp 127.0.0.1:9500: connect: connection refused
[1]
$ rm conf/10-over.json; export CONSUL_HTTP_ADDR=127.0.0.1:8500; rm -r state/raft; consul agent -config-dir=conf -bind=127.0.0.1 >s.log 2>&1 & S=$!
$ until consul kv put up 2 2>/dev/null; do sleep 1; done; consul kv get keep; kill -9 $S
Success! Data written to: up
Error! No key exists at: keep
