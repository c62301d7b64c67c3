# Over two sites, only the site with the majority survives the loss of the other.
$ sim cluster etcd --members m1@east,m2@east,m3@west; sim elect m3; etcdctl put a 1
OK
$ sim partition east west; sleep 5; etcdctl put a 2
OK
$ etcdctl --endpoints=m3 get a; etcdctl --endpoints=m3 get a --consistency=s --print-value-only
Error: context deadline exceeded
1
$ sim heal; sleep 3; sim crash east; etcdctl --endpoints=m3 get a
Error: context deadline exceeded
[1]
# The survivor can be forced to go on alone, and the lost site joins as new members.
$ sim stop m3; sim start m3 --force-new-cluster; sleep 3; export ETCDCTL_ENDPOINTS=m3
$ etcdctl put a 3 --prev-kv
OK
a
2
$ etcdctl member add m1 --peer-urls=http://127.0.0.1:2380 | head -1
Member * added to cluster  66d3a070bf89b39 (glob)
$ sim wipe m1; sim start m1; sleep 8; etcdctl endpoint hashkv --cluster | cut -d, -f2- | sort -u
 *, 4 (glob)
$ sim check
ok
