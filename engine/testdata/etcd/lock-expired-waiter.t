# A waiter's lease ends while it is stopped. These outcomes were seen on real etcd 3.4.23 and 3.7.4,
# each with its own etcdctl.
$ sim cluster etcd old --version 3.4.23; sim cluster etcd new --members n1,n2,n3
$ for m in m1 n1; do for command in 'echo granted' ''; do
>   etcdctl --endpoints=$m lock l sleep 9 & sleep 1
>   etcdctl --endpoints=$m lock --ttl 2 l $command & sleep 1.5
>   kill -STOP $!; sleep 5; kill -CONT $!; wait $!; echo $m: $?
> done; done
granted
m1: 0
Error: lock lost on init
m1: 1
Error: mutex: session is expired
n1: 1
Error: mutex: session is expired
n1: 1
