# A peer whose certificate will not do is cut off, and comes back with no restart once its files are right.
$ sim cluster etcd --tls --endpoints 10.0.0.1,10.0.0.2,10.0.0.3; cd /etc/kubernetes/pki/etcd
$ export ETCDCTL_CACERT=ca.crt ETCDCTL_CERT=healthcheck-client.crt ETCDCTL_KEY=healthcheck-client.key
$ healthy() { sleep 12; etcdctl --endpoints=10.0.0.3:2379 endpoint health >/dev/null 2>&1 && echo yes || echo no; }
$ why() { journalctl -u etcd -o cat --since -6s | grep "$1" | jq -r .error | sed 's/: current time.*//' | sort -u; }
$ install() { scp -q new.crt m3:$PWD/peer.crt; scp -q new.key m3:$PWD/peer.key; ssh m3 systemctl restart --no-block etcd; }
$ issue() { openssl req -newkey rsa -nodes -subj /CN=m3 -keyout new.key 2>/dev/null | openssl x509 -req -out new.crt "$@" 2>/dev/null; }
$ printf 'subjectAltName=IP:10.0.0.3\n' >ext; OURS="-CA ca.crt -CAkey ca.key"
# Another authority, and then one that only has the same name.
$ for name in other etcd-ca; do
>   openssl req -x509 -newkey rsa -nodes -subj /CN=$name -keyout x.key -out x.crt 2>/dev/null
>   issue -CA x.crt -CAkey x.key -extfile ext; install; healthy; why 'rejected connection on peer'
> done
no
tls: failed to verify certificate: x509: certificate signed by unknown authority
no
tls: failed to verify certificate: x509: certificate signed by unknown authority (possibly because of "crypto/rsa: verification error" while trying to verify candidate authority certificate "etcd-ca")
$ issue $OURS -extfile ext -days -1; install; healthy; why prober
no
tls: failed to verify certificate: x509: certificate has expired or is not yet valid
$ ssh m3 kubeadm certs renew etcd-peer; healthy
certificate for etcd nodes to communicate with each other renewed
yes
# A certificate that is for another machine.
$ issue $OURS -extfile <(echo subjectAltName=IP:10.0.0.9); install; healthy; why prober; why 'rejected connection on peer'
no
tls: failed to verify certificate: x509: certificate is valid for 10.0.0.9, not 10.0.0.3
x509: certificate is valid for 10.0.0.9, not 10.0.0.3
# With one that is only for a server, the others can still connect to it, and that is enough.
$ issue $OURS -extfile <(cat ext; echo extendedKeyUsage=serverAuth); install; healthy; why 'rejected connection on peer'
yes
tls: failed to verify certificate: x509: certificate specifies an incompatible key usage
# The allowed names hold for the peers that a member dials too, so one member's list cuts it off both ways.
$ issue $OURS -extfile ext; ssh m3 'echo ETCD_PEER_CERT_ALLOWED_CN=nobody >>/etc/default/etcd'; install; healthy
no
$ ssh m3 'sed -i s/=nobody/=m1,m2/ /etc/default/etcd'; install; healthy
yes
$ sim check
ok
