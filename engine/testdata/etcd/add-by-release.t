# Before 3.5.30 and 3.6.11, `member add` needs every voter connected, even for a learner. Later it needs a quorum.
$ n=0; for version in 3.4.45 3.5.29 3.5.30 3.6.10 3.6.11 3.7.4; do
>   n=$((n + 1)); sim cluster etcd --version $version --members a$n,b$n,c$n,d$n,e$n; sim elect a$n; sleep 8; sim crash e$n; sleep 1
>   echo $version $(etcdctl --endpoints=a$n member add f$n --learner --peer-urls=http://10.0.0.$n:2380 2>&1 | grep -o 'unhealthy cluster\|added')
> done
3.4.45 unhealthy cluster
3.5.29 unhealthy cluster
3.5.30 added
3.6.10 unhealthy cluster
3.6.11 added
3.7.4 added
