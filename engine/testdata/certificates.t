# kubeadm on the files of `sim cluster etcd --tls`. openssl is compared with the real one in its own package.
$ sim cluster etcd --tls --endpoints 10.0.0.1,10.0.0.2,10.0.0.3; P=/etc/kubernetes/pki/etcd
$ kubeadm certs check-expiration
CERTIFICATE               EXPIRES                  RESIDUAL TIME   CERTIFICATE AUTHORITY   EXTERNALLY MANAGED
apiserver-etcd-client     Jan 01, 2027 00:00 UTC   364d            etcd-ca                 no      
etcd-healthcheck-client   Jan 01, 2027 00:00 UTC   364d            etcd-ca                 no      
etcd-peer                 Jan 01, 2027 00:00 UTC   364d            etcd-ca                 no      
etcd-server               Jan 01, 2027 00:00 UTC   364d            etcd-ca                 no      

CERTIFICATE AUTHORITY   EXPIRES                  RESIDUAL TIME   EXTERNALLY MANAGED
etcd-ca                 Dec 30, 2035 00:00 UTC   9y              no      
$ openssl x509 -in $P/server.crt -noout -text | grep -v Serial
Certificate:
    Data:
        Version: 3 (0x2)
        Issuer: CN = etcd-ca
        Validity
            Not Before: Jan  1 00:00:00 2026 GMT
            Not After : Jan  1 00:00:00 2027 GMT
        Subject: CN = m1
        Subject Public Key Info:
            Public Key Algorithm: rsaEncryption
                Public-Key: (2048 bit)
        X509v3 extensions:
            X509v3 Key Usage: critical
                Digital Signature, Key Encipherment
            X509v3 Extended Key Usage: 
                TLS Web Server Authentication, TLS Web Client Authentication
            X509v3 Basic Constraints: critical
                CA:FALSE
            X509v3 Subject Alternative Name: 
                DNS:m1, DNS:localhost, IP Address:10.0.0.1, IP Address:127.0.0.1, IP Address:0:0:0:0:0:0:0:1
$ openssl req -new -key $P/healthcheck-client.key -subj /CN=probe -out probe.csr
$ openssl x509 -req -in probe.csr -CA $P/ca.crt -CAkey $P/ca.key -days -1 -out $P/healthcheck-client.crt
Certificate request self-signature ok
subject=CN = probe
$ GET="etcdctl --cacert $P/ca.crt --cert $P/healthcheck-client.crt --key $P/healthcheck-client.key put a 1"; $GET
Error: context deadline exceeded
[1]
$ kubeadm certs check-expiration | grep health
etcd-healthcheck-client   Dec 31, 2025 00:00 UTC   <invalid>       etcd-ca                 no      
# Signing takes the authority's key.
$ mv $P/ca.key .; kubeadm certs renew etcd-healthcheck-client; kubeadm certs check-expiration | tail -1; mv ca.key $P
Detected external etcd/ca, certificate for liveness probes to healthcheck etcd can't be renewed
etcd-ca                 Dec 30, 2035 00:00 UTC   9y              yes     
$ rm $P/../apiserver-etcd-client.crt; kubeadm certs renew all; $GET; kubeadm certs check-expiration | grep api
MISSING! certificate the apiserver uses to access etcd
certificate for liveness probes to healthcheck etcd renewed
certificate for etcd nodes to communicate with each other renewed
certificate for serving etcd renewed

