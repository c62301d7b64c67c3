# A cluster with no TLS has lost root's password. One member is restarted with a second port, for an authority made now.
$ etcd 2>/dev/null & sleep 3; etcdctl put k kept; etcdctl user add root:forgotten; etcdctl auth enable; kill $!; wait
OK
User root created
Authentication Enabled
$ K="-newkey rsa:2048 -nodes"; openssl req -x509 $K -subj /CN=ca -keyout ca.key -out ca.crt 2>/dev/null; echo subjectAltName=IP:127.0.0.1 >ext
$ for name in server root; do
>   openssl req $K -subj /CN=$name -keyout $name.key 2>/dev/null | openssl x509 -req -CA ca.crt -CAkey ca.key -extfile ext -out $name.crt 2>/dev/null
> done
$ etcd --listen-client-urls http://localhost:2379,https://127.0.0.1:2479 --advertise-client-urls http://localhost:2379 \
>   --cert-file server.crt --key-file server.key --trusted-ca-file ca.crt --client-cert-auth 2>/dev/null & sleep 3
$ echo found | etcdctl --endpoints https://127.0.0.1:2479 --cacert ca.crt --cert root.crt --key root.key user passwd root --interactive=false
Password updated
$ etcdctl get k; etcdctl --user root:found get k --print-value-only
Error: etcdserver: user name is empty
kept
# A token that is still alive does as well, once.
$ T=$(curl -s localhost:2379/v3/auth/authenticate -d '{"name":"root","password":"found"}' | jq -r .token)
$ for try in 1 2; do echo again | etcdctl --auth-jwt-token $T user passwd root --interactive=false; done
Password updated
Error: etcdserver: invalid auth token
[1]
