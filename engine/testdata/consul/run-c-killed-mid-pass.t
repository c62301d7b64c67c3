# As run B, with the replicator killed during its deletes. The checkpoint stands, so the loss is for good.
$ sim cluster consul dc1 --snapshot-install 3s; sim cluster consul dc2 --members t1,t2,t3; sim elect s2
$ for i in {1..200}; do consul kv put apps/k$i v; done >/dev/null; consul kv put -http-addr=t1 local/x 1
Success! Data written to: local/x
$ consul-replicate -consul-addr t1 -once -prefix apps@dc1; before=$(consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated)
# s1, to which dc2 forwards, comes back with no Raft data.
$ sim crash s1; rm -r /data/s1/raft; sim start s1; sleep 1.5; consul kv get -stale -keys
$ consul-replicate -consul-addr t1 -prefix apps@dc1 -log-level debug 2>log &
$ until [ $(grep -c deleted log) -ge 190 ]; do sleep 0.001; done; kill -9 %1; sleep 10
$ left=$(consul kv get -http-addr=t1 -recurse apps | wc -l); [ $left -eq 9 -o $left -eq 10 ] && [ "$before" = "$(consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated)" ] && echo 'nine or ten left, checkpoint unchanged'
nine or ten left, checkpoint unchanged
$ for i in 1 2; do consul-replicate -consul-addr t1 -once -prefix apps@dc1 -log-level debug 2>&1 | grep -c 'already replicated'; done
200
200
$ [ $(consul kv get -http-addr=t1 -recurse apps | wc -l) = $left ] && echo stuck
stuck
$ sim check | cut -d: -f1-2; sim check | grep -c repaired
broken: replica
broken: replica
0
[1]
