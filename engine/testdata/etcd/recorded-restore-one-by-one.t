# A restore of one member at a time, and folders that are swapped.
# Recorded with etcd, etcdctl and etcdutl 3.7.4, without the JSON log lines of the clients.
$ c() { echo http://127.0.0.1:18${1}79; }; p() { echo http://127.0.0.1:18${1}80; }; export ETCDCTL_ENDPOINTS=$(c 1)
$ at() { echo --listen-client-urls $(c $1) --advertise-client-urls $(c $1) --listen-peer-urls $(p $1) --initial-advertise-peer-urls $(p $1); }
$ up() { for try in $(seq 30); do ETCDCTL_ENDPOINTS=$(c $1) etcdctl endpoint health >/dev/null 2>&1 && return; sleep 0.5; done; echo never; }
$ has() { file=$1; shift; for text in "$@"; do grep -q -e "$text" $file && echo "yes: $text" || echo "no: $text"; done; }
$ L=n1=$(p 1),n2=$(p 2),n3=$(p 3); go() { n=$1; shift; etcd --name n$n $(at $n) --initial-cluster $L "$@" >n$n.log 2>&1 & PID[$n]=$!; }; halt() { kill ${PID[$1]}; wait ${PID[$1]}; echo $?; }; id() { etcdctl member list | grep $(p $1) | cut -d, -f1; }; on() { n=$1; shift; ETCDCTL_ENDPOINTS=$(c $n) etcdctl "$@"; }; lead() { to=$(id $1); ETCDCTL_ENDPOINTS=$(c 1),$(c 2),$(c 3) etcdctl move-leader $to >/dev/null; }
$ go 1; go 2; go 3; up 1; up 2; up 3; lead 1; etcdctl put k 1; etcdctl lease grant 600 >/dev/null; etcdctl snapshot save s.db >/dev/null; etcdctl put k 2
OK
OK
$ restore() { n=$1; shift; rm -rf n$n.etcd; etcdutl snapshot restore s.db --name n$n --initial-cluster $L --initial-advertise-peer-urls $(p $n) "$@" >/dev/null 2>&1; }
$ halt 3; restore 3; go 3; wait ${PID[3]}; echo $?; has n3.log 'is out of range'
143
2
yes: is out of range
$ restore 3 --initial-cluster-token b; go 3; sleep 6; has n3.log 'cluster ID mismatch' 'ready to serve'
yes: cluster ID mismatch
no: ready to serve
$ halt 2; restore 2 --initial-cluster-token b; go 2; up 2; on 2 get k; on 2 lease list | head -1; on 1 get k --consistency s; on 1 put k 3
143
k
1
found 1 leases
k
2
Error: context deadline exceeded
[1]
$ halt 1; rm -r n1.etcd; go 1 --initial-cluster-token b --initial-cluster-state existing; up 1; etcdctl get k; etcdctl member list
143
k
1
2587fbb53eb1c29b, started, n3, http://127.0.0.1:18380, http://127.0.0.1:18379, false
4b1941d0c08866c5, started, n2, http://127.0.0.1:18280, http://127.0.0.1:18279, false
dbcb6520e37265f2, started, n1, http://127.0.0.1:18180, http://127.0.0.1:18179, false
$ halt 1; mv n1.etcd/member/wal wal1; go 1 --wal-dir wal1; up 1; etcdctl get k
143
k
1
$ halt 1; halt 2; mv n2.etcd x; mv n1.etcd n2.etcd; mv wal1 n2.etcd/member/wal; mv x n1.etcd; go 1; go 2; sleep 8; on 3 member list | cut -d, -f1-4
143
143
2587fbb53eb1c29b, started, n3, http://127.0.0.1:18380
4b1941d0c08866c5, started, n1, http://127.0.0.1:18280
dbcb6520e37265f2, started, n2, http://127.0.0.1:18180
$ kill -9 ${PID[@]}; wait
