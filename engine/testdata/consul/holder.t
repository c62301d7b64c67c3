# A holder that stalls past its session loses an update, unless the counter fences by LockIndex.
$ sim cluster consul dc1 --members s1,s2,s3
$ sim holder slow --work 2s; sleep 1; sim pause slow; T=$SECONDS; sim holder quick --endpoints s2 --wait; echo $((SECONDS - T >= 34))
slow: holds the lock, and reads 0
quick: holds the lock, and reads 0
quick: writes 1, and unlocks
1
$ sim resume slow; sleep 1; sim counter
slow: writes 1, and unlocks
1, after 2 increments
$ sim holder slow --lock fenced --fence --work 2s --lock-delay 0; sleep 1; sim pause slow; sim holder quick --lock fenced --fence --wait
slow: holds the lock with token 1, and reads 0
quick: holds the lock with token 2, and reads 0
quick: writes 1, and unlocks
$ sim resume slow; sleep 1; sim counter fenced
slow: the counter refuses token 1, having seen 2
1, after 1 increment
# A holder that is stopped gives the lock up at once.
$ sim holder long --lock third --work 1h; sleep 1; sim stop long; T=$SECONDS; sim holder next --lock third --wait; echo $((SECONDS - T < 3))
long: holds the lock, and reads 0
next: holds the lock, and reads 0
next: writes 1, and unlocks
1
# A holder's session ends with the client agent that it goes through.
$ sim start app --client --cluster dc1; sleep 3; sim holder far --lock fourth --endpoints app --ttl 3600 --work 2h; sleep 1
far: holds the lock, and reads 0
$ sim crash app; T=$SECONDS; sim holder near --lock fourth --wait; echo $((SECONDS - T < 40))
near: holds the lock, and reads 0
near: writes 1, and unlocks
1
$ sim holder --ttl 5
sim holder: --ttl must be from 10 to 86400 on Consul, not 5
[1]
$ sim check
ok
