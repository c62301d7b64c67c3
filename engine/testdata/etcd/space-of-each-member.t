# Each large write copies bbolt's last leaf. Real etcd 3.7.4 also took 17 of these, and its file was as large.
$ sim cluster etcd --quota-backend-bytes 2097152; sim elect m1
$ n=0; while head -c 100000 /dev/zero | etcdctl put key >/dev/null; do n=$((n + 1)); sleep 0.15; done; echo $n
Error: etcdserver: mvcc: database space exceeded
17
$ etcdctl endpoint status -w fields | grep '"DBSize"'
"DBSize" : 2240512
# A member that was not defragmented applies the next write, and raises the alarm again.
$ etcdctl compact 18; etcdctl defrag --endpoints=m1,m2 >/dev/null; etcdctl alarm disarm >/dev/null
compacted revision 18
$ etcdctl put a 1; sleep 1; etcdctl alarm list; etcdctl put a 2
OK
memberID:443629905751424238  alarm:NOSPACE
Error: etcdserver: mvcc: database space exceeded
[1]
# While a large store is defragmented, even a serializable read of that member waits.
$ sim cluster etcd large --members n1; export ETCDCTL_ENDPOINTS=n1
$ for i in {1..20}; do head -c 1048576 /dev/zero | etcdctl put k$i; done >/dev/null
$ etcdctl defrag >/dev/null & sleep 10ms; etcdctl get a --consistency=s --command-timeout=100ms; wait; etcdctl get a; sim check
Error: context deadline exceeded
ok
