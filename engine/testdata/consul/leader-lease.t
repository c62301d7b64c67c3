# A leader steps down 2.5 s after it last had contact with a quorum. Until then it answers default reads.
$ sim cluster consul; sim elect s1; consul kv put a 1; sleep 3
Success! Data written to: a
$ sim crash s3; sleep 5; sim leader; sim start s3; sleep 3
s1
$ sim isolate s1; sleep 2.3; consul kv get a
1
$ sleep 0.2; sim logs s1 | grep -c 'failed to contact quorum'; consul kv get a
1
Error querying Consul agent: Unexpected response code: 500
[1]
# Answers that are lost count as no contact, though the link is whole.
$ sim heal; sleep 30; sim elect s2; sim drop s1,s3 s2; sleep 3.1; sim logs s2 | grep -c 'failed to contact quorum'
1
# A leader that was frozen for longer than its lease steps down as it wakes.
$ sim heal; sleep 30; sim elect s3; sim pause s3; sleep 3; sim resume s3; sim logs s3 | grep -c 'failed to contact quorum'
1
# Slow links are contact all the same.
$ sleep 30; sim elect s1; sim link s1 s2,s3 --latency 600ms; sleep 20; sim leader; sim check
s1
ok
