# Prefixes are plain strings. An exclude shields keys from deletion, and dropping it copies nothing old.
$ sim cluster consul dc1 --members s1; sim cluster consul dc2 --members t1
$ for k in g/a g/priv/x gx; do consul kv put -datacenter dc2 -flags 7 $k v; done >/dev/null
$ for k in dog d/priv/mine; do consul kv put $k v; done >/dev/null
$ consul-replicate -once -prefix g@dc2:d -exclude g/priv -log-level debug 2>&1 | cut -d' ' -f3-
[INFO] (runner) starting
[INFO] (runner) running
[DEBUG] (runner) updated key "d/a"
[DEBUG] (runner) key "g/priv/x" has prefix "g/priv", excluding
[DEBUG] (runner) updated key "dx"
[DEBUG] (runner) deleted "dog"
[INFO] (runner) replicated 2 updates, 1 deletes
$ consul kv get -recurse d; consul kv get -detailed dx | grep Flags; sim check
d/a:v
d/priv/mine:v
dx:v
Flags            7
ok
$ consul-replicate -once -prefix g@dc2:d; consul kv get -recurse d
d/a:v
dx:v
# A running replicator follows at once, and catches up after the WAN is cut.
$ consul-replicate -prefix live@dc2 -log-level err & sleep 1; consul kv put -datacenter dc2 live/a 1; sleep 0.2; consul kv get live/a
Success! Data written to: live/a
1
$ sim partition dc1 dc2; consul kv put -http-addr t1 live/a 2; sleep 20; consul kv get live/a
Success! Data written to: live/a
1
$ consul kv put -datacenter dc2 live/b 1
Error! Failed writing data: Unexpected response code: 500 (rpc error making call: i/o deadline reached)
[1]
$ sleep 30; consul kv put -datacenter dc2 live/b 1; consul members -wan -status failed | cut -c1-32
Error! Failed writing data: Unexpected response code: 500 (Remote DC has no server currently reachable)
Node    Address         Status  
t1.dc2  127.0.0.2:8302  failed  
$ sim heal; sleep 70; consul kv get live/a; kill -9 %1
2
# Errors are retried twelve times.
$ consul-replicate -prefix g@dc9 2>&1 | cut -d' ' -f3- | grep -e 'attempt 1 ' -e 'attempt 12' -e cli
[WARN] (view) kv.list(g@dc9): Unexpected response code: 500 (retry attempt 1 after "250ms")
[WARN] (view) kv.list(g@dc9): Unexpected response code: 500 (retry attempt 12 after "1m0s")
[ERR] (cli) kv.list(g@dc9): Unexpected response code: 500
$ consul-replicate -once; consul-replicate -prefix a@dc2 -config x.hcl
* [ERR] (cli) there is nothing to replicate; give -prefix SOURCE@DATACENTER (glob)
invalid value "x.hcl" for flag -config: configuration files are not supported by Raftarium; use flags
[13]
