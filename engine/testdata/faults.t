# Every kind of fault in one run. The browser test compares this run's digest with the native one.
$ sim cluster etcd --members 5 --snapshot-count 10 --snapshot-catchup-entries 2
$ sim elect m1
$ etcdctl put a 1
OK
# A leader in the minority takes a write that it cannot commit, and loses it.
$ sim partition m1,m2 m3,m4,m5
$ etcdctl put a lost
Error: context deadline exceeded
[1]
$ etcdctl --endpoints=m3 put a 2
OK
$ etcdctl get a --consistency=s --print-value-only
1
$ sim heal; sleep 2
$ etcdctl get a --print-value-only
2
# A member that misses more than the log keeps is sent a snapshot.
$ sim crash m5; sim elect m2
$ for i in {1..30}; do etcdctl put k$i v; done | grep -c OK
30
$ sim start m5; sleep 1
$ sim logs m5 | grep -c 'restored snapshot'
2
# Lossy, slow and one-way links delay writes, and lose none.
$ sim link m2 m3 --loss 40%; sim link m2 m4 --latency 80ms; sim link m2 m5 --one-way
$ for i in {1..10}; do etcdctl put k$i w; done | grep -c OK
10
$ sim heal; sleep 3; sim elect m2
# A frozen leader wakes up believing that it still leads.
$ sim pause m2; sleep 5
$ [ $(sim leader) != m2 ] && echo replaced
replaced
$ sim resume m2; sleep 1
$ etcdctl --endpoints=m2 put a 3
OK
# A leader that stops cleanly hands over at once.
$ sim elect m3; sim stop m3
$ sim leader | wc -l
1
$ sim start m3; sleep 1
# A crash in the middle of a request breaks the connection.
$ sim elect m1; sim link m1 m2,m3,m4,m5 --latency 100ms
$ sim at +50ms crash m1; etcdctl put maybe 1
Error: rpc error: code = Unavailable desc = error reading from server: EOF
[1]
$ sim heal; sim crash m2 m3 m4 m5; sim start m1 m2 m3 m4 m5; sleep 12
$ etcdctl get a --print-value-only
3
$ etcdctl endpoint hashkv --cluster | cut -d, -f2- | sort -u | wc -l
1
$ sim check
ok
