# The operator's machine has the first of Consul's servers, and still takes the first member of etcd.
$ sim cluster consul; hostname; sim cluster etcd --endpoints 10.0.0.1,10.0.0.2; hostname
s1
m1
$ systemctl is-active consul etcd; etcdctl put a 1; ssh s1 consul kv put a 1
active
active
OK
Success! Data written to: a
