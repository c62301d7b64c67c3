# A follower forwards a write to the leader. The request and its answer can each be held.
$ sim cluster consul; sim elect s1
$ sim hold s2 s1 --type forward; sim hold s1 s2 --type forward-answer
$ consul kv put -http-addr s2 k v &
$ sleep 1; consul kv get k
Error! No key exists at: k
[1]
$ sim release s2 s1; sleep 1; consul kv get k
v
$ sim release s1 s2; wait
Success! Data written to: k
$ sim check
ok
