# Agents meet only at addresses, and only if they belong together.
$ agent() { n=$1 ip=127.0.0.$2; shift 2; consul agent -node=$n -bind=$ip -client=$ip -data-dir=$n$ip "$@" >$n.log 2>&1; }
$ agent w 4 & sleep 1; consul kv put -http-addr=w a 1; consul members -http-addr=w; consul members -wan -http-addr=w
Error! Failed writing data: Unexpected response code: 500 (No known Consul servers)
Node  Address         Status  Type    Build  Protocol  DC   Segment
w     127.0.0.4:8301  alive   client  1.7.3  2         dc1  <default>
[2]
$ agent a 1 -server -bootstrap & sleep 11; consul members | wc -l; consul join 127.0.0.4; sleep 1; consul kv put -http-addr=w a 1
2
Successfully joined cluster by contacting 1 nodes.
Success! Data written to: a
$ consul join -http-addr=w -wan 127.0.0.1; consul join nowhere 127.0.0.1:8300
Error joining address '127.0.0.1': Unexpected response code: 500 (Must be a server to join WAN cluster)
Failed to join any nodes.
Error joining address 'nowhere': Unexpected response code: 500 (1 error occurred:
	* Failed to resolve nowhere: lookup nowhere: no such host

)
Error joining address '127.0.0.1:8300': Unexpected response code: 500 (1 error occurred:
	* Failed to join 127.0.0.1: EOF

)
Failed to join any nodes.
[1]
$ agent x 5 -datacenter=dc2 -join=127.0.0.1; grep -h -o 'Member.*datacenter.*' x.log a.log | uniq
Member 'a' part of wrong datacenter 'dc1'
Member 'x' part of wrong datacenter 'dc2' from=127.0.0.5
$ agent k 6 -encrypt=pUqJrVyVRj5jsiYEkM/tFQYfWyJIv4s3XkvDwy7Cu5s= -join=127.0.0.1; grep -m1 -o 'Failed to join.*' k.log
Failed to join 127.0.0.1: Encryption is configured but remote state is not encrypted
# The key of the first start stays in the data folder.
$ agent k 6 -join=127.0.0.1; grep -m1 -o 'Failed to join.*' k.log; rm -r k127*; agent k 6 -encrypt=c2hvcnQ=; grep -o 'Error.*' k.log
Failed to join 127.0.0.1: Encryption is configured but remote state is not encrypted
Error starting agent: error="Failed to configure keyring: Invalid key: key size must be 16, 24 or 32 bytes"
$ agent twin 7 -node-id=$(cat w127.0.0.4/node-id) -join=127.0.0.1; grep -c "Member 'w' has conflicting node ID" twin.log
2
$ agent r 8 -retry-join=127.0.0.99 -retry-max=2 -retry-interval=5s; echo $?; grep -c 'will retry' r.log; grep -o 'Retry join failed.*' r.log
1
2
Retry join failed: error="agent: max join LAN retry exhausted, exiting"
# After a crash, the snapshot says whom to join. After a leave, it does so only with -rejoin.
$ sim crash w; sleep 8; consul members -status=failed; agent w 4 & sleep 0.1; grep -o 'Re-joined.*' w.log
Node  Address         Status  Type    Build  Protocol  DC   Segment
w     127.0.0.4:8301  failed  client  1.7.3  2         dc1  <default>
Re-joined to previously known node: a: 127.0.0.1:8301
$ sim stop w; agent w 4 & sleep 5; consul members -status=left | cut -d' ' -f1; consul join -http-addr=w a; sim stop w
Node
w
Successfully joined cluster by contacting 1 nodes.
$ agent w 4 -rejoin & sleep 1; consul members -status=alive | wc -l
3
# A failed agent keeps its name for 30 seconds.
$ sim crash w; sleep 8; agent w 9 -join=127.0.0.1 & sleep 5; consul members | grep ^w; grep -o 'Conflicting address.*' a.log
w     127.0.0.4:8301  failed  client  1.7.3  2         dc1  <default>
Conflicting address for w. Mine: 127.0.0.4:8301 Theirs: 127.0.0.9:8301 Old state: 2
$ sleep 30; consul members | grep ^w
w     127.0.0.9:8301  alive   client  1.7.3  2         dc1  <default>
$ sim crash w; sleep 8; consul force-leave w; consul members | grep ^w; consul force-leave -prune w; consul members | wc -l
w     127.0.0.9:8301  left    client  1.7.3  2         dc1  <default>
2
# Datacenters are federated only once they have been joined over the WAN.
$ agent b 2 -server -bootstrap -datacenter=east & sleep 11; consul catalog datacenters; consul kv put -datacenter=east a 1
dc1
Error! Failed writing data: Unexpected response code: 500 (No path to datacenter)
[1]
$ consul join -wan 127.0.0.2; consul kv put -datacenter=east a 1; consul members -wan
Successfully joined cluster by contacting 1 nodes.
Success! Data written to: a
Node    Address         Status  Type    Build  Protocol  DC    Segment
a.dc1   127.0.0.1:8302  alive   server  1.7.3  2         dc1   <all>
b.east  127.0.0.2:8302  alive   server  1.7.3  2         east  <all>
$ agent c 3 -server -datacenter=east -join=127.0.0.2 & sleep 1; consul members -wan | cut -d' ' -f1; sim check
Node
a.dc1
b.east
c.east
ok
