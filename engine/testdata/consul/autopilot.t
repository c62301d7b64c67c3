# A newcomer joins at once as a non-voter, and is promoted when it has been healthy for a while.
$ sim cluster consul; sim elect s3; consul kv put a 1; sim start s4 --join s1; sleep 2; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}'
Success! Data written to: a
s1 true
s2 true
s3 true
s4 false
$ sleep 9; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}' | grep s4; sleep 15; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}' | grep s4
s4 false
s4 true
# A killed server fails after 12 seconds, and is removed at autopilot's next turn.
$ sim crash s4; sleep 10; consul members | awk '/s4/ {print $3}'; sleep 15; consul members | awk '/s4/ {print $3}'; consul operator raft list-peers -http-addr s3 | awk 'NR>1 {print $1, $5}'
alive
left
s1 true
s2 true
s3 true
$ consul force-leave -prune s4; consul members | wc -l
4
# Without clean-up it stays, until it is forced out.
$ sim cluster consul dc2 --members t1,t2,t3 --cleanup-dead-servers=false; sim elect t1; export CONSUL_HTTP_ADDR=t1
$ sim crash t3; sleep 60; consul operator raft list-peers | wc -l; consul members | awk '/t3/ {print $3}'
4
failed
$ consul force-leave t3; sleep 2; consul operator raft list-peers | wc -l
3
$ consul operator raft remove-peer -address t2:8300; consul operator raft list-peers | wc -l
Removed peer with address "t2:8300"
2
# A server that is still alive is added again within a minute.
$ sleep 61; consul operator raft list-peers | wc -l
3
# With too few servers nothing happens, until one more arrives.
$ sim cluster consul dc3 --members u1,u2 --bootstrap-expect 3; sleep 30; consul kv put -http-addr u1 a 1
Error! Failed writing data: Unexpected response code: 500 (No cluster leader)
[1]
$ sim start u3 --cluster dc3; sleep 25; consul kv put -http-addr u1 a 1
Success! Data written to: a
$ sim cluster consul dc4 --members v1,v2 --bootstrap; sim leader dc4; sim check
v1
ok
