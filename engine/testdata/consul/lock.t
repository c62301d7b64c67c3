# consul lock: its steps, its child, and the signals that it takes.
$ sim cluster consul dc1 --members s1,s2,s3
$ held() { until consul kv get -detailed $1/.lock 2>/dev/null | grep -q 'Session  *[0-9a-f]'; do sleep 0.1; done; }
$ consul lock -verbose job 'echo "held: $CONSUL_LOCK_HELD"; consul kv get -detailed job/.lock | grep -e Flags -e LockIndex'
Setting up lock at path: job/.lock
Attempting lock acquisition
Starting handler
held: true
Flags            3304740253564472344
LockIndex        1
Child terminated, releasing lock
Cleanup succeeded
$ consul kv get -keys job/
$ consul lock job 'exit 5'; consul lock -child-exit-code job 'exit 5'
Error running handler: exit status 5
Error running handler: exit status 5
[2]
$ consul lock -shell=false job echo '$HOME;'; consul lock -shell=false -child-exit-code job ./absent
$HOME;
Error starting handler: fork/exec ./absent: no such file or directory
[2]
$ echo typed | consul lock job cat; echo passed | consul lock -pass-stdin job cat
passed
$ consul lock -n 0 job true; consul lock job; consul lock -timeout=-1s job true; consul lock -monitor-retry=-1 job true; consul lock -n 2 '' true
Lock holder limit must be positive
Key prefix and child command must be specified
Timeout must be positive
Number for 'monitor-retry' must be >= 0
Lock setup failed: missing prefix
[1]
$ consul kv put plain/.lock mine; consul lock plain true
Success! Data written to: plain/.lock
Lock acquisition failed: Existing key does not match lock use
[1]
# A waiter runs as soon as the holder is done, since a release starts no lock delay.
$ consul lock job 'sleep 40; echo first' & held job; T=$SECONDS; consul lock -timeout=2s job echo never; consul lock job echo second; echo $((SECONDS - T < 42))
Shutdown triggered or timeout during lock acquisition
first
second
1
# SIGTERM ends the child and releases the lock.
$ consul lock -verbose job sleep 600 >log 2>&1 & P=$!; held job; sleep 1; kill $P; wait $P; echo "status $?"; cat log; consul kv get -keys job/
status 0
Setting up lock at path: job/.lock
Attempting lock acquisition
Starting handler
Shutdown triggered, killing child
Terminating child pid 111
Error running handler: signal: terminated
Child terminated
Cleanup succeeded
# A child may catch SIGTERM. One that ignores it is killed 5 s later.
$ consul lock job 'trap "echo tidying; exit 3" TERM; sleep 600 & wait' & P=$!; held job; sleep 1; kill -INT $P; wait $P
tidying
Error running handler: exit status 3
$ consul lock -verbose job 'trap "" TERM; while true; do sleep 1; done' >log 2>&1 & P=$!; held job; sleep 1; consul kv delete job/.lock; wait $P; tail -n +4 log
Success! Deleted key: job/.lock
Lock lost, killing child
Terminating child pid 116
Child did not exit after grace period of 5s
Killing child pid 116
Error running handler: signal: killed
Cleanup succeeded
# timeout and Ctrl-C signal the whole group, and the lock is free by the next command.
$ timeout 2 consul lock job sleep 600; echo "status $?"; consul kv get -keys job/
Error running handler: signal: terminated
status 124
$ sim at +2s interrupt
$ consul lock job sleep 600
Error running handler: signal: interrupt
[130]
$ consul kv get -keys job/
# A waiter looks for a signal only between its queries, which last up to 15 s.
$ consul lock job sleep 30 & H=$!; held job; consul lock job echo never & P=$!; sleep 1; T=$SECONDS; kill $P; wait $P; echo "status $?" $((SECONDS - T >= 13)); wait $H
Shutdown triggered or timeout during lock acquisition
status 1 1
# SIGKILL leaves the session to expire after twice its TTL, and then the delay to run out. The child lives on.
$ consul lock job 'sleep 5; echo orphan' & P=$!; held job; T=$SECONDS; kill -9 $P; consul lock job echo heir; echo $((SECONDS - T >= 44 && SECONDS - T <= 50))
orphan
heir
1
# SIGSTOP stops only the process that it is sent to, so two children run at once.
$ consul lock job 'sleep 60; echo stale; sleep 600' & P=$!; held job; sleep 1; kill -STOP $P; consul lock job 'echo in; sleep 30; echo out'; kill -CONT $P; wait $P
in
stale
out
Error running handler: signal: terminated
# A job's number stands for its whole process group.
$ consul lock job 'sleep 2; echo late' & held job; sleep 1; kill -STOP %%; sleep 5; echo resuming; kill -CONT %%; wait
resuming
late
$ consul lock gone 'sleep 2; echo never' & held gone; sleep 1; kill -9 %%; sleep 5
$ consul lock job 'echo $$ >pid; sleep 600' & held job; sleep 1; kill -9 $(cat pid); wait
Error running handler: signal: killed
# A semaphore admits as many as its limit.
$ for i in 1 2 3; do consul lock -n 2 pool 'echo in; sleep 5; echo out' & sleep 1; done; consul lock -n 3 pool true; consul lock pool true; wait
in
in
Lock acquisition failed: semaphore limit conflict (lock: 2, local: 3)
Lock acquisition failed: Existing key does not match lock use
out
in
out
out
$ sleep 31; consul kv get -keys pool/
# A holder rides out an election. It cannot ride out the death of its own agent.
$ L=$(consul operator raft list-peers | awk '$4 == "leader" {print $1}'); F=$(consul operator raft list-peers | awk '$4 == "follower" {print $1; exit}')
$ consul lock -http-addr=$F job 'sleep 30; echo survived' & held job; sim crash $L; sleep 1; sim start $L; wait
survived
$ consul lock -http-addr=s2 job sleep 600 & P=$!; held job; sleep 1; sim crash s2; wait $P
Error running handler: signal: terminated
Lock release failed: failed to release lock: Put http://127.0.0.2:8500/v1/kv/job/.lock?flags=3304740253564472344&release=*: dial tcp 127.0.0.2:8500: connect: connection refused (glob)
[1]
$ sim check
ok
