# Killed servers keep their configuration, and come back by themselves.
$ sim cluster consul; consul kv put a 1; sim crash s1 s2 s3
Success! Data written to: a
$ sim start s1; sleep 30; consul kv get a
Error querying Consul agent: Unexpected response code: 500
[1]
$ sim start s2; until sim leader >/dev/null 2>&1; do sleep 0.1; done; sleep 1; consul kv get a
1
$ consul operator raft list-peers | awk 'NR>1 {print $1, $6}'; sim start s3; sleep 30
s1 3
s2 3
(unknown) unknown
# A 1.7.3 server leaves on neither signal, unless it is told to.
$ sim elect s3; sim signal INT s1; sim start s1; sim stop s1; sim start s1 --skip-leave-on-interrupt=false; sleep 5; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}'
s1 true
s2 true
s3 true
$ sim logs s1 | grep -c 'Graceful shutdown disabled'
2
$ sim signal INT s1; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}'
s2 true
s3 true
# Before 0.7, SIGINT leaves and SIGTERM does not.
$ sim cluster consul old --members a,b,c --version 0.6.4; sim elect c; sim stop a; sim start a; sim signal INT b
$ consul operator raft list-peers -http-addr c | awk 'NR>1 {print $1}'; sim check
a
c
ok
