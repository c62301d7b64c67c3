# Logging in needs a quorum, and every member checks a write as it applies it.
$ sim elect m1; { etcdctl user add root:toor; etcdctl user add dev:pw; etcdctl role add app; etcdctl user grant-role dev app
>   etcdctl role grant-permission app readwrite app/ --prefix; etcdctl auth enable; } | tail -1
Authentication Enabled
$ dev() { etcdctl --user dev:pw "$@"; }; root() { etcdctl --user root:toor "$@"; }
$ index() { root endpoint status -w json | jq '.[0].Status.raftIndex'; }
# A login takes a place in the log, and so does a denied write. A denied read does not. Each count has one login more.
$ A=$(index); dev put other 1; B=$(index); dev get other; echo $((B - A)) $(($(index) - B))
Error: etcdserver: permission denied
Error: etcdserver: permission denied
3 2
# A member that is cut off lets nobody in, not even for a read that it could answer alone.
$ sim isolate m3; dev --endpoints=m3 get app/k --consistency=s
Error: context deadline exceeded
[2]
$ dev --endpoints=m3 endpoint health
127.0.0.1:32379 is unhealthy: failed to commit proposal: context deadline exceeded
Error: unhealthy cluster
[1]
$ sim heal; sleep 2
# A write that is overtaken by any change of users has an old auth revision. The client logs in and sends it again.
$ sim hold m2 m1 --type propose --after 1; dev --endpoints=m2 put app/k late & sleep 1
$ A=$(index); root user add eve:pw; sim release m2 m1; wait; echo $(($(index) - A))
User eve created
OK
6
# If the change took its permission, the second try is denied.
$ sim hold m2 m1 --type propose --after 1; dev --endpoints=m2 put app/k later & sleep 1
$ root user revoke-role dev app; sim release m2 m1; wait; root get app/k --print-value-only; root user grant-role dev app
Role app is revoked from user dev
Error: etcdserver: permission denied
late
Role app is granted to user dev
# A watch is checked only as it is created. It logs in again when it moves to a new stream, and is checked again.
$ dev --endpoints=m2 watch app/k >seen 2>&1 & sleep 1; sim crash m2; root put app/k 1; sim start m2; sleep 10
OK
$ root user revoke-role dev app; root put app/k 2; sleep 1; sim crash m2; sim start m2; wait; cat seen
Role app is revoked from user dev
OK
PUT
app/k
1
PUT
app/k
2
watch was canceled (rpc error: code = PermissionDenied desc = etcdserver: permission denied)
Error: watch is canceled by the server
$ sim check
ok
# A token lapses on each member by itself, and one that is cut off goes by the permissions that it last heard of.
$ T=$(curl -s localhost:2379/v3/auth/authenticate -d '{"name":"dev","password":"pw"}' | jq -r .token); root user grant-role dev app; sleep 200
Role app is granted to user dev
$ read_at() { etcdctl --auth-jwt-token $T --endpoints=$1 get app/k --consistency=s --print-value-only; }
$ read_at m1; read_at m3; sleep 200; read_at m2
2
2
Error: etcdserver: invalid auth token
[1]
$ sim elect m1; sim isolate m3; root user revoke-role dev app; read_at m1; read_at m3
Role app is revoked from user dev
Error: etcdserver: permission denied
2
