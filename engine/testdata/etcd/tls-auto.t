# With automatic TLS each member signs its own certificates, and peers take each other's on trust.
$ for n in 1 2; do
>   etcd --name m$n --initial-cluster m1=https://127.0.0.1:12380,m2=https://127.0.0.1:22380 --peer-auto-tls --auto-tls \
>     --listen-peer-urls https://127.0.0.1:${n}2380 --initial-advertise-peer-urls https://127.0.0.1:${n}2380 \
>     --listen-client-urls https://127.0.0.1:${n}2379 --advertise-client-urls https://127.0.0.1:${n}2379 \
>     --client-cert-auth --self-signed-cert-validity $n 2>m$n.log &
> done; sleep 5; export ETCDCTL_ENDPOINTS=https://127.0.0.1:22379
$ etcdctl put a 1
Error: context deadline exceeded
[1]
# Automatic TLS replaces --client-cert-auth too.
$ etcdctl --insecure-skip-tls-verify put a 1; etcdctl --cacert m2.etcd/fixtures/client/cert.pem get a
OK
a
1
$ etcdctl --cacert m1.etcd/fixtures/client/cert.pem get a
Error: context deadline exceeded
[1]
$ openssl x509 -in m2.etcd/fixtures/peer/cert.pem -noout -subject -enddate -ext subjectAltName
subject=O = etcd
notAfter=Jan  1 00:00:00 2028 GMT
X509v3 Subject Alternative Name: 
    IP Address:127.0.0.1
$ etcd --name x --auto-tls --self-signed-cert-validity 0 2>&1 | tail -1 | jq -c '{level, msg, error}'
{"level":"fatal","msg":"failed to get client self-signed certs","error":"selfSignedCertValidity is invalid,it should be greater than 0"}
