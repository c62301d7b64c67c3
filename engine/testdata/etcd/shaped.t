# The first command shapes the default cluster: its endpoints give the addresses, and its files turn TLS on.
$ e() { etcdctl --cacert /etc/ssl/ca.pem --cert certs/me.pem --key certs/me-key.pem "$@"; }
$ e --endpoints=https://etcd-1.example.com:2379,https://etcd-2.example.com:2379 member list | cut -d, -f3-5 | sort
 m1, https://etcd-1.example.com:2380, https://etcd-1.example.com:2379
 m2, https://etcd-2.example.com:2380, https://etcd-2.example.com:2379
 m3, https://etcd-3.example.com:2380, https://etcd-3.example.com:2379
$ e --endpoints=https://etcd-3.example.com:2379 put k v; e get k --print-value-only
OK
v
$ ssh etcd-2.example.com 'sudo systemctl restart etcd && ls /var/lib/etcd'; e --endpoints=etcd-2.example.com:2379 get k --print-value-only
member
v
# Later commands change nothing.
$ etcdctl get k; e --endpoints=https://etcd-4.example.com:2379 get k
Error: context deadline exceeded
Error: context deadline exceeded
[1]
# A member that sim starts gets a machine and certificates for its URL.
$ e member add m4 --peer-urls=https://10.0.0.4:2380 >/dev/null; sim start m4; sleep 3; e --endpoints=10.0.0.4:2379 get k --print-value-only
v
$ sim check
ok
