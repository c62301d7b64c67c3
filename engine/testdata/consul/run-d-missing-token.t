# A replicator with no token gets a listing that is filtered to nothing, with the current index.
$ sim cluster consul dc1 --acl-token secret; sim cluster consul dc2 --members t1,t2,t3
$ for i in {1..200}; do consul kv put -token secret apps/k$i v; done >/dev/null
$ consul kv get apps/k1; consul kv get -recurse apps; consul kv get -recurse -token wrong apps; consul kv put a b 2>&1 | cut -c1-58
Error querying Consul agent: Unexpected response code: 403
Error querying Consul agent: Unexpected response code: 403
Error! Failed writing data: Unexpected response code: 403
$ export CONSUL_HTTP_ADDR=t1; consul kv put local/x 1
Success! Data written to: local/x
$ consul-replicate -consul-token secret -once -prefix apps@dc1; before=$(consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated); consul kv export apps >backup.json
$ sim start t4 t5 t6 --cluster dc2; sleep 2
$ consul-replicate -consul-addr t4 -prefix apps@dc1 -max-stale 0s -log-level info 2>log & sleep 5; kill -9 %1; grep replicated log | cut -d' ' -f3-
[INFO] (runner) replicated 0 updates, 200 deletes
$ for t in t4 t5 t6; do consul leave -http-addr=$t; done
Graceful leave complete
Graceful leave complete
Graceful leave complete
$ consul kv get -keys; [ "$before" = "$(consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated)" ] && echo unchanged
local/
service/
unchanged
$ consul kv delete /apps
Success! Deleted key: apps
$ consul-replicate -consul-token secret -once -prefix apps@dc1 -log-level debug 2>&1 | grep already | head -2 | cut -d' ' -f3-
[DEBUG] (runner) skipping because "apps/k1" is already replicated
[DEBUG] (runner) skipping because "apps/k10" is already replicated
$ consul kv get -http-addr=t1 -recurse apps | wc -l
0
$ consul kv import @backup.json | wc -l
200
$ consul kv put -http-addr=s1 -token secret apps/new v; sleep 1; consul-replicate -consul-token secret -once -prefix apps@dc1; consul kv get -http-addr=t1 -recurse apps | wc -l
Success! Data written to: apps/new
201
$ sim check | cut -d, -f1-2; sim check | grep -c repaired
broken: replica: consul-replicate deleted 200 keys from dc2 that dc1 still holds, first apps/k1
broken: replica: dc2 differs from dc1 in 200 keys that no later pass will mend, first apps/k1
2
