# Every release reports the term of its last applied entry. Only 3.4 lists the members without a quorum.
$ sim cluster etcd --version 3.5 --pre-vote=false; term=$(etcdctl endpoint status | cut -d, -f11); sim crash m2 m3; sleep 10
$ [ $(etcdctl endpoint status | cut -d, -f11) = $term ] && etcdctl get a --consistency=s -w fields | grep -c "RaftTerm\" :$term$"
1
$ etcdctl member list
Error: context deadline exceeded
[1]
$ etcdctl get a --stream
Error: rpc error: code = Unimplemented desc = unknown method RangeStream for service etcdserverpb.KV
[1]
# On 3.7, a streamed read takes no other order and no revision filter.
$ sim cluster etcd new --members n1; export ETCDCTL_ENDPOINTS=n1; etcdctl put a 1
OK
$ etcdctl get a --stream --sort-by=KEY --order=ASCEND
a
1
$ etcdctl get a --stream --order=DESCEND; etcdctl get a --stream --sort-by=VALUE --order=ASCEND
Error: rpc error: code = Unimplemented desc = RangeStream does not support custom sort orders
Error: rpc error: code = Unimplemented desc = RangeStream does not support custom sort orders
[1]
$ etcdctl get a --stream --min-mod-rev=1; etcdctl get a --stream --max-create-rev=5
Error: rpc error: code = Unimplemented desc = RangeStream does not support revision filters
Error: rpc error: code = Unimplemented desc = RangeStream does not support revision filters
[1]
$ printf '\nget a --stream --order=DESCEND\n\n\n' | etcdctl txn
SUCCESS

a
1
# A follower that is ahead raises the alarm. 3.6 names it, and the later releases of 3.4 and 3.5 name nobody.
$ unset ETCDCTL_ENDPOINTS; for v in 5 6; do
>   sim cluster etcd --version 3.$v --members x$v,y$v,z$v --corrupt-check-time 3s; sim elect x$v; e="etcdctl --endpoints=x$v"
>   { $e put a 1; $e put a 2; $e compact 3; printf '\nput b 1\nget a --rev=2\n\n\n' | $e txn; } >/dev/null 2>&1; sleep 8; $e alarm list
> done
alarm:CORRUPT
memberID:11134319759930134980  alarm:CORRUPT
