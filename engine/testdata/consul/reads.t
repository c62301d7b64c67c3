# A leader that is cut off still answers a default read, but not a consistent one.
$ sim cluster consul; sim elect s1; consul kv put a 1; sim isolate s1
Success! Data written to: a
$ consul kv get a; consul kv get -consistent a
1
Error querying Consul agent: Unexpected response code: 500
[1]
$ sleep 20; consul kv put -http-addr s2 a 2; consul kv get -stale a; consul kv get -stale -consistent a
Success! Data written to: a
1
Error querying Consul agent: Unexpected response code: 400
[1]
# A write in flight when the quorum goes.
$ sim heal; sleep 90; sim elect s1; sim crash s2 s3; consul kv put a 3
Error! Failed writing data: Unexpected response code: 500 (leadership lost while committing log)
[1]
$ consul kv get -http-addr s2 a; consul kv get -http-addr s9 a
Error querying Consul agent: Get http://127.0.0.2:8500/v1/kv/a: dial tcp 127.0.0.2:8500: connect: connection refused
Error connecting to Consul agent: "s9" is neither HOST:PORT nor the name of a Consul server
[1]
$ printf '%524289s' | consul kv put big -
Error! Failed writing data: Unexpected response code: 413 (Request body(524289 bytes) too large, max size: 524288 bytes. See https://www.consul.io/docs/agent/options.html#kv_max_value_size.)
[1]
$ consul event a b; consul kv gte a 2>&1 | head -1; consul kv get -bogus 2>&1 | head -1; consul frobnicate 2>/dev/null
`consul event` is not supported: Raftarium models only Consul's agents, keys, sessions, catalog and snapshots
"gte" is not a command of `consul kv`.
flag provided but not defined: -bogus
[127]
