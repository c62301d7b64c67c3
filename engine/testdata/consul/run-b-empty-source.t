# An empty source server answers the stale listing. The replica is wiped, and the next pass heals it.
$ sim cluster consul dc1 --snapshot-install 3s; sim cluster consul dc2 --members t1,t2,t3; sim elect s2
$ for i in {1..200}; do consul kv put apps/k$i v; done >/dev/null; consul kv put -http-addr=t1 local/x 1
Success! Data written to: local/x
$ consul-replicate -consul-addr t1 -once -prefix apps@dc1; before=$(consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated)
# s1, to which dc2 forwards, comes back with no Raft data.
$ sim crash s1; rm -r /data/s1/raft; sim start s1; sleep 1.5; consul kv get -stale -keys
$ consul-replicate -consul-addr t1 -prefix apps@dc1 -log-level info 2>log &
$ until grep -q replicated log; do sleep 0.01; done; consul kv get -http-addr=t1 -recurse apps | wc -l; consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated
0
  "LastReplicated": 1,
$ sleep 10; grep replicated log | cut -d' ' -f3-
[INFO] (runner) replicated 0 updates, 200 deletes
[INFO] (runner) replicated 200 updates, 0 deletes
$ consul kv get -http-addr=t1 -recurse apps | wc -l; [ "$before" = "$(consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated)" ] && echo 'back where it was'; consul kv get -http-addr=t1 local/x
200
back where it was
1
$ sim check | cut -d, -f1-2; sim check | grep -c repaired
broken: replica: consul-replicate deleted 200 keys from dc2 that dc1 still holds, first apps/k1
1
