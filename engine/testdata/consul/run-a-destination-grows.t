# Three new servers join the destination. Templates on them render empty, and the replica loses nothing.
$ sim cluster consul dc1; sim cluster consul dc2 --members t1,t2,t3 --snapshot-install 8s
$ for i in {1..200}; do consul kv put apps/k$i v; done >/dev/null; consul kv put -http-addr=t1 local/x 1
Success! Data written to: local/x
$ consul-replicate -consul-addr t1 -once -prefix apps@dc1; before=$(consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated)
$ echo 'key={{ keyOrDefault "apps/k1" "" }} count={{ len (ls "apps") }} json={{ index (tree "apps" | explode) "k1" | toJSON }}' >in.tpl
# Until it hears from a leader, a server forwards even a stale read.
$ sim start t4 t5 t6 --cluster dc2 --join none; consul kv get -http-addr=t4 -stale apps/k1 >early &
$ sleep 1; for t in t4 t5 t6; do consul join -http-addr=$t t1; done; sleep 2; cat early
Successfully joined cluster by contacting 1 nodes.
Successfully joined cluster by contacting 1 nodes.
Successfully joined cluster by contacting 1 nodes.
v
# From first contact until its snapshot is installed, it answers from an empty store.
$ consul kv get -http-addr=t4 -stale apps/k1
Error! No key exists at: apps/k1
[1]
$ consul-template -consul-addr t4 -once -dry -template in.tpl:out
\> out
key= count=0 json=null
$ consul-template -consul-addr t4 -once -dry -template in.tpl:out -max-stale 0s
\> out
key=v count=200 json="v"
$ consul-replicate -consul-addr t4 -prefix apps@dc1 &
$ consul-template -consul-addr t4 -template in.tpl:out & sleep 1; cat out
key= count=0 json=null
$ sleep 10; cat out; consul kv get -http-addr=t4 -stale apps/k1
key=v count=200 json="v"
v
$ consul kv get -http-addr=t1 -recurse apps | wc -l; [ "$before" = "$(consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated)" ] && echo unchanged
200
unchanged
$ sim check
ok
