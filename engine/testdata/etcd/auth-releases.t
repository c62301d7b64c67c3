# What older releases let anybody do, as their sources have it.
$ n=0; for v in 3.4.23 3.5.21 3.6.5 3.6.9 3.6.17 3.7.4; do n=$((n + 1)); sim cluster etcd c$n --members x$n --version $v
>   export ETCDCTL_ENDPOINTS=x$n; { etcdctl user add root:toor; etcdctl user add dev:pw; etcdctl put k v; etcdctl auth enable; } >/dev/null
>   may=""; for c in 'lease grant 60' 'member list' 'endpoint status' 'compact 2' 'auth status' defrag; do
>     if etcdctl $c; then may="$may anybody"; elif etcdctl --user dev:pw $c; then may="$may user"
>     elif etcdctl --user root:toor $c; then may="$may root"; else may="$may nobody"; fi >/dev/null 2>&1
>   done; echo $v$may
> done
3.4.23 anybody anybody anybody anybody nobody root
3.5.21 anybody anybody anybody anybody root root
3.6.5 anybody anybody root anybody root root
3.6.9 user root root root root root
3.6.17 user user user root root root
3.7.4 user user user root anybody root
# Before 3.6.11, a put in a transaction needs no right to read what it replaces.
$ for x in x4 x5; do export ETCDCTL_ENDPOINTS=$x; for c in 'role add r' 'user grant-role dev r' 'role grant-permission r write k'; do etcdctl --user root:toor $c >/dev/null; done
>   printf '\nput k w --prev-kv\n\n\n' | etcdctl --user dev:pw txn | tail -1
> done
v
Error: etcdserver: permission denied
