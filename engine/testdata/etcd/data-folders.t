# A data folder is files, and what is done to them decides what the member starts with.
$ sim cluster etcd --members m1; etcdctl put k 1; sleep 1; cp -a /var/lib/etcd /tmp/monday; etcdctl put k 2
OK
OK
$ ls /data/m1/member; systemctl stop etcd; rm -r /var/lib/etcd; cp -a /tmp/monday /var/lib/etcd
snap
wal
$ systemctl start etcd; etcdctl get k --print-value-only
1
# Without its database a member rebuilds it, as long as its log starts at the first entry.
$ systemctl stop etcd; rm /var/lib/etcd/member/snap/db; sim start m1 --snapshot-count 10 --snapshot-catchup-entries 2
$ etcdctl get k --print-value-only; for i in {1..30}; do etcdctl put k $i; done >/dev/null; sleep 1
1
$ systemctl stop etcd; mv /var/lib/etcd/member/snap/db /tmp/db; systemctl start etcd; journalctl -u etcd -o cat | grep ^panic
panic: failed to recover v3 backend from snapshot
# A database that was copied by hand has no hash, and is a backup all the same.
$ etcdutl snapshot restore /tmp/db --data-dir fresh
Error: snapshot missing hash but --skip-hash-check=false
[1]
$ etcdutl snapshot restore /tmp/db --data-dir fresh --skip-hash-check
Error: data-dir "fresh" not empty or could not be read
[1]
$ rm -r fresh; etcdutl snapshot restore /tmp/db --data-dir fresh --skip-hash-check; etcd --data-dir fresh 2>log & sleep 3; etcdctl get k --print-value-only
30
# A second process waits for the folder, and starts once the first has gone.
$ FIRST=$!; etcd --data-dir fresh --listen-peer-urls http://localhost:3380 --listen-client-urls http://localhost:3379 --advertise-client-urls http://localhost:3379 2>second &
$ sleep 11; tail -1 second | jq -r .msg; kill $FIRST; sleep 3; etcdctl --endpoints=localhost:3379 get k --print-value-only; kill $!; wait
db file is flocked by another process, or taking too long
30
# What etcd makes of a database with no log is not modelled, and a file that is no database stops it.
$ rm -r fresh/member/wal; etcd --data-dir fresh 2>&1 | tail -1
etcd: fresh/member/snap/db is a database without its log, or with another's, and Raftarium does not model what etcd makes of that; remove the whole data folder, or fill a new one with `etcdutl snapshot restore`
$ echo junk >fresh/member/snap/db; etcd --data-dir fresh 2>log; echo $?; tail -1 log
2
panic: failed to open database
$ etcd --data-dir spare 2>/dev/null & sleep 2; etcdctl snapshot save b.db >/dev/null; kill $!; wait
$ cp b.db spare/member/snap/db; etcd --data-dir spare 2>&1 | tail -1 | cut -d, -f1
etcd: spare/member/snap/db is a backup that was copied into place
# A restore checks its flags as a start does.
$ etcdctl --endpoints=localhost:1 snapshot save /none/b.db
Error: could not open /none/b.db.part (open /none/b.db.part: no such file or directory)
[5]
$ etcdutl snapshot restore /tmp/db --skip-hash-check --name solo
Error: couldn't find local name "solo" in the initial cluster configuration
[1]
$ etcdutl snapshot restore /tmp/db --skip-hash-check --name solo --initial-cluster solo=http://10.0.0.1:2380
Error: --initial-cluster has solo=http://10.0.0.1:2380 but missing from --initial-advertise-peer-urls=http://localhost:2380 (resolved urls: "http://localhost:2380" != "http://10.0.0.1:2380")
[1]
$ etcdutl snapshot restore none.db --data-dir other
Error: open none.db: no such file or directory
[1]
