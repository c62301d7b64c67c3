# Each way that an operator might try to refill a replica whose checkpoint stands.
$ sim cluster consul dc1 --members s1; sim cluster consul dc2 --members t1; export CONSUL_HTTP_ADDR=t1
$ for k in a b c; do consul kv put -datacenter dc1 apps/$k old; done >/dev/null; once='consul-replicate -once -prefix apps@dc1'
$ $once; consul kv export apps >backup.json; consul kv delete -recurse apps >/dev/null
$ consul kv delete /apps; $once; consul kv get -recurse apps
Success! Deleted key: apps
$ consul kv delete -recurse apps; $once; consul kv get -recurse apps
Success! Deleted keys with prefix: apps
# Restart the replicator.
$ consul-replicate -prefix apps@dc1 & sleep 5; consul kv get -recurse apps
# Write the same value again at the source; then change one.
$ consul kv put -datacenter dc1 apps/a old; sleep 5; consul kv get -recurse apps
Success! Data written to: apps/a
$ consul kv put -datacenter dc1 apps/b new; sleep 5; consul kv get -recurse apps
Success! Data written to: apps/b
apps/b:new
# An import brings back an outdated value too.
$ consul kv import @backup.json >/dev/null; sleep 120; consul kv get -recurse apps
apps/a:old
apps/b:old
apps/c:old
# Delete the status key with the replicator running: no pass runs while the source is quiet.
$ consul kv delete -recurse apps >/dev/null; consul kv delete -recurse service/ >/dev/null; sleep 300; consul kv get -recurse apps
$ kill -9 %1; $once; consul kv get -recurse apps
apps/a:old
apps/b:new
apps/c:old
# A new status folder.
$ consul kv delete -recurse apps >/dev/null; $once -status-dir other; consul kv get -recurse apps
apps/a:old
apps/b:new
apps/c:old
