# What curl 7.88.1 says of each fault in TLS. Where the real one has several words by chance, this has the most telling.
$ K="-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
$ for ca in ca other-ca; do openssl req -x509 $K -subj /CN=$ca -days 30 -keyout $ca.key -out $ca.crt 2>/dev/null; done
$ printf 'subjectAltName=IP:127.0.0.1\nextendedKeyUsage=serverAuth,clientAuth\n' >leaf.ext
# Each is NAME:ISSUER:DAYS. A negative count of days gives a certificate that has expired.
$ for c in server:ca:30 client:ca:30 stranger:other-ca:30 old-client:ca:-1 old-server:ca:-1; do
>   IFS=: read name ca days <<<$c
>   openssl req $K -subj /CN=$name -keyout $name.key 2>/dev/null | openssl x509 -req -CA $ca.crt -CAkey $ca.key -days $days -extfile leaf.ext -out $name.crt 2>/dev/null
> done
$ S="--listen-client-urls https://127.0.0.1:2379 --advertise-client-urls https://127.0.0.1:2379 --client-cert-auth --trusted-ca-file ca.crt"
$ GOOD="--cacert ca.crt --cert client.crt --key client.key"; E=https://127.0.0.1:2379; c() { curl -sS "$@" 2>&1 | head -1; }
$ etcd $S --cert-file server.crt --key-file server.key >etcd.log 2>&1 & P=$!
$ sleep 3; curl -si $GOOD $E/livez | tr -d '\r' | grep -v '^access\|^date'
HTTP/2 200 
content-type: text/plain; charset=utf-8
x-content-type-options: nosniff
content-length: 3

ok
$ curl $E/health
curl: (60) SSL certificate problem: unable to get local issuer certificate
More details here: https://curl.se/docs/sslcerts.html

curl failed to verify the legitimacy of the server and therefore could not
establish a secure connection to it. To learn more about this situation and
how to fix it, please visit the web page mentioned above.
[60]
$ c http://127.0.0.1:2379/health; c --cacert ca.crt $E/health; c --cacert other-ca.crt --cert client.crt --key client.key $E/health
curl: (52) Empty reply from server
curl: (56) OpenSSL SSL_read: OpenSSL/3.0.19: error:0A00045C:SSL routines::tlsv13 alert certificate required, errno 0
curl: (60) SSL certificate problem: unable to get local issuer certificate
$ c $GOOD https://localhost:2379/health; c https://localhost:2379/health
curl: (60) SSL: no alternative certificate subject name matches target host name 'localhost'
curl: (60) SSL certificate problem: unable to get local issuer certificate
$ c $GOOD --cert stranger.crt --key stranger.key $E/health; c $GOOD --cert old-client.crt --key old-client.key $E/health
curl: (56) OpenSSL SSL_read: OpenSSL/3.0.19: error:0A000418:SSL routines::tlsv1 alert unknown ca, errno 0
curl: (56) OpenSSL SSL_read: OpenSSL/3.0.19: error:0A000415:SSL routines::sslv3 alert certificate expired, errno 0
$ c $GOOD --cacert none.crt $E/health; c $GOOD --cert none.crt $E/health; c $GOOD --key none.key $E/health
curl: (77) error setting certificate file: none.crt
curl: (58) could not load PEM client certificate from none.crt, OpenSSL error error:80000002:system library::No such file or directory, (no key found, wrong pass phrase, or wrong file format?)
curl: (58) unable to set private key file: 'none.key' type PEM
# Once authentication is on, the gateway turns away a certificate that names anybody.
$ for step in 'user/add {"name":"root"}' 'user/grant {"user":"root","role":"root"}' 'enable {}' 'status {}'; do
>   set -- $step; curl -s -w '%{http_code}\n' -o out $GOOD $E/v3/auth/$1 -d $2
> done; cat out
200
200
200
400
CommonName of client sending a request against gateway will be ignored and not used as expected
$ kill $P; wait $P; etcd $S --cert-file old-server.crt --key-file old-server.key >etcd.log 2>&1 & sleep 3
$ c $GOOD $E/livez; c -k $GOOD $E/livez
curl: (60) SSL certificate problem: certificate has expired
ok
