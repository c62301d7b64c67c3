# What a client sees, and what the server logs, when the server wants a client certificate. Seen on etcd 3.7.4.
$ K="-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
$ for ca in ca other-ca; do openssl req -x509 $K -subj /CN=$ca -days 30 -keyout $ca.key -out $ca.crt 2>/dev/null; done
$ printf 'subjectAltName=IP:127.0.0.1\nextendedKeyUsage=serverAuth,clientAuth\n' >leaf.ext
# Each is NAME:ISSUER:DAYS. A negative count of days gives a certificate that has expired.
$ for c in server:ca:30 client:ca:30 stranger:other-ca:30 old-client:ca:-1 old-server:ca:-1; do
>   IFS=: read name ca days <<<$c
>   openssl req $K -subj /CN=$name -keyout $name.key 2>/dev/null | openssl x509 -req -CA $ca.crt -CAkey $ca.key -days $days -extfile leaf.ext -out $name.crt 2>/dev/null
> done; ls *.crt
ca.crt
client.crt
old-client.crt
old-server.crt
other-ca.crt
server.crt
stranger.crt
$ S="--listen-client-urls https://127.0.0.1:2379 --advertise-client-urls https://127.0.0.1:2379 --client-cert-auth --trusted-ca-file ca.crt"; GOOD="--cacert ca.crt --cert client.crt --key client.key"; E=https://127.0.0.1:2379
$ etcd $S --cert-file server.crt --key-file server.key >etcd.log 2>&1 & P=$!
$ until etcdctl $GOOD endpoint health >/dev/null 2>&1; do sleep 0.5; done
# All is well.
$ etcdctl --endpoints=$E $GOOD put lamp on
OK
$ ETCDCTL_CACERT=ca.crt ETCDCTL_CERT=client.crt ETCDCTL_KEY=client.key etcdctl get lamp
lamp
on
# No flags.
$ etcdctl get lamp
Error: context deadline exceeded
[1]
$ etcdctl endpoint health
127.0.0.1:2379 is unhealthy: failed to commit proposal: context deadline exceeded
Error: unhealthy cluster
[1]
$ etcdctl --endpoints=$E get lamp
Error: context deadline exceeded
[1]
# http://, with and without the certificates.
$ etcdctl --endpoints=http://127.0.0.1:2379 get lamp
Error: context deadline exceeded
[1]
$ etcdctl --endpoints=http://127.0.0.1:2379 $GOOD get lamp
Error: context deadline exceeded
[1]
# No client certificate.
$ etcdctl --endpoints=$E --cacert ca.crt get lamp
Error: context deadline exceeded
[1]
$ etcdctl --endpoints=$E --insecure-skip-tls-verify get lamp
Error: context deadline exceeded
[1]
# The wrong CA, on either side.
$ etcdctl --endpoints=$E --cacert other-ca.crt --cert client.crt --key client.key get lamp
Error: context deadline exceeded
[1]
$ etcdctl --endpoints=$E --cacert ca.crt --cert stranger.crt --key stranger.key get lamp
Error: context deadline exceeded
[1]
# A name that the server's certificate does not have.
$ etcdctl --endpoints=https://localhost:2379 $GOOD get lamp
Error: context deadline exceeded
[1]
# A missing file, a missing flag, and a key that is not the certificate's.
$ etcdctl --endpoints=$E --cacert none.crt --cert client.crt --key client.key get lamp
Error: open none.crt: no such file or directory
[128]
$ etcdctl --endpoints=$E --cacert ca.crt --cert none.crt --key client.key get lamp
Error: open none.crt: no such file or directory
[128]
$ etcdctl --endpoints=$E --cacert ca.crt --cert client.crt --key none.key get lamp
Error: open none.key: no such file or directory
[128]
$ etcdctl --endpoints=$E --cacert ca.crt --cert client.crt get lamp
Error: KeyFile and CertFile must both be present[key: , cert: client.crt]
[128]
$ etcdctl --endpoints=$E --cacert ca.crt --cert client.crt --key stranger.key get lamp
Error: tls: private key does not match public key
[128]
# An expired client certificate.
$ etcdctl --endpoints=$E --cacert ca.crt --cert old-client.crt --key old-client.key get lamp
Error: context deadline exceeded
[1]
# The server's side of all that.
$ grep 'rejected connection' etcd.log | jq -r .error | sed 's/current time.*/current time .../; s/127.0.0.1:[0-9]\{5\}/CLIENT/' | sort -u
remote error: tls: bad certificate
tls: client didn't provide a certificate
tls: failed to verify certificate: x509: certificate has expired or is not yet valid: current time ...
tls: failed to verify certificate: x509: certificate signed by unknown authority
tls: first record does not look like a TLS handshake
$ kill $P; wait $P; echo $?
143
# An expired server certificate. The server starts all the same.
$ etcd $S --cert-file old-server.crt --key-file old-server.key >etcd.log 2>&1 & P=$!
$ until etcdctl $GOOD --insecure-skip-tls-verify endpoint health >/dev/null 2>&1; do sleep 0.5; done
$ etcdctl --endpoints=$E $GOOD get lamp
Error: context deadline exceeded
[1]
$ etcdctl --endpoints=$E $GOOD --insecure-skip-tls-verify get lamp
lamp
on
$ kill $P; wait $P; echo $?
143
# The server's own certificate is missing.
$ etcd $S --cert-file none.crt --key-file server.key >etcd.log 2>&1 & wait $!; echo $?; tail -1 etcd.log | jq -c '{level, msg, error}'
1
{"level":"fatal","msg":"listener failed","error":"open none.crt: no such file or directory"}
