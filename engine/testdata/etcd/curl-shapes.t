# As the first command of a run, curl shapes the default cluster, but only with a URL that could be etcd's.
$ curl -s localhost:8080/health
[7]
$ curl -s --cacert ca.pem --cert c.pem --key k.pem https://10.0.0.5:2379/v3/cluster/member/list -d '{}' | jq -r '.members[].clientURLs[]' | sort
https://10.0.0.5:2379
https://10.0.0.6:2379
https://10.0.0.7:2379
