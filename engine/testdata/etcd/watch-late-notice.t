# As on a real etcd 3.7.4, a notice for the whole stream also reaches a watcher that was created while it waited.
$ sim cluster etcd; etcdctl put quiet 1; sim watches m1 --delay 1s
OK
$ { echo watch busy; sleep 0.1; etcdctl put busy 1 >/dev/null; echo progress; sleep 0.1; etcdctl put busy 2 >/dev/null
>   echo progress; echo watch quiet --rev=2; sleep 10; } | etcdctl watch -i 2>/dev/null | tail -5
progress notify: 4
progress notify: 4
PUT
quiet
1
$ sim check
broken: watch: etcdctl's watch of quiet on m1 was given a progress notice for revision 3 ahead of the put of quiet at revision 2, in cluster etcd, at * (glob)
[1]
