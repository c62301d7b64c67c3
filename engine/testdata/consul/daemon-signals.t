# Both programs ignore SIGTERM, begin again at SIGHUP, and end at SIGINT.
$ sim cluster consul dc1 --members s1; sim cluster consul dc2 --members t1; consul kv put apps/a 1 >/dev/null
$ echo '{{ key "apps/a" }}' >in; consul-template -template in:out & template=$!
$ consul-replicate -consul-addr t1 -prefix apps@dc1 & replicator=$!
$ sleep 2; kill $template $replicator; consul kv put apps/a 2 >/dev/null; sleep 1; cat out; consul kv get -http-addr t1 apps/a
2
2
$ echo 'a={{ key "apps/a" }}' >in; kill -HUP $template $replicator; sleep 1; cat out
Reloading configuration...
Reloading configuration...
a=2
$ consul kv put apps/a 3 >/dev/null; sleep 1; consul kv get -http-addr t1 apps/a
3
# A key that is deleted during a reload is deleted in the copy too.
$ consul kv put apps/b 1 >/dev/null; sleep 1; consul kv put apps/a 4 >/dev/null; sleep 1
$ sim isolate t1; consul kv delete apps/b >/dev/null; kill -HUP $replicator; sim heal; sleep 5; consul kv get -http-addr t1 -recurse apps
Reloading configuration...
apps/a:4
$ kill -INT $template $replicator; wait $template; echo $?; wait $replicator; echo $?
Cleaning up...
Cleaning up...
12
12
