# `sim` adds client agents, and acts on them as on members.
$ sim cluster consul --clients app,db; sim start web --cluster dc1 --client; sim elect s1; consul members
Node  Address         Status  Type    Build  Protocol  DC   Segment
s1    127.0.0.1:8301  alive   server  1.7.3  2         dc1  <all>
s2    127.0.0.2:8301  alive   server  1.7.3  2         dc1  <all>
s3    127.0.0.3:8301  alive   server  1.7.3  2         dc1  <all>
app   127.0.1.1:8301  alive   client  1.7.3  2         dc1  <default>
db    127.0.1.2:8301  alive   client  1.7.3  2         dc1  <default>
web   127.0.1.3:8301  alive   client  1.7.3  2         dc1  <default>
$ consul members -detailed | grep -e ^app -e ^s2 | sed 's/id=[^,]*/id=ID/'
s2    127.0.0.2:8301  alive   acls=0,build=1.7.3:,dc=dc1,expect=3,id=ID,port=8300,raft_vsn=3,role=consul,segment=<all>,vsn=2,vsn_max=3,vsn_min=2,wan_join_port=8302
app   127.0.1.1:8301  alive   acls=0,build=1.7.3:,dc=dc1,id=ID,role=node,segment=<default>,vsn=2,vsn_max=3,vsn_min=2
$ ssh app consul kv put a 1; ssh db consul info | grep -e known_servers -e members
Success! Data written to: a
	known_servers = 3
	members = 6
$ S=$(curl -s -X PUT app:8500/v1/session/create | jq -r .ID); curl -s localhost:8500/v1/session/info/$S | jq -r '.[].Node'
app
# An agent that is cut off fails in the others' eyes and they in its own, and its session ends.
$ sim isolate app; sleep 13; consul members -status=failed; consul kv get -http-addr=app a; curl -s localhost:8500/v1/session/info/$S; echo
Node  Address         Status  Type    Build  Protocol  DC   Segment
app   127.0.1.1:8301  failed  client  1.7.3  2         dc1  <default>
Error querying Consul agent: Unexpected response code: 500
[]
$ sim heal; sleep 2; consul members -status=alive | wc -l; consul kv get -http-addr=app a
7
1
# One broken link fails nobody, since others vouch for both ends.
$ sim partition app s1; sleep 30; consul members -status=alive | wc -l; sim heal
7
$ sim pause db; sleep 8; consul members | awk '/^db/ {print $3}'; sim resume db; sleep 2; consul members | awk '/^db/ {print $3}'
failed
alive
$ sim stop web; consul members | awk '/^web/ {print $3}'; sim logs web | tail -1 | cut -d' ' -f3-; sim start web; sleep 1; consul members | awk '/^web/ {print $3}'
left
INFO Exit code: code=0
alive
$ id=$(cat /data/web/node-id); sim wipe web; sim start web; test $id != $(cat /data/web/node-id)
# A client agent moves on to another server, and waits for a leader.
$ sim crash s1; until consul kv put -http-addr=db a 2 2>/dev/null; do sleep 1; done
Success! Data written to: a
$ sim crash s2; sleep 13; consul kv put -http-addr=db a 3
Error! Failed writing data: Unexpected response code: 500 (rpc error making call: No cluster leader)
[1]
$ sim start s1 s2; sleep 20; sim load --endpoints app,db --duration 5 --wait >/dev/null; sim check
ok
$ sim elect app
sim elect: app is a client agent, and this needs a member, which has Raft
[1]
$ sim start app --bootstrap
sim start: app is a client agent, which takes no settings here; edit its configuration
[1]
$ sim cluster consul dc2 --clients 98
sim cluster: a run can have at most 100 client agents
[1]
