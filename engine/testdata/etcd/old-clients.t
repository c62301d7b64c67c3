# What the comparison with the real clients leaves out: the widths of columns, alarms, a lost quorum and TLS.
$ sim cluster etcd --quota-backend-bytes 100000; sim use etcdctl 3.5.21; etcdctl version; etcdctl member list -w table
etcdctl version: 3.5.21
API version: 3.5
+------------------+---------+------+------------------------+------------------------+------------+
|        ID        | STATUS  | NAME |       PEER ADDRS       |      CLIENT ADDRS      | IS LEARNER |
+------------------+---------+------+------------------------+------------------------+------------+
|  628170c800dbcee | started |   m3 | http://127.0.0.1:32380 | http://127.0.0.1:32379 |      false |
| 9e737febb6b99eee | started |   m2 | http://127.0.0.1:22380 | http://127.0.0.1:22379 |      false |
| b71f75320dc06a6c | started |   m1 |  http://127.0.0.1:2380 |  http://127.0.0.1:2379 |      false |
+------------------+---------+------+------------------------+------------------------+------------+
$ head -c 200000 /dev/zero | etcdctl put a; etcdctl alarm list | sed 's/$/|/'; etcdctl endpoint health
Error: etcdserver: mvcc: database space exceeded
memberID:13195394291058371180 alarm:NOSPACE |
127.0.0.1:2379 is unhealthy: failed to commit proposal: Active Alarm(s): NOSPACE 
Error: unhealthy cluster
[1]
$ etcdctl endpoint status -w table | cut -d'|' -f11 -s
             ERRORS             
 memberID:13195394291058371180  
                  alarm:NOSPACE 
# The health check of 3.4 heeds no alarm, and its list of members needs no quorum.
$ sim use etcdctl 3.4; etcdctl endpoint health 2>&1 >/dev/null | cut -d: -f2
2379 is healthy
$ etcdutl version
sh: etcdutl: command not found
[127]
$ sim crash m2; sim crash m3; etcdctl member list | grep -c m2; sim use etcdctl 3.5; etcdctl member list
1
Error: context deadline exceeded
[1]
$ sim start m2; sim start m3; sleep 10; etcdctl member add m4 --learner --peer-urls http://127.0.0.1:42380 | head -1
Member * added to cluster * (glob)
$ sim use etcdctl 3.3
sim use: etcdctl "3.3" is not modelled; use a version from 3.4 to 3.7, such as 3.5 or 3.6.17
[1]
# Before 3.6, --insecure-skip-tls-verify by itself does nothing.
$ etcd --auto-tls --listen-peer-urls http://127.0.0.1:7380 --listen-client-urls https://127.0.0.1:7379 --advertise-client-urls https://127.0.0.1:7379 2>/dev/null &
$ sleep 3; export ETCDCTL_ENDPOINTS=https://127.0.0.1:7379 ETCDCTL_INSECURE_SKIP_TLS_VERIFY=true
$ etcdctl put a 1; etcdctl put a 1 --insecure-transport=false; sim use etcdctl 3.6; etcdctl put a 1
Error: context deadline exceeded
OK
OK
