# What goes on by itself, with authentication on. Each new token here lapses after two idle seconds.
$ etcd --auth-token-ttl 2 --auto-compaction-mode revision --auto-compaction-retention 1 --quota-backend-bytes 200000 2>log & sleep 3
$ etcdctl user add root:toor; etcdctl auth enable; export ETCDCTL_USER=root:toor
User root created
Authentication Enabled
# A lease runs out, though nobody asks for that.
$ etcdctl put gone 1 --lease $(etcdctl lease grant 3 | cut -d' ' -f2); sleep 5; etcdctl get gone
OK
# A lock's token lapses between two renewals, and its client gets another.
$ etcdctl lock --ttl 15 turn sleep 40 & HOLDER=$!; sleep 35; etcdctl get turn --prefix --keys-only | grep -c turn; wait $HOLDER; etcdctl get turn --prefix
1
# So does a mirror's, at either end.
$ X=http://localhost:4379; etcd --name x --auth-token-ttl 2 --listen-client-urls $X --advertise-client-urls $X --listen-peer-urls http://localhost:4380 \
>   --initial-advertise-peer-urls http://localhost:4380 --initial-cluster x=http://localhost:4380 2>/dev/null & sleep 3
$ ETCDCTL_USER= etcdctl --endpoints=$X user add root:other; ETCDCTL_USER= etcdctl --endpoints=$X auth enable
User root created
Authentication Enabled
$ etcdctl put m/1 a; etcdctl make-mirror --prefix m/ $X
OK
Error: etcdserver: user name is empty
[1]
$ etcdctl make-mirror --prefix m/ --dest-user root --dest-password other $X >/dev/null & MIRROR=$!
$ sleep 5; etcdctl put m/2 b; sleep 1; kill $MIRROR; ETCDCTL_USER=root:other etcdctl --endpoints=$X get m/ --prefix --print-value-only
OK
a
b
# The history is still compacted, and an alarm is still raised.
$ sleep 300; etcdctl get gone --rev 2
Error: etcdserver: mvcc: required revision has been compacted
[1]
$ head -c 300000 /dev/zero | etcdctl put big; etcdctl alarm list | grep -o NOSPACE
Error: etcdserver: mvcc: database space exceeded
NOSPACE
$ sim check
ok
