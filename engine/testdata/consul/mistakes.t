# A mistaken address, key or flag is refused, and changes nothing.
$ sim cluster consul dc1; sim cluster consul dc2 --members x1
$ consul operator raft remove-peer -address 127.0.0.2:9999
Error removing peer: Unexpected response code: 500 (*address "127.0.0.2:9999" was not found in the Raft configuration) (glob)
[1]
$ consul operator raft list-peers | grep -c true
3
$ consul kv put a/../b 1
Error! Failed writing data: Unexpected response code: 404 ()
[1]
$ sim start s9 --join nope
sim start: --join: no member is named "nope"; there are s1, s2, s3, x1
[1]
$ sim start s9 --cluster dc1 --join x1
sim start: --join: x1 belongs to dc2, not dc1
[1]
$ sim cluster consul dc3 --members y1 --bootstrap --bootstrap-expect 3
sim cluster: 'bootstrap_expect > 0' and 'bootstrap = true' are mutually exclusive
[1]
$ consul-template -exec app
flag provided but not defined: -exec
Raftarium has only the flags that `consul-template -help` lists.
[13]
$ echo '{{ secret "web" }}' > in; consul-template -once -template in:out 2>&1 | grep -c 'does not model Vault'
1
$ sim crash x1; id=$(cat /data/x1/node-id)
$ echo "[{\"id\":\"$id\",\"address\":\"127.0.0.4:8500\"}]" > /data/x1/raft/peers.json; sim start x1
sim start: x1 did not start: recovery failed to parse peers.json: "127.0.0.4:8500" is not a Raft address; that of x1 is 127.0.0.4:8300
[1]
$ sim crash s1; id=$(cat /data/s1/node-id)
$ echo "[{\"id\":\"$id\",\"address\":\"127.0.0.1:8300\"},{\"id\":\"$id\",\"address\":\"127.0.0.2:8300\"}]" > /data/s1/raft/peers.json; sim start s1
sim start: s1 did not start: recovery failed to parse peers.json: Found duplicate ID in configuration: * (glob)
[1]
$ CONSUL_HTTP_SSL=true consul members 2>&1 | grep -o 'needs TLS'; CONSUL_HTTP_SSL=1 consul-replicate -once -prefix a@dc1 2>&1 | grep -o 'needs TLS'
needs TLS
needs TLS
