# A write that a backup holds survives the loss of every disk.
$ sim cluster etcd --version 3.6; etcdctl put a 1; etcdctl snapshot save backup.db >/dev/null; sim wipe m1 m2 m3
OK
$ etcdutl snapshot restore backup.db --name m1; sim start m1; sleep 3; etcdctl get a; sim check
a
1
ok
# Removing the odd member ends a split, and does not count as another.
$ sim cluster etcd other --members a,b,c --version 3.6; export ETCDCTL_ENDPOINTS=a
$ { etcdctl put k 1; etcdctl put k 2; etcdctl compact 3; printf '\nput k 3\nget k --rev=2\n\n\n' | etcdctl txn; } >/dev/null 2>&1
[1]
$ sleep 6; ETCDCTL_ENDPOINTS=b etcdctl member remove $(etcdctl member list | grep ', a,' | cut -d, -f1) >/dev/null; sleep 2; sim check
broken: agreement: after entry *, a holds k = 2 while b and c hold k = 3, in cluster other, at *; repaired at * (glob)
[1]
