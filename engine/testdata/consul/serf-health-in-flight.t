# A client comes back while the entry that marks it as failed is still on its way. It ends up passing, at once.
$ sim cluster consul dc1 --members s1,s2,s3 --clients c1; sim elect s1
$ sim crash c1; sim hold s1 s2,s3 --type append
$ until consul members | grep -q 'c1.*failed'; do sleep 0.1; done; sim start c1; sleep 1
$ sim release s1 s2,s3; sleep 2; curl -s localhost:8500/v1/health/node/c1 | jq -r '.[].Status'
passing
