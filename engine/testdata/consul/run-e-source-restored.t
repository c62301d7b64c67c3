# Restored keys come back with their old indexes, and are skipped for good. No ACLs and no race.
$ sim cluster consul dc1 --members s1; sim cluster consul dc2 --members t1
$ for k in a b c; do consul kv put apps/$k v; done >/dev/null
$ consul-replicate -consul-addr t1 -prefix apps@dc1 & sleep 1; consul kv get -http-addr=t1 -recurse apps | wc -l; consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated
3
  "LastReplicated": 8,
$ consul snapshot save backup.snap; consul kv delete -recurse apps; sleep 1; consul kv get -http-addr=t1 -recurse apps | wc -l; consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated
Saved and verified snapshot to index 8
Success! Deleted keys with prefix: apps
0
  "LastReplicated": 9,
$ consul snapshot restore backup.snap; sleep 120; consul kv get -recurse apps | wc -l; consul kv get -http-addr=t1 -recurse apps | wc -l; consul kv get -http-addr=t1 -recurse service/ | grep LastReplicated
Restored snapshot
3
0
  "LastReplicated": 8,
$ sim check | cut -d, -f1-3
broken: durability: the acknowledged write `del apps*` (entry 9) is lost: a snapshot without it was restored, in cluster dc1, at * (glob)
broken: replica: dc2 differs from dc1 in 3 keys that no later pass will mend, first apps/a, in cluster dc2
# A snapshot restored into a younger cluster still keeps its indexes rising.
$ for i in {1..20}; do consul kv put filler $i; done >/dev/null; consul snapshot save later.snap
Saved and verified snapshot to index 30
$ sim cluster consul dc3 --members u1; export CONSUL_HTTP_ADDR=u1; consul snapshot restore later.snap; consul kv put filler new
Restored snapshot
Success! Data written to: filler
$ consul kv get -detailed filler | grep Index
CreateIndex      11
LockIndex        0
ModifyIndex      34
