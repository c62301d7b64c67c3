# From 3.6 the log is cut between snapshots too, so a follower can need a snapshot long before --snapshot-count.
$ for v in 5 6; do
>   sim cluster etcd --version 3.$v --members a$v,b$v,c$v --snapshot-catchup-entries 20; sim elect a$v; sim crash c$v
>   for i in {1..150}; do etcdctl --endpoints=a$v put n $i; done >/dev/null; sim start c$v; sleep 3
>   echo 3.$v $(sim logs c$v | grep -o 'restored snapshot' | sort -u) $(etcdctl --endpoints=c$v get n --print-value-only)
> done
3.5 150
3.6 restored snapshot 150
