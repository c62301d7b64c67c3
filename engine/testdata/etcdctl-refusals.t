# Mistakes, and parts of etcd that are not modelled, get an error that names the cause.
$ etcdctl gte a
Error: unknown command "gte" for "etcdctl"

Did you mean this?
	get

Run 'etcdctl --help' for usage.
[1]
$ etcdctl get a --limit=many 2>&1 | head -1
Error: invalid argument "many" for "--limit" flag: strconv.ParseInt: parsing "many": invalid syntax
$ etcdctl put a -5 2>&1 | head -1
Error: unknown shorthand flag: '5' in -5
$ etcdctl --endpoints=m9 get a
Error: endpoint "m9" is neither HOST:PORT nor the name of an etcd member
[1]
$ etcdctl --endpoints=127.0.0.1:9999 get a
Error: context deadline exceeded
[1]
$ ETCDCTL_DISCOVERY_SRV=example.com etcdctl get a
Error: --discovery-srv is not supported: Raftarium does not model DNS discovery
[4]
$ ETCDCTL_API=2 etcdctl get a
Error: ETCDCTL_API=2 is not supported: Raftarium has only the v3 API
[4]
$ ETCDCTL_ENDPOINTS=m1 etcdctl --endpoints=m2 get a
Error: conflicting environment variable ETCDCTL_ENDPOINTS is shadowed by corresponding command-line flag (either unset environment variable or disable flag)
[1]
$ etcdctl check perf
Error: `etcdctl check` is not supported: Raftarium does not model performance
[4]
$ etcdctl get a -w yaml
Error: unsupported output format
[4]
$ etcdctl get a -w table
Error: table not supported as output format
[4]
$ printf 'version("a") >= "1"\n\n\n\n' | etcdctl txn
Error: malformed comparison: version("a") >= "1" (unknown operator >=; use =, !=, < or >)
[3]
$ printf 'lease("a") = "0"\n\n\n\n' | etcdctl txn
SUCCESS
$ printf '%1600000s' | etcdctl put big
Error: etcdserver: request is too large
[1]
$ etcdctl get "" --prefix
# Abbreviations, and the cluster commands in each format.
$ etcdctl mem l
628170c800dbcee, started, m3, http://127.0.0.1:32380, http://127.0.0.1:32379, false
9e737febb6b99eee, started, m2, http://127.0.0.1:22380, http://127.0.0.1:22379, false
b71f75320dc06a6c, started, m1, http://127.0.0.1:2380, http://127.0.0.1:2379, false
$ etcdctl member list -w table
┌──────────────────┬─────────┬──────┬────────────────────────┬────────────────────────┬────────────┐
│        ID        │ STATUS  │ NAME │       PEER ADDRS       │      CLIENT ADDRS      │ IS LEARNER │
├──────────────────┼─────────┼──────┼────────────────────────┼────────────────────────┼────────────┤
│  628170c800dbcee │ started │   m3 │ http://127.0.0.1:32380 │ http://127.0.0.1:32379 │      false │
│ 9e737febb6b99eee │ started │   m2 │ http://127.0.0.1:22380 │ http://127.0.0.1:22379 │      false │
│ b71f75320dc06a6c │ started │   m1 │  http://127.0.0.1:2380 │  http://127.0.0.1:2379 │      false │
└──────────────────┴─────────┴──────┴────────────────────────┴────────────────────────┴────────────┘
$ etcdctl member list -w json --hex
{"header":{"cluster_id":"66d3a070bf89b39","member_id":"b71f75320dc06a6c","raft_term":2},"members":[{"ID":"628170c800dbcee","name":"m3","peerURLs":["http://127.0.0.1:32380"],"clientURLs":["http://127.0.0.1:32379"]},{"ID":"9e737febb6b99eee","name":"m2","peerURLs":["http://127.0.0.1:22380"],"clientURLs":["http://127.0.0.1:22379"]},{"ID":"b71f75320dc06a6c","name":"m1","peerURLs":["http://127.0.0.1:2380"],"clientURLs":["http://127.0.0.1:2379"]}]}
$ etcdctl member list -w fields | head -9
"ClusterID" : 463090138629053241
"MemberID" : 13195394291058371180
"RaftTerm" : 2
"ID" : 443629905751424238
"Name" : "m3"
"PeerURL" : "http://127.0.0.1:32380"
"ClientURL" : "http://127.0.0.1:32379"
"IsLearner" : false
$ etcdctl endpoint status -w json
[{"Endpoint":"127.0.0.1:2379","Status":{"header":{"cluster_id":463090138629053241,"member_id":13195394291058371180,"revision":1,"raft_term":2},"version":"3.7.4","dbSize":20480,"leader":11417610130673999598,"raftIndex":8,"raftTerm":2,"raftAppliedIndex":8,"dbSizeInUse":16384,"storageVersion":"3.7.0","dbSizeQuota":2147483648,"downgradeInfo":{}}}]
$ etcdctl endpoint hashkv -w fields
"ClusterID" : 463090138629053241
"MemberID" : 13195394291058371180
"Revision" : 1
"RaftTerm" : 2
"Endpoint" : "127.0.0.1:2379"
"Hash" : 1084519789
"HashRevision" : 1
$ etcdctl alarm list -w json; etcdctl alarm disarm -w json
{"header":{"cluster_id":463090138629053241,"member_id":13195394291058371180,"revision":1,"raft_term":2}}
{}
$ etcdctl get --help | head -4
Read a key or a range of keys.

Usage:
  etcdctl get [flags] KEY [RANGE_END]
# A name with a port must have the right port.
$ etcdctl --endpoints m2:22379 put a 1; etcdctl --endpoints m1:2380 get a
OK
Error: context deadline exceeded
[1]
