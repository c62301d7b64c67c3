# One member: its log, its files, and restarts with other flags.
# Recorded with etcd, etcdctl and etcdutl 3.7.4, without the JSON log lines of the clients.
$ c() { echo http://127.0.0.1:11${1}79; }; p() { echo http://127.0.0.1:11${1}80; }; export ETCDCTL_ENDPOINTS=$(c 1)
$ at() { echo --listen-client-urls $(c $1) --advertise-client-urls $(c $1) --listen-peer-urls $(p $1) --initial-advertise-peer-urls $(p $1); }
$ up() { for try in $(seq 30); do ETCDCTL_ENDPOINTS=$(c $1) etcdctl endpoint health >/dev/null 2>&1 && return; sleep 0.5; done; echo never; }
$ has() { file=$1; shift; for text in "$@"; do grep -q -e "$text" $file && echo "yes: $text" || echo "no: $text"; done; }
$ etcd --name a $(at 1) >a.log 2>&1 & P=$!
$ up 1; ls a.etcd/member/wal a.etcd/member/snap; etcdctl put k 1
a.etcd/member/snap:
db

a.etcd/member/wal:
0.tmp
0000000000000000-0000000000000000.wal
OK
$ has a.log 'became leader at term 2' 'published local member to cluster through raft' 'serving client traffic insecurely' 'serving peer traffic' 'added member' 'set initial cluster version' 'setting up initial cluster version' 'enabled capabilities for version' 'cluster version is updated' 'opened backend db' 'kvstore restored' 'enabled backend quota' 'starting etcd server' 'now serving peer/client/metrics' 'notifying init daemon' 'successfully notified init daemon' 'started as single-node' 'newRaft' 'switched to configuration' 'Running http and grpc server on single port' 'simple token is not cryptographically signed' 'bootstrapping cluster' 'No snapshot found' 'elected leader' 'grpc service status changed'
yes: became leader at term 2
yes: published local member to cluster through raft
yes: serving client traffic insecurely
yes: serving peer traffic
yes: added member
yes: set initial cluster version
yes: setting up initial cluster version
yes: enabled capabilities for version
yes: cluster version is updated
yes: opened backend db
yes: kvstore restored
yes: enabled backend quota
yes: starting etcd server
yes: now serving peer/client/metrics
yes: notifying init daemon
yes: successfully notified init daemon
yes: started as single-node
yes: newRaft
yes: switched to configuration
yes: Running http and grpc server on single port
yes: simple token is not cryptographically signed
yes: bootstrapping cluster
no: No snapshot found
yes: elected leader
yes: grpc service status changed
$ etcd --name a --data-dir a.etcd $(at 2) >b.log 2>&1 & Q=$!
$ sleep 12; has b.log 'db file is flocked' 'server has already been initialized' 'ready to serve' 'starting an etcd server'; kill $Q; wait $Q; echo $?
yes: db file is flocked
yes: server has already been initialized
no: ready to serve
yes: starting an etcd server
143
$ kill -INT $P; wait $P; echo $?; has a.log 'received signal; shutting down' 'closing etcd server' 'skipped leadership transfer for single voting member cluster' 'closed etcd server' 'stopping serving peer traffic' 'stopped serving peer traffic'
130
yes: received signal; shutting down
yes: closing etcd server
yes: skipped leadership transfer for single voting member cluster
yes: closed etcd server
yes: stopping serving peer traffic
yes: stopped serving peer traffic
$ ls a.etcd/member/wal
0000000000000000-0000000000000000.wal
$ etcd --name renamed --data-dir a.etcd $(at 1) >a.log 2>&1 & P=$!
$ up 1; etcdctl member list; etcdctl get k -w json; has a.log 'recovered v2 store from snapshot' 'No snapshot found' 'restarting local member' 'server has already been initialized' 'added member' 'kvstore restored' 'recovered/added member from store' 'set cluster version from store'
10ead3da5fb3405, started, renamed, http://127.0.0.1:11180, http://127.0.0.1:11179, false
{"header":{"cluster_id":13357903428003448019,"member_id":76188724001190917,"revision":2,"raft_term":3},"kvs":[{"key":"aw==","create_revision":2,"mod_revision":2,"version":1,"value":"MQ=="}],"count":1}
no: recovered v2 store from snapshot
no: No snapshot found
yes: restarting local member
yes: server has already been initialized
yes: added member
yes: kvstore restored
yes: recovered/added member from store
yes: set cluster version from store
$ kill -9 $P; wait $P; ls a.etcd/member/wal
0.tmp
0000000000000000-0000000000000000.wal
$ etcd --name a $(at 2) >a.log 2>&1 & P=$!
$ up 2; export ETCDCTL_ENDPOINTS=$(c 2); etcdctl member list
10ead3da5fb3405, started, a, http://127.0.0.1:11180, http://127.0.0.1:11279, false
$ etcdctl member update $(etcdctl member list | cut -d, -f1) --peer-urls=$(p 2); etcdctl member list
Member  10ead3da5fb3405 updated in cluster b960ce65021e44d3
10ead3da5fb3405, started, a, http://127.0.0.1:11280, http://127.0.0.1:11279, false
$ etcdctl member remove $(etcdctl member list | cut -d, -f1)
Error: etcdserver: re-configuration failed due to not enough started members
[1]
$ etcdctl member add x --peer-urls=$(p 2)
Error: etcdserver: Peer URLs already exists
[1]
$ etcdctl member add x --peer-urls=127.0.0.1:11380
Error: parse "127.0.0.1:11380": first path segment in URL cannot contain colon
[1]
$ etcdctl member add x
Error: member peer urls not provided
[128]
$ etcdctl member promote $(etcdctl member list | cut -d, -f1)
Error: etcdserver: can only promote a learner member
[1]
$ etcdctl member update 123 --peer-urls=$(p 3)
Error: etcdserver: member not found
[1]
$ etcdctl compact 2; etcdctl defrag | cut -d' ' -f1-3; etcdctl snapshot save s.db >/dev/null 2>&1; has a.log 'compact tree index' 'finished scheduled compaction' 'starting defragment' 'finished defragmenting directory' 'finished defragment' 'sending database snapshot to client' 'successfully sent database snapshot to client' 'updated member' 'rejecting member remove' 'storing new hash'
compacted revision 2
Finished defragmenting etcd
yes: compact tree index
yes: finished scheduled compaction
yes: starting defragment
yes: finished defragmenting directory
yes: finished defragment
yes: sending database snapshot to client
yes: successfully sent database snapshot to client
yes: updated member
yes: rejecting member remove
yes: storing new hash
$ etcdutl snapshot status s.db -w json | jq -c '[.revision, .totalKey, .version]'
[2,1,"3.7.0"]
$ kill -HUP $P; wait $P; echo $?
129
$ etcdutl snapshot status a.etcd/member/snap/db -w json | jq -c '[.revision, .totalKey]'
[2,1]
$ etcdutl snapshot restore none.db --data-dir r2 2>&1 | grep Error; ls -d r2
Error: open none.db: no such file or directory
ls: cannot access 'r2': No such file or directory
[2]
$ mkdir r3; etcdutl snapshot restore s.db --data-dir r3 --name z 2>&1 | grep Error; ls r3
Error: couldn't find local name "z" in the initial cluster configuration
$ etcdutl snapshot restore s.db --data-dir r4 --name z --initial-cluster z=$(p 1) 2>&1 | grep Error
Error: --initial-cluster has z=http://127.0.0.1:11180 but missing from --initial-advertise-peer-urls=http://localhost:2380 (resolved urls: "http://localhost:2380" != "http://127.0.0.1:11180")
$ etcdutl hashkv s.db -w json | jq -c '[.hashRevision,.compactRevision]'
[2,2]
