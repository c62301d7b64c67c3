# A verb that cannot act says why, and changes nothing.
$ sim cluster etcd --version 2.3
sim cluster: etcd "2.3" is not modelled; use a version from 3.4 to 3.7, such as 3.6.17
[1]
$ sim cluster etcd --members 28
sim cluster: a cluster has 1 to 27 members, not 28
[1]
$ sim cluster etcd --members a,a
sim cluster: there is already a member named a
[1]
$ sim cluster etcd --members 'a,<b>'
sim cluster: "<b>" cannot be a name: start with a letter, and use up to 32 letters, digits, dots, dashes and underscores
[1]
$ sim cluster etcd --election-timeout 200
sim cluster: --election-timeout[200ms] should be at least as 5 times as --heartbeat-interval[100ms]
[1]
$ sim cluster zookeeper
sim cluster: "zookeeper" is not a kind of cluster that Raftarium has; use etcd or consul
[1]
$ sim cluster etcd
$ sim cluster etcd etcd
sim cluster: there is already a cluster named etcd
[1]
$ sim elect m1
$ sim crahs m1
sim: no verb is named "crahs"; did you mean crash or chaos?
[2]
$ sim crash
sim crash: wrong arguments
usage: sim crash MEMBER...
[2]
$ sim crash m1 m9
sim crash: no member is named "m9"; there are m1, m2, m3
[1]
$ sim leader
m1
$ sim partition m1,m2 m2
sim partition: m2 is on both sides
[1]
$ sim link m1 m2 --loss 30
sim link: a loss of "30" is not between 0 and 1, or 0% and 100%
[1]
$ sim link m1 m2 --latency 200
sim link: a latency of 200 is over the limit of 1m0s; a bare number is seconds
[1]
$ sim link m1 m2 --jitter 1 2>&1 | head -1
sim link: unknown flag: --jitter
$ sim timeout m1
sim timeout: m1 is the leader, and a leader has no election timer
[1]
$ sim elect m1 m2
sim elect: m1 and m2 cannot both lead cluster etcd
[1]
$ sim start m1 --version 3.6
sim start: m1 is running, so its settings cannot change; `sim stop m1` first
[1]
$ sim bug on etcd-1
sim bug: no switch is named "etcd-1"; `sim bug list` shows them
[1]
$ sim seed x
sim seed: a seed is one whole number from 0 up, not "x"
[1]
$ sim at 0.001 crash m1 2>&1 | cut -d: -f1,2
sim at: 0.001 has passed
$ sim at +1 'echo "'
sim at: echo ": syntax error: reached EOF without closing quote `"`
[1]
$ sim isolate m3; sim elect m3
sim elect: m3 reaches 1 of 3 members, counting itself, and needs 2
[1]
$ sim crash m3; sim pause m3
sim pause: m3 is crashed; `sim start m3` brings it back
[1]
$ etcdctl put still works
OK
$ sim check
ok
$ sim start m4; sim start m4 --cluster etcd; sim start m3 --bootstrap; sim signal HUP m1; sim bug on consul-750 m1
sim start: no member is named "m4"; there are m1, m2, m3. A newcomer needs --cluster or --join
sim start: m4 cannot join etcd until `etcdctl member add m4 --peer-urls=URL` has announced it
sim start: --bootstrap is a setting of Consul, not of etcd
sim signal: signal HUP is not modelled; use INT, TERM, KILL, STOP or CONT
sim bug: m1 runs etcd, which does not have consul-750
[1]
$ sim cluster etcd more --members ''; sim leader more | wc -l
1
