# A learner has no vote, so a voter and a learner are not a majority that ought to commit.
$ sim cluster etcd --members 2; sleep 6
$ etcdctl member add m3 --learner --peer-urls=http://127.0.0.1:32380 >/dev/null; sim start m3; sleep 3
$ sim crash m2; sleep 40; sim check
ok
