# Raftarium scenario, format 1
$ sim cluster etcd --version 3.6.17
$ etcdctl put 鍵 'two words'
OK
$ etcdctl txn <<END
> value("鍵") = "two words"
> 
> put b 1
> 
> 
> END
SUCCESS

OK
$ for key in 鍵 b; do
>   etcdctl get $key
> done
鍵
two words
b
1
$ etcdctl get b --rev=9 2>/dev/null
[1]
