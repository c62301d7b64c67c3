# Two founders that lose their disks and start as new, while the third is down, found the cluster again with no data.
$ sim cluster etcd; etcdctl put a 1; sim crash m3; sim wipe m1 m2
OK
$ sim start m1 m2 --initial-cluster-state new; sleep 8; etcdctl get a; etcdctl put b 2
OK
