# Users, roles and the switch are replicated, so they outlast whatever the keys outlast.
$ sim cluster etcd --snapshot-count 10 --snapshot-catchup-entries 2; sim elect m1; sim crash m3
$ { etcdctl user add root:toor; etcdctl user add dev:pw; etcdctl role add app; etcdctl user grant-role dev app
>   etcdctl role grant-permission app readwrite app/ --prefix; etcdctl auth enable; } | tail -1
Authentication Enabled
$ export ETCDCTL_USER=dev:pw; for i in $(seq 20); do etcdctl put app/k $i; done | uniq
OK
# A member that was away gets them in a snapshot.
$ sim start m3; sleep 3; sim logs m3 | grep -q -i snapshot; etcdctl --endpoints=m3 get app/k --print-value-only; etcdctl --endpoints=m3 get other
20
Error: etcdserver: permission denied
[1]
# They are on every disk.
$ sim crash m1 m2 m3; sim start m1 m2 m3; sleep 5; etcdctl put app/k restarted; etcdctl put other 1; ETCDCTL_USER= etcdctl get app/k
OK
Error: etcdserver: permission denied
Error: etcdserver: user name is empty
[1]
$ sim check
ok
# They are in a backup, so a restore is no way past a lost password.
$ ETCDCTL_USER=root:toor etcdctl snapshot save b.db | head -1
Snapshot saved at b.db
$ L="--listen-client-urls http://localhost:4379 --advertise-client-urls http://localhost:4379 --listen-peer-urls http://localhost:4380"
$ P="--initial-cluster default=http://localhost:4380 --initial-advertise-peer-urls http://localhost:4380"
$ etcdutl snapshot restore b.db --data-dir copy $P; etcd --data-dir copy $L 2>/dev/null & sleep 3
$ etcdctl --endpoints=localhost:4379 get app/k --print-value-only; etcdctl --endpoints=localhost:4379 auth status; ETCDCTL_USER= etcdctl --endpoints=localhost:4379 auth disable
restarted
Authentication Status: true
AuthRevision: 8
Error: etcdserver: user name is empty
[1]
# Nor is --force-new-cluster.
$ sim crash m1 m2 m3; sim start m1 --force-new-cluster; sleep 3; etcdctl get app/k --print-value-only; ETCDCTL_USER= etcdctl auth disable
restarted
Error: etcdserver: user name is empty
[1]
