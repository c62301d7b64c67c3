# The release alone brings etcd-14571. A cache that a snapshot left stale also allows what was revoked meanwhile.
$ sim cluster etcd --version 3.5.5 --snapshot-count 10 --snapshot-catchup-entries 2; sim elect m1
$ { etcdctl user add root:pw; etcdctl user add dev:pw; etcdctl role add app; etcdctl user grant-role dev app
>   etcdctl role grant-permission app readwrite old; etcdctl auth enable; } | tail -1
Authentication Enabled
$ dev() { etcdctl --user dev:pw "$@"; }; root() { etcdctl --user root:pw "$@"; }
$ sleep 1; sim isolate m3; { root role revoke-permission app old; root role grant-permission app readwrite new; } | tail -1
Role app updated
$ for i in {1..10}; do root put k $i; done | grep -c OK; sim heal; sleep 3
10
$ may() { for k in old new; do dev --endpoints=$1 get $k 2>/dev/null && echo $1 allows $k; done; true; }; may m1; may m3
m1 allows new
m3 allows old
# The role root is read from the store, and a restart builds the cache again.
$ root --endpoints=m3 get k --print-value-only
10
$ sim stop m3; sim start m3; sleep 3; may m3
m3 allows new
$ sim check
ok
