# Auth, tokens and probes, and then TLS on a restored member.
# Recorded with etcd, etcdctl and etcdutl 3.7.4, without the JSON log lines of the clients.
$ c() { echo http://127.0.0.1:16${1}79; }; p() { echo http://127.0.0.1:16${1}80; }; export ETCDCTL_ENDPOINTS=$(c 1)
$ at() { echo --listen-client-urls $(c $1) --advertise-client-urls $(c $1) --listen-peer-urls $(p $1) --initial-advertise-peer-urls $(p $1); }
$ up() { for try in $(seq 30); do ETCDCTL_ENDPOINTS=$(c $1) etcdctl endpoint health >/dev/null 2>&1 && return; sleep 0.5; done; echo never; }
$ has() { file=$1; shift; for text in "$@"; do grep -q -e "$text" $file && echo "yes: $text" || echo "no: $text"; done; }
$ etcd --name a $(at 1) --auth-token-ttl 3 --listen-metrics-urls http://127.0.0.1:16181 >a.log 2>&1 & P=$!
$ up 1; etcdctl auth enable; etcdctl user add root:r; etcdctl auth enable; etcdctl auth status
Error: etcdserver: root user does not exist
User root created
Authentication Enabled
Authentication Status: true
AuthRevision: 4
$ etcdctl --user root:r role add app; etcdctl --user root:r role grant-permission app --prefix readwrite /app/; etcdctl --user root:r user add u --new-user-password p; etcdctl --user root:r user grant-role u app
Role app created
Role app updated
User u created
Role app is granted to user u
$ etcdctl --user u:p put /app/a 1; etcdctl --user u:p put /b 1; etcdctl --user u:x get /app/a; etcdctl get /app/a
OK
Error: etcdserver: permission denied
Error: etcdserver: authentication failed, invalid user ID or password
Error: etcdserver: user name is empty
[1]
$ etcdctl endpoint health 2>&1 | cut -d= -f1; etcdctl member list; etcdctl endpoint status | cut -d, -f1-3; etcdctl alarm list; etcdctl --user u:p defrag 2>&1 | cut -c1-40; etcdctl --user u:p snapshot save s.db; ls
http://127.0.0.1:16179 is unhealthy: failed to commit proposal: etcdserver: user name is empty
Error: unhealthy cluster
Error: etcdserver: user name is empty
Failed to get the status of endpoint http://127.0.0.1:16179 (etcdserver: user name is empty)
Error: etcdserver: user name is empty
Failed to defragment etcd member[http://
Error: rpc error: code = PermissionDenied desc = etcdserver: permission denied
a.etcd
a.log
$ etcdctl --user u:p compact 2; etcdctl --user u:p lease list; etcdctl lease grant 5 | cut -c1-5
Error: etcdserver: permission denied
found 0 leases
Error: failed to grant lease (etcdserver: user name is empty)
$ has a.log 'enabled authentication' 'added a user' 'created a role' 'granted a role to a user' 'invalid password' 'permission denied' 'authenticated a user' 'failed to apply request'
yes: enabled authentication
yes: added a user
yes: created a role
yes: granted a role to a user
yes: invalid password
yes: permission denied
no: authenticated a user
yes: failed to apply request
$ T=$(curl -s $(c 1)/v3/auth/authenticate -d '{"name":"u","password":"p"}' | jq -r .token); K=$(printf /app/a | base64); curl -s $(c 1)/v3/kv/range -H "Authorization: $T" -d "{\"key\":\"$K\"}" | jq -r '.kvs[0].value | @base64d'
1
$ sleep 5; curl -s -w ' %{http_code}\n' $(c 1)/v3/kv/range -H "Authorization: $T" -d "{\"key\":\"$K\"}" | tr -d ' '; has a.log 'deleted a simple token' 'invalid auth token'
{"code":16,"message":"etcdserver:invalidauthtoken"}401
no: deleted a simple token
yes: invalid auth token
$ curl -s http://127.0.0.1:16181/health; echo; curl -s -o /dev/null -w '%{http_code}\n' http://127.0.0.1:16181/version; curl -s $(c 1)/readyz?verbose | sort; curl -sf $(c 1)/v2/keys; echo $?; curl -sI $(c 1)/health | head -1 | tr -d '\r'
{"health":"true","reason":""}
404
[+]data_corruption ok
[+]linearizable_read ok
[+]non_learner ok
[+]serializable_read ok
ok
22
HTTP/1.1 405 Method Not Allowed
$ curl -s http://127.0.0.1:16181/metrics | grep -E '^etcd_(server_has_leader|server_is_leader|debugging_mvcc_keys_total|debugging_auth_revision|server_quota_backend_bytes|server_leader_changes_seen_total|cluster_version|server_id|mvcc_put_total|debugging_mvcc_current_revision)'
etcd_cluster_version{cluster_version="3.7"} 1
etcd_debugging_auth_revision 8
etcd_debugging_mvcc_current_revision 2
etcd_debugging_mvcc_keys_total 1
etcd_mvcc_put_total 1
etcd_server_has_leader 1
etcd_server_id{server_id="ee45a7f61c29428e"} 1
etcd_server_is_leader 1
etcd_server_leader_changes_seen_total 1
etcd_server_quota_backend_bytes 2.147483648e+09
$ etcdctl --user root:r snapshot save s.db >/dev/null; kill $P; wait $P; etcdutl snapshot restore s.db --data-dir r --name a --initial-cluster a=$(p 1) --initial-advertise-peer-urls $(p 1) >/dev/null 2>&1
$ openssl req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.crt -subj /CN=ca -days 2 2>/dev/null; cert() { openssl req -newkey rsa:2048 -nodes -keyout $1.key -out $1.csr -subj /CN=$1 2>/dev/null; echo subjectAltName=IP:127.0.0.1 >ext; openssl x509 -req -in $1.csr -CA ca.crt -CAkey ca.key -CAcreateserial -days 1 -extfile ext -out $1.crt 2>/dev/null; }; cert s; cert u; cert nobody
$ S=https://127.0.0.1:16179; etcd --name a --data-dir r $(at 1) --listen-client-urls $S --advertise-client-urls $S --cert-file s.crt --key-file s.key --trusted-ca-file ca.crt --client-cert-auth >a.log 2>&1 & P=$!
$ export ETCDCTL_ENDPOINTS=$S ETCDCTL_CACERT=ca.crt; until etcdctl --cert u.crt --key u.key get /app/a 2>/dev/null; do sleep 0.5; done
/app/a
1
$ etcdctl --cert nobody.crt --key nobody.key get /app/a; etcdctl --cert nobody.crt --key nobody.key --user u:p get /app/a; etcdctl --cert u.crt --key s.key get /app/a; etcdctl --cert u.crt get /app/a; etcdctl get /app/a --command-timeout 1s
Error: etcdserver: permission denied
/app/a
1
Error: tls: private key does not match public key
Error: KeyFile and CertFile must both be present[key: , cert: u.crt]
Error: context deadline exceeded
[1]
$ curl -s $S/health; echo $?; curl -s --cacert ca.crt --cert u.crt --key u.key $S/health; echo; curl -s --cacert ca.crt --cert u.crt --key u.key $S/v3/kv/range -d '{"key":"YQ=="}'; curl -s -m 2 $(c 1)/health; echo $?
60
{"health":"true","reason":""}
CommonName of client sending a request against gateway will be ignored and not used as expected
52
$ has a.log 'serving client traffic securely' 'starting with client TLS' 'rejected connection' "client didn't provide a certificate" 'first record does not look like a TLS handshake'; kill $P; wait $P; echo $?
yes: serving client traffic securely
yes: starting with client TLS
yes: rejected connection
yes: client didn't provide a certificate
yes: first record does not look like a TLS handshake
143
