# The peers go 3, 2, 1, and writes succeed at each step. A leave takes 11 to 17 seconds.
$ sim cluster consul; sim elect s2; consul kv put a 1
Success! Data written to: a
$ time consul leave -http-addr s1
Graceful leave complete

real	0m11.*s (glob)
$ consul kv put -http-addr s3 b 2; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}'; consul members -http-addr s3 | awk 'NR>1 {print $1, $3}'
Success! Data written to: b
s2 true
s3 true
s1 left
s2 alive
s3 alive
$ time consul leave -http-addr s2
Graceful leave complete

real	0m11.*s (glob)
$ consul kv put -http-addr s3 c 3; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}'
Success! Data written to: c
s3 true
$ consul leave -http-addr s3; consul kv get a
Graceful leave complete
Error querying Consul agent: Get http://127.0.0.1:8500/v1/kv/a: dial tcp 127.0.0.1:8500: connect: connection refused
[1]
# The last leaver alone leads, with its data.
$ sim start s3; sleep 11; consul kv get -http-addr s3 -recurse; sim logs s3 | grep -c 'Raft data found'
a:1
b:2
c:3
1
# A server that left, and has no join address, sees only itself.
$ sim start s1 --join none; sim stop s3; sim start s3 --join none; sleep 30; consul members | awk 'NR>1 {print $1, $3}'
s1 alive
$ consul join s3; sleep 30; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}'
Successfully joined cluster by contacting 1 nodes.
s1 true
s3 true
