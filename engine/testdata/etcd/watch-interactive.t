# The watchers of one `watch -i` resume together on another member, each from its own revision.
$ sim cluster etcd; sim elect m3; export ETCDCTL_ENDPOINTS=m3
$ {
>   echo 'watch a'; echo 'watch b --prev-kv'; sleep 1; etcdctl put a 1 >/dev/null; etcdctl put b 1 >/dev/null; sleep 1
>   sim crash m1; sim crash m2; sim start m1; sim start m2; sleep 8
>   etcdctl put b 2 >/dev/null; etcdctl put a 2 >/dev/null; sleep 1; echo progress; sleep 1
> } | ETCDCTL_ENDPOINTS=m1,m2 etcdctl watch -i 2>&1 | paste -s -d ' '
PUT a 1 PUT b 1 PUT b 1 b 2 PUT a 2 progress notify: 5 progress notify: 5 Error: error reading watch request line: EOF
# A watcher that a compaction has ended does not hold up the others' progress.
$ etcdctl compact 4; { echo 'watch a'; echo 'watch b --rev 2'; sleep 1; echo progress; sleep 1; } | etcdctl watch -i
compacted revision 4
watch was canceled (etcdserver: mvcc: required revision has been compacted)
progress notify: 5
Error: error reading watch request line: EOF
[3]
# With no leader all are canceled, and the program goes on.
$ {
>   echo 'watch a'; echo 'watch b'; sleep 1; sim isolate m1; sleep 8; sim heal; sleep 5
>   echo 'watch a --rev 5'; sleep 1
> } | ETCDCTL_ENDPOINTS=m1 etcdctl watch -i
watch was canceled (etcdserver: no leader)
watch was canceled (etcdserver: no leader)
PUT
a
2
Error: error reading watch request line: EOF
[3]
# A command that fails ends the program, though its input is still open.
$ { echo 'watch a --rev 5 -- sh -c "echo $ETCD_WATCH_VALUE; exit 7"'; sleep 5; echo fed >&2; } | etcdctl watch -i
PUT
a
2
"2"
command ["sh" "-c" "echo $ETCD_WATCH_VALUE; exit 7"] error (exit status 7)
fed
[1]
# Variables can stand for the key and the end of the range.
$ export ETCDCTL_WATCH_KEY=a ETCDCTL_WATCH_RANGE_END=c; timeout 1 etcdctl watch --rev 4 | paste -s -d ' '; etcdctl watch b
PUT b 2 PUT a 2
Error: bad number of arguments (found conflicting environment key)
[128]
$ unset ETCDCTL_WATCH_KEY; etcdctl watch b; unset ETCDCTL_WATCH_RANGE_END
Error: ETCDCTL_WATCH_KEY is empty but got ETCDCTL_WATCH_RANGE_END="c"
$ sim check
ok
