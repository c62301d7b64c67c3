# Data folders with parts missing, misplaced or restored.
# Recorded with etcd, etcdctl and etcdutl 3.7.4, without the JSON log lines of the clients.
$ c() { echo http://127.0.0.1:12${1}79; }; p() { echo http://127.0.0.1:12${1}80; }; export ETCDCTL_ENDPOINTS=$(c 1)
$ at() { echo --listen-client-urls $(c $1) --advertise-client-urls $(c $1) --listen-peer-urls $(p $1) --initial-advertise-peer-urls $(p $1); }
$ up() { for try in $(seq 30); do ETCDCTL_ENDPOINTS=$(c $1) etcdctl endpoint health >/dev/null 2>&1 && return; sleep 0.5; done; echo never; }
$ has() { file=$1; shift; for text in "$@"; do grep -q -e "$text" $file && echo "yes: $text" || echo "no: $text"; done; }
$ run() { etcd --name a $(at 1) "$@" >a.log 2>&1 & P=$!; up 1; }; halt() { kill $P; wait $P; echo $?; }; try() { timeout 5 etcd --name a $(at 1) "$@" >a.log 2>&1; echo $?; }
$ run; etcdctl put k 1; etcdctl snapshot save s.db >/dev/null 2>&1; etcdctl put k 2; halt
OK
OK
143
$ cp -a a.etcd nodb; rm nodb/member/snap/db; run --data-dir nodb; etcdctl get k; halt
k
2
143
$ cp -a a.etcd nosnap; rm -r nosnap/member/snap; run --data-dir nosnap; etcdctl get k; halt
k
2
143
$ touch file; try --data-dir file; has a.log 'error listing data dir' 'cannot access data directory' 'not a directory'
1
no: error listing data dir
no: cannot access data directory
yes: not a directory
$ mkdir -p junk/lost+found; touch junk/x; run --data-dir junk; has a.log 'found invalid file under data directory'; halt; ls junk
yes: found invalid file under data directory
143
lost+found
member
x
$ run --data-dir a.etcd/member; etcdctl get k; halt; ls a.etcd/member; rm -r a.etcd/member/member
143
member
snap
wal
$ run --data-dir w --wal-dir w.wal; etcdctl put k w; halt; ls w/member w.wal
OK
143
w.wal:
0000000000000000-0000000000000000.wal

w/member:
snap
$ run --data-dir w --wal-dir w.wal; etcdctl get k; halt
k
w
143
$ mkdir -p px/proxy px/member; try --data-dir px; has a.log 'invalid datadir'
1
yes: invalid datadir
$ run --data-dir empty --force-new-cluster; etcdctl member list; halt
1d52e7acdd25df70, started, a, http://127.0.0.1:12180, http://127.0.0.1:12179, false
143
$ run; rm -rf a.etcd; etcdctl put k 9; etcdctl get k; halt; ls -d a.etcd
OK
k
9
143
ls: cannot access 'a.etcd': No such file or directory
[2]
$ run --data-dir snaps --snapshot-count 5; for i in $(seq 12); do etcdctl put k $i; done >/dev/null; halt; ls snaps/member/snap; has a.log 'triggering snapshot' 'saved snapshot' 'compacted Raft logs'
143
0000000000000002-0000000000000006.snap
0000000000000002-000000000000000c.snap
db
yes: triggering snapshot
yes: saved snapshot
no: compacted Raft logs
$ run --data-dir snaps; etcdctl get k; has a.log 'recovered v2 store from snapshot' 'recovered v3 backend from snapshot' 'Recovered'; halt
k
12
no: recovered v2 store from snapshot
no: recovered v3 backend from snapshot
no: Recovered
143
$ rm snaps/member/snap/db; try --data-dir snaps; has a.log 'failed to recover v3 backend from snapshot' 'failed to find database snapshot file'
2
yes: failed to recover v3 backend from snapshot
yes: failed to find database snapshot file
$ etcdutl snapshot restore s.db --data-dir r --name a --initial-cluster a=$(p 1) --initial-advertise-peer-urls $(p 1) --bump-revision 100 --mark-compacted 2>/dev/null >&2; cp -r r r2; run --data-dir r; etcdctl get k -w json; etcdctl get k --rev 2; halt; ls r/member/snap
{"header":{"cluster_id":13140206023494352896,"member_id":2113005904820821872,"revision":102,"raft_term":2},"kvs":[{"key":"aw==","create_revision":2,"mod_revision":2,"version":1,"value":"MQ=="}],"count":1}
Error: etcdserver: mvcc: required revision has been compacted
143
0000000000000001-0000000000000001.snap
db
$ run --data-dir r2 --force-new-cluster; etcdctl get k; etcdctl member list; halt
k
1
1d52e7acdd25df70, started, a, http://127.0.0.1:12180, http://127.0.0.1:12179, false
143
$ run --data-dir q --quota-backend-bytes 100000; head -c 200000 /dev/zero | etcdctl put big; etcdctl alarm list; curl -s $(c 1)/health; echo; has a.log 'database space exceeded' 'message exceeded backend quota; raising alarm' 'serving /health false due to an alarm'; halt
Error: etcdserver: mvcc: database space exceeded
memberID:2113005904820821872  alarm:NOSPACE
{"health":"false","reason":"ALARM NOSPACE"}

no: database space exceeded
no: message exceeded backend quota; raising alarm
yes: serving /health false due to an alarm
143
$ etcd --name a $(at 1) --data-dir q >a.log 2>&1 & P=$!; until etcdctl alarm list >/dev/null 2>&1; do sleep 1; done; etcdctl put k 1; etcdctl alarm disarm; etcdctl put k 1; halt
Error: etcdserver: mvcc: database space exceeded
memberID:2113005904820821872  alarm:NOSPACE
OK
143
