# A leader that is deposed while its disk is stalled ends no session, though its timers go on running.
$ sim cluster consul dc1 --members s1,s2,s3
$ sim elect s2; sleep 1; sim holder ann --endpoints s1 --work 1h; sleep 1
ann: holds the lock, and reads 0
$ sim disk s2 --stall=60s; timeout 1 consul kv put k v; sleep 45; sim disk s2 --restore; sleep 2
$ consul kv get -detailed lock | grep -c 'Session  *[0-9a-f]'
1
$ sim check
ok
