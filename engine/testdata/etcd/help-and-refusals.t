# Every command has help.
$ for c in get put del txn compaction alarm 'alarm list' 'alarm disarm' defrag endpoint 'endpoint health' \
>   'endpoint status' 'endpoint hashkv' move-leader watch version lease 'lease grant' 'lease revoke' 'lease list' \
>   'lease timetolive' 'lease keep-alive' member 'member add' 'member remove' 'member update' 'member list' \
>   'member promote' snapshot 'snapshot save' 'snapshot status' 'snapshot restore' make-mirror lock elect options \
>   auth 'auth enable' user 'user add' 'user passwd' role 'role grant-permission'
> do etcdctl $c --help | grep -q "^  etcdctl $c " || echo $c; done
# What is not modelled is refused by name.
$ etcdctl check perf; etcdctl downgrade enable --help
Error: `etcdctl check` is not supported: Raftarium does not model performance
Error: `etcdctl downgrade` is not supported: Raftarium does not model downgrades
[4]
$ etcdctl member add m4 --peer-urls=unix://m4:42380
Error: unix://m4:42380 is a Unix socket, which Raftarium does not model; use http://
[1]
$ ETCDCTL_API=2 etcdctl ls
Error: ETCDCTL_API=2 is not supported: Raftarium has only the v3 API
[4]
