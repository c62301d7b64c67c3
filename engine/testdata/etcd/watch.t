# A watch whose member dies goes on at another, with nothing missed or repeated.
$ sim elect m1; etcdctl --endpoints=m2,m3 watch k --prefix > seen &
$ sleep 1; etcdctl put k1 a; sleep 1; sim pause m2; etcdctl put k2 b; sim crash m2; etcdctl del k1
OK
OK
1
$ sleep 3; kill $!; grep . seen
PUT
k1
a
PUT
k2
b
DELETE
k1
# It cannot go on if the history that it missed has been compacted.
$ sim start m2; sleep 3; etcdctl --endpoints=m3 watch k --prefix > seen 2>&1 &
$ sleep 1; sim crash m3; for v in c d e; do etcdctl put k2 $v; done | grep -c OK; etcdctl compact 7
3
compacted revision 7
$ sim start m3; sleep 10; cat seen
watch was canceled (etcdserver: mvcc: required revision has been compacted)
Error: watch is canceled by the server
# A member with no leader ends its watches.
$ sim at +1s isolate m3; etcdctl --endpoints=m3 watch k2
watch was canceled (etcdserver: no leader)
Error: watch is canceled by the server
[5]
# Given three arguments, etcdctl watches the first and ignores the rest.
$ etcdctl --endpoints=m2 put x1 v; etcdctl --endpoints=m2 put x2 v; timeout 1 etcdctl --endpoints=m2 watch x1 x9 extra --rev=$(etcdctl --endpoints=m2 get x1 -w fields | awk '/ModRevision/ {print $3}')
OK
OK
PUT
x1
v
[124]
# Real etcd 3.7.4 refuses these watches in the same words.
$ etcdctl --endpoints=m2 watch b a -w json
watch was canceled (mvcc: watcher range is empty)
{"Header":{},"Events":null,"CompactRevision":0,"Canceled":true,"Created":false,"CancelReason":""}
Error: watch is canceled by the server
[5]
$ etcdctl --endpoints=m2 watch a --rev=-1
watch was canceled (etcdserver: mvcc: required revision has been compacted)
Error: watch is canceled by the server
[5]
# An idle watch that asks for progress notices gets one every ten to eleven minutes.
$ timeout 700 etcdctl --endpoints=m2 watch a --progress-notify
progress notify: 9
[124]
