# Holders take turns in the order in which they asked.
$ sim cluster etcd
$ etcdctl lock job sleep 3 &
$ sleep 0.5; etcdctl lock job echo second &
$ sleep 0.5; etcdctl lock job echo third &
$ sleep 1; echo first; wait; etcdctl get job --prefix
first
second
third
$ etcdctl lock job printenv ETCD_LOCK_KEY
job/* (glob)
# SIGTERM gives the lock up at once. SIGKILL leaves it until its lease ends.
$ etcdctl lock job > /dev/null &
$ sleep 1; kill $!; timeout 1 etcdctl lock job echo mine
mine
$ etcdctl lock --ttl 6 job > /dev/null &
$ sleep 1; kill -9 $!; timeout 3 etcdctl lock job echo early
[124]
$ timeout 4 etcdctl lock job echo late
late
# A holder cut off from the quorum loses the lock to another.
$ sim elect m1; etcdctl --endpoints=m3 lock job > holder 2>&1 &
$ sleep 1; sim isolate m3; timeout 15 etcdctl lock job echo taken; sleep 5; cat holder
taken
job/* (glob)

Error: session expired
$ sim heal; sleep 3
# An observer sees each leader of an election in turn.
$ etcdctl elect -l boss > seen &
$ etcdctl elect boss ann > /dev/null & ann=$!
$ sleep 1; etcdctl elect boss bob > bob &
$ sleep 1; cat bob; kill $ann; sleep 1; grep -v boss/ seen; cat bob
ann
bob
boss/* (glob)
bob
$ sim check
ok
