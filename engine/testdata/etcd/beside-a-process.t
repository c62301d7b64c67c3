# A cluster of sim's keeps off the machine and the ports of a member that was started by hand.
$ etcd 2>/dev/null & sleep 2; sim cluster etcd far --members x1 --endpoints 10.0.0.9; sim cluster etcd near --members y1
$ for at in 127.0.0.1:2379 x1 y1; do etcdctl --endpoints=$at member list | cut -d, -f3,5; done
 default, http://localhost:2379
 x1, http://10.0.0.9:2379
 y1, http://127.0.0.1:22379
# One that listens elsewhere and advertises the default peer URL is a cluster of its own.
$ etcd --name solo --listen-peer-urls http://localhost:3380 --listen-client-urls http://localhost:3379 \
>   --advertise-client-urls http://localhost:3379 2>/dev/null & sleep 2
$ etcdctl put a 1; etcdctl --endpoints=solo put a 2; sim leader etcd2; sim check
OK
OK
solo
ok
