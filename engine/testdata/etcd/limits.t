# The server refuses 1.5 MiB, and the client itself 2 MiB.
$ for size in 1572000 1572864 2200000; do head -c $size /dev/zero | etcdctl put big; done
OK
Error: etcdserver: request is too large
Error: rpc error: code = ResourceExhausted desc = trying to send message larger than max (2200010 vs. 2097152)
[1]
$ etcdctl endpoint status | cut -d, -f5-8
 1.6 MB, 1.6 MB, 1%, 2.1 GB
$ for ttl in -5 0 1 9000000000; do etcdctl lease grant -- $ttl | cut -d' ' -f5; done
TTL(2s)
TTL(2s)
TTL(2s)
TTL(9000000000s)
$ etcdctl lease grant 9000000001
Error: failed to grant lease (etcdserver: too large lease TTL)
[1]
