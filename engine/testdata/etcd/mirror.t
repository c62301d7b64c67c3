# make-mirror copies values, not leases or versions, and keeps no position.
$ sim cluster etcd main --members src; sim cluster etcd copy --members dst
$ id=$(etcdctl lease grant 600 | cut -d' ' -f2)
$ (etcdctl put p 1; etcdctl put p 2; etcdctl put q 1 --lease=$id; etcdctl --endpoints=dst put own 1) | grep -c OK
4
$ etcdctl make-mirror dst &
$ sleep 1; etcdctl --endpoints=dst get p r -w fields | grep -E 'Key|Version|Lease'
"Key" : "p"
"Version" : 1
"Lease" : 0
"Key" : "q"
"Version" : 1
"Lease" : 0
$ etcdctl lease revoke $id; printf '\nput r 1\nput s 1\n\n\n' | etcdctl txn | head -1
lease * revoked (glob)
SUCCESS
$ sleep 1; etcdctl --endpoints=dst get '' --prefix -w fields | grep -E 'Key|ModRevision'
"Key" : "own"
"ModRevision" : 2
"Key" : "p"
"ModRevision" : 3
"Key" : "r"
"ModRevision" : 6
"Key" : "s"
"ModRevision" : 6
# A delete made while it is down is never copied, and every live key is written again.
$ kill $!; etcdctl del r
1
$ timeout 1 etcdctl make-mirror dst; etcdctl --endpoints=dst get p t -w fields | grep -E 'Key|Version'
"Key" : "p"
"Version" : 2
"Key" : "r"
"Version" : 1
"Key" : "s"
"Version" : 2
$ etcdctl compact 7; etcdctl make-mirror --rev=3 dst
compacted revision 7
Error: etcdserver: mvcc: required revision has been compacted
[1]
$ timeout 31 etcdctl make-mirror --prefix p --dest-prefix backup/p dst; etcdctl --endpoints=dst get backup/ --prefix
1
backup/p
2
$ sim check
broken: replica: copy differs from main in 1 key that no later pass will mend, first r, * (glob)
[1]
