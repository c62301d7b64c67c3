# Figure 8 of the Raft paper: an entry of an old term is on a majority, and is still overwritten.
$ sim cluster etcd --members 5 --max-entries-per-append 1 --pre-vote=false --check-quorum=false --election-timeout 40000
$ sim elect m1
# (a) m1 gets an entry as far as m2.
$ sim drop m1 m3,m4,m5 --type MsgApp
$ etcdctl put x old --command-timeout=1s
Error: context deadline exceeded
[1]
# (b) m5 wins with m3 and m4. Its no-op takes the same index, and goes nowhere.
$ sim crash m1; sim drop m5 etcd --type MsgApp; sim elect m5
# (c) m1 returns. m3 refuses its no-op, takes the old entry, and never gets the no-op again.
$ sim crash m5; sim heal; sim start m1
$ sim drop m1 m2,m4 --type MsgApp; sim hold m1 m3 --type append --after 2
$ sim elect m1; sleep 1
# (d) So m5 can still win, and overwrites the entry.
$ sim crash m1; sim drop m1 m3; sim heal; sim start m5; sim elect m5; sim start m1; sleep 1
$ for m in m1 m2 m3 m4; do echo $m; sim logs $m | grep -o 'found conflict.*'; done
m1
found conflict at index 13 [existing term: 2, conflicting term: 3]
m2
found conflict at index 13 [existing term: 2, conflicting term: 3]
m3
found conflict at index 13 [existing term: 2, conflicting term: 3]
m4
[1]
$ etcdctl get x
$ sim check
ok
