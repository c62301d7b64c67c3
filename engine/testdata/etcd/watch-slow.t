# A slowed stream sends one response for each delay, and mending it sends the rest at once.
$ sim cluster etcd; sim elect m1; sim cache --endpoints=m1; sleep 1; sim watches m1 --delay 1s
$ for k in a b c d; do etcdctl put $k 1; done >/dev/null; sim clients
cache (cache, running): 0 keys at revision 1, after 1 listing
$ sleep 2; sim clients
cache (cache, running): 2 keys at revision 3, after 1 listing
$ sim watches m1 --restore; sleep 0.01; sim clients
cache (cache, running): 4 keys at revision 5, after 1 listing
# The fault outlasts a restart, and `sim heal` mends it.
$ sim watches m1 --delay 60; sim stop m1; sim start m1; sleep 3; etcdctl put e 1; sleep 5; sim clients
OK
cache (cache, running): 4 keys at revision 5, after 1 listing
$ sim heal; sleep 0.01; sim clients
cache (cache, running): 5 keys at revision 6, after 1 listing
# A watcher that a compaction overtakes is told so once there is room, and the cache lists again.
$ sim watches m1 --delay 5s; for i in {1..140}; do etcdctl put k $i; done >/dev/null; etcdctl compact 146
compacted revision 146
$ sleep 10; sim heal; sleep 1; sim clients; sim cached --diff
cache (cache, running): 6 keys at revision 146, after 2 listings
# A cache can start from a revision. Progress notices move it past the keys that it does not watch.
$ sim stop cache; etcdctl put web/a 1; etcdctl put other 1
OK
OK
$ sim cache past --prefix web/ --rev 147 --progress 1s; sim cache future --rev 150 --progress 1s; sleep 2
$ sim clients past future
past (cache, running): 1 key at revision 148, after 0 listings
future (cache, running): 0 keys at revision 0, after 0 listings
$ etcdctl put x 1; etcdctl put y 1; sleep 1; sim cached future
OK
OK
y = 1
$ sim cache compacted --rev 2; sleep 1; sim clients compacted
compacted (cache, running): 10 keys at revision 150, after 1 listing
$ sim check
ok
$ sim watches m1
sim watches: wrong arguments
usage: sim watches MEMBER...
      --delay string   time that each stream sleeps before it sends a response, such as 1s
      --restore        send at full speed again
[2]
$ sim watches m1 --delay 1s --restore 2>&1 | head -1
sim watches: wrong arguments
$ sim watches m1 --delay 0
sim watches: --delay must be more than 0
[1]
$ sim watches m1 --delay 100
sim watches: a delay of 1m40s is over the limit of 1m0s; a bare number is seconds
[1]
$ sim watches m9 --delay 1
sim watches: no member is named "m9"; there are m1, m2, m3
[1]
$ sim cache --rev 0
sim cache: --rev must be 1 or more
[1]
$ sim cache --progress 1ms
sim cache: --progress must be 10ms or more
[1]
$ sim cluster consul; sim watches s1 --delay 1
sim watches: s1 runs consul, which has no watch streams
[1]