Done renewing certificates. You must restart the kube-apiserver, kube-controller-manager, kube-scheduler and etcd, so that they can use the new certificates.
OK
!MISSING! apiserver-etcd-client                                                                    
# A new machine has to be given the authority.
$ ssh 10.0.0.4 kubeadm init phase certs etcd-server
error execution phase certs/etcd-server: couldn't load CA certificate etcd-ca: couldn't load etcd/ca certificate authority from /etc/kubernetes/pki
To see the stack trace of this error execute with --v=5 or higher
[1]
$ ssh 10.0.0.4 mkdir -p $P; scp -q $P/ca.crt 10.0.0.4:$P; ssh 10.0.0.4 kubeadm init phase certs etcd-server
error execution phase certs/etcd-server: couldn't load CA certificate etcd-ca: failure loading etcd/ca certificate authority: failed to load key: couldn't load the private key file /etc/kubernetes/pki/etcd/ca.key: open /etc/kubernetes/pki/etcd/ca.key: no such file or directory
To see the stack trace of this error execute with --v=5 or higher
[1]
$ scp -q $P/ca.key 10.0.0.4:$P; for c in ca server server healthcheck-client; do ssh 10.0.0.4 kubeadm init phase certs etcd-$c; done
[certs] Using existing etcd/ca certificate authority
[certs] Generating "etcd/server" certificate and key
[certs] etcd/server serving cert is signed for DNS names [localhost] and IPs [10.0.0.4 127.0.0.1 ::1]
[certs] Using existing etcd/server certificate and key on disk
[certs] Generating "etcd/healthcheck-client" certificate and key
$ ssh 10.0.0.4 cat $P/server.crt | openssl verify -CAfile $P/ca.crt -verify_ip 10.0.0.4
stdin: OK
$ cat >k.yaml <<END
> kind: InitConfiguration
> nodeRegistration: {name: infra5}
> localAPIEndpoint: {advertiseAddress: 10.0.0.5}
> ---
> kind: ClusterConfiguration
> certificatesDir: /tmp/pki
> certificateValidityPeriod: 48h
> etcd: {local: {peerCertSANs: [etcd.example, 10.0.0.5]}}
> END
$ for c in etcd-ca etcd-peer; do kubeadm init phase certs $c --config k.yaml; done; kubeadm certs check-expiration --cert-dir /tmp/pki | grep peer
[certs] Generating "etcd/ca" certificate and key
[certs] Generating "etcd/peer" certificate and key
[certs] etcd/peer serving cert is signed for DNS names [etcd.example infra5 localhost] and IPs [10.0.0.5 127.0.0.1 ::1]
etcd-peer                           Jan 03, 2026 00:00 UTC   1d              etcd-ca                 no      
$ openssl verify -CAfile $P/ca.crt /tmp/pki/etcd/peer.crt
CN = infra5
error 20 at 0 depth lookup: unable to get local issuer certificate
error /tmp/pki/etcd/peer.crt: verification failed
[2]
# Files that are mixed up get Go's errors.
$ etcdctl --cacert $P/ca.key get a; etcdctl --cert $P/peer.key --key $P/peer.crt get a; etcdctl --cert $P/peer.crt --key $P/peer.crt get a
Error: x509: malformed tbs certificate
Error: tls: failed to find certificate PEM data in certificate input, but did find a private key; PEM inputs may have been switched
Error: tls: found a certificate rather than a key in the PEM for the private key
[128]
# What is not modelled, and the limits.
$ kubeadm init; kubeadm certs renew apiserver; cfssl gencert; openssl s_client -connect m1:2379
kubeadm: "init" is not modelled; only etcd's certificates are, as `kubeadm --help` lists
kubeadm: "certs renew apiserver" is not modelled; only etcd's certificates are, as `kubeadm --help` lists
sh: cfssl: cryptography is not modelled; make certificates with openssl or kubeadm
openssl: "s_client" is not modelled; the commands here are ecparam, genpkey, genrsa, req, verify, x509
[1]
$ openssl x509 -in $P/ca.crt -noout -modulus; openssl req -new -key $P/ca.key; openssl req -newkey rsa -subj /CN=a
openssl: x509: the option -modulus is not modelled; -help lists those that are
openssl: req: asking for the subject is not modelled; give -subj, or `prompt = no` in -config
openssl: req: keys with a pass phrase are not modelled; add -nodes
[1]
$ printf -- '-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n' >real.crt; openssl x509 -in real.crt; etcdctl --cacert real.crt get a
openssl: x509: real.crt holds a real certificate, and cryptography is not modelled; make one here with openssl
Error: real.crt holds a real certificate, and cryptography is not modelled; make one here with openssl
[128]
$ seq 100000 >long; openssl x509 -in long; etcdctl --cacert long get a; kubeadm certs renew all --config long
openssl: x509: long is too long: the limit for certificates' files is 256 KiB
Error: long is too long: the limit for certificates' files is 256 KiB
kubeadm: unable to read config from "long" : long is too long: the limit for certificates' files is 256 KiB
[1]
$ openssl req -x509 -key $P/ca.key -subj /CN=a -addext subjectAltName=$(seq -s, 1001 | sed 's/[0-9][0-9]*/DNS:&/g')
openssl: req: too many alternative names: the limit is 1000
[1]
$ openssl req -x509 -key $P/ca.key -subj /CN=a -days 1000001
openssl: req: -days is too large: the limit is 1000000
[1]
$ { echo a=x; for i in $(seq 40); do echo 'a=$a$a'; done; } >big.cnf; openssl req -new -config big.cnf
req: Error on line 17 of config file "big.cnf"
[1]
