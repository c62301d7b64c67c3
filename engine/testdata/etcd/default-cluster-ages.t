# The default cluster is as old as the run, so its members have been connected for long enough.
$ sleep 10; etcdctl member add m4 --peer-urls=http://127.0.0.1:42380 | grep -o added
added
# A cluster that `sim cluster` makes is new.
$ sim cluster etcd young --members a,b,c; etcdctl --endpoints=a member add d --peer-urls=http://10.0.0.1:2380
Error: etcdserver: unhealthy cluster
[1]
