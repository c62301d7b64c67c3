# A name that is not UTF-8 settles in the catalog, and is not registered again at each full sync.
$ sim cluster consul dc1 --members s1 --acl-token root
$ echo root >token; export CONSUL_HTTP_TOKEN_FILE=token; H='X-Consul-Token: root'
$ consul services register -name=$'a\xff' -tag=$'\xfe' >/dev/null; consul maint -enable -reason=$'\xfd' >/dev/null
$ sleep 5; before=$(consul info | grep last_log_index); sleep 400; [ "$before" = "$(consul info | grep last_log_index)" ]
# The longest TTL outlasts a restart.
$ curl -s -H "$H" -X PUT localhost:8500/v1/agent/check/register -d '{"Name": "slow", "TTL": "2562047h47m16s"}'
$ curl -s -H "$H" -X PUT localhost:8500/v1/agent/check/pass/slow; sim crash s1; sim start s1; sleep 20
$ curl -s -H "$H" localhost:8500/v1/agent/checks | jq -r .slow.Status
passing
# A token's file prevails over a token.
$ consul kv put -token=wrong a 1
Success! Data written to: a
$ consul kv put -token-file=none a 1
Error connecting to Consul agent: Error loading token file: open none: no such file or directory
[1]
