# The outcomes of a wrong peer URL, as real etcd 3.7.4 has them.
$ sim cluster etcd --members m1 --snapshot-count 20 --snapshot-catchup-entries 5; etcdctl put k v
OK
$ ID=$(etcdctl member add m2 --peer-urls=http://127.0.0.1:22381 | awk '/^Member/ {print $2}')
# The newcomer counts at once, so a cluster of one has lost its quorum and cannot take the mistake back.
$ sleep 3; etcdctl member remove $ID
Error: context deadline exceeded
[1]
$ journalctl -u etcd -o cat | grep -m1 'prober detected' | jq -r .error
dial tcp 127.0.0.1:22381: connect: connection refused
$ M2="--name m2 --initial-cluster-state existing --listen-peer-urls http://127.0.0.1:22380 --listen-client-urls http://127.0.0.1:22379 --advertise-client-urls http://127.0.0.1:22379"
$ etcd $M2 --initial-advertise-peer-urls http://127.0.0.1:22380 --initial-cluster m1=http://127.0.0.1:2380,m2=http://127.0.0.1:22380 2>&1 | grep -o 'no match found for existing member'
no match found for existing member
# A member that repeats the mistake joins: it can reach its peer, which answers over that connection.
$ M2="$M2 --initial-advertise-peer-urls http://127.0.0.1:22381 --initial-cluster m1=http://127.0.0.1:2380,m2=http://127.0.0.1:22381"
$ etcd $M2 2>m2.log & sleep 10; etcdctl --endpoints=m2 get k --print-value-only
v
# A snapshot needs a connection to its own URL, so once it has fallen behind it stays there.
$ etcdctl member add m3 --peer-urls=http://127.0.0.1:32380 >/dev/null; sim start m3; sleep 6
$ sim stop m2; sleep 3; for i in {1..60}; do etcdctl put k $i; done >/dev/null
$ sim start m2; sleep 20; etcdctl --endpoints=m2 get k --consistency=s --print-value-only
Error: context deadline exceeded
[1]
$ etcdctl member update $ID --peer-urls=http://127.0.0.1:22380 >/dev/null; sleep 15; etcdctl --endpoints=m2 get k --print-value-only
60
# Two members whose URLs are both wrong cannot talk at all.
$ sim elect m1; for m in 2 3; do etcdctl member update $(etcdctl member list | grep m$m | cut -d, -f1) --peer-urls=http://127.0.0.$m:1; done >/dev/null
$ sleep 1; sim crash m1; sleep 10; etcdctl --endpoints=m2,m3 put k lost
Error: context deadline exceeded
[1]
