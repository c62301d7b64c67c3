sim cluster etcd --version 3.6.17
etcdctl put 鍵 'two words'
etcdctl txn <<END
value("鍵") = "two words"

put b 1


END
for key in 鍵 b; do
  etcdctl get $key
done
etcdctl get b --rev=9 2>/dev/null
