# A compaction refuses old reads at once, and removes the rows in batches. Only --physical waits for that.
$ sim cluster etcd --compaction-batch-limit 2 --snapshot-count 20 --snapshot-catchup-entries 1; sim elect m1
$ for i in $(seq 9); do etcdctl put k $i; done | grep -c OK
9
$ sim trap m1 after-compact-batch --for 2s
$ etcdctl compact 4; etcdctl get k --rev 3
compacted revision 4
Error: etcdserver: mvcc: required revision has been compacted
[1]
$ ssh m1 journalctl -u etcd | grep -c 'finished scheduled compaction'
0
[1]
$ timeout 1 etcdctl compact 5 --physical
[124]
$ etcdctl compact 6 --physical; ssh m1 journalctl -u etcd | grep -c 'finished scheduled compaction'
compacted revision 6
3
# A restart resumes one that a crash cut short.
$ sim trap m2 after-compact-batch --crash; etcdctl compact 9; sleep 1; sim start m2; sleep 1
compacted revision 9
$ ssh m2 journalctl -u etcd | grep -o '"msg":"[a-z]* scheduled compaction".*revision":9'
"msg":"resume scheduled compaction","scheduled-compact-revision":9
"msg":"finished scheduled compaction","compact-revision":9
$ etcdctl endpoint hashkv --cluster | cut -d, -f2 | uniq | wc -l
1
# A defragmentation locks the database. The member goes on with Raft, and neither applies nor reads.
$ sim trap m3 before-defrag-copy; etcdctl --endpoints=m3 --command-timeout=1m defrag >/dev/null &
$ sleep 1; etcdctl put k locked; ssh m3 ls /data/m3/member/snap | grep -c db.tmp
OK
1
$ timeout 1 etcdctl --endpoints=m3 get k --consistency=s
[124]
$ timeout 1 etcdctl --endpoints=m3 endpoint hashkv
[124]
$ timeout 1 etcdctl --endpoints=m3 snapshot save locked.db >/dev/null 2>&1
[124]
$ timeout 2 etcdctl --endpoints=m3 watch k --rev=10 >seen & sleep 1; cat seen
$ sim trap m3 --release; wait; etcdctl --endpoints=m3 get k --consistency=s --print-value-only; grep -c PUT seen
locked
2
# A crash leaves its copy behind, and the next start deletes that.
$ sim trap m3 before-defrag-rename --crash; etcdctl --endpoints=m3 defrag 2>/dev/null
[1]
$ ssh m3 ls /data/m3/member/snap | grep -c db.tmp
1
$ sim start m3; sleep 1; ssh m3 ls /data/m3/member/snap | grep -c db.tmp
0
[1]
# A snapshot that was saved and not opened becomes the database at the next start.
$ sim stop m3; for i in $(seq 30); do etcdctl put k far$i; done | grep -c OK
30
$ sim trap m3 before-open-snapshot --crash; sim start m3; sleep 2; ssh m3 ls /data/m3/member/snap | grep -c snap.db
1
$ sim isolate m3; sim start m3; sleep 1; ssh m3 ls /data/m3/member/snap | grep -c snap.db
0
[1]
$ sim heal; sleep 2; etcdctl --endpoints=m3 get k --print-value-only
far30
$ sim check
ok
# Under etcd-20271, a crash before the switch leaves a database that is older than the snapshot, and no start can use it.
$ sim bug on etcd-20271; sim isolate m3; for i in $(seq 30); do etcdctl put k gone$i; done | grep -c OK
30
$ sim trap m3 after-open-snapshot; sim link m1 m3 --reconnect; sleep 1; etcdctl --endpoints=m3 defrag >/dev/null
$ sim crash m3; sim start m3
sim start: m3 did not start: failed to find database snapshot file (snap: snapshot file doesn't exist)
[1]
$ sim check
broken: panic: m3 died of a panic, "failed to recover v3 backend from snapshot", in cluster etcd, at * (glob)
[1]
# The default cluster has every switch off. Naming its version turns on what that release has.
$ sim bug list | grep etcd-18055 | cut -d' ' -f1-3
etcd-18055  off
$ sim cluster etcd named --members n1 --version 3.7.4; sim bug list | grep etcd-18055 | cut -d' ' -f1-3
etcd-18055  on
$ sim bug on etcd-17780 n1; sim bug list | grep -c ' on (n1)'
etcd-18089 is on too, since etcd-17780 cannot show without it
3
# Consul has no such points.
$ sim cluster consul; sim trap s1 before-defrag-copy
sim trap: s1 runs consul, and only etcd has the point before-defrag-copy
[1]
