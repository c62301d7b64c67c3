# With --client-cert-auth, a certificate's common name is a user. That is the way back in after a lost password.
$ sim cluster etcd --tls --members 1; PKI=/etc/kubernetes/pki/etcd; export ETCDCTL_CACERT=$PKI/ca.crt
$ for name in root robot stranger; do
>   openssl req -newkey rsa:2048 -nodes -subj /CN=$name -keyout $name.key 2>/dev/null |
>   openssl x509 -req -CA $PKI/ca.crt -CAkey $PKI/ca.key -out $name.crt 2>/dev/null
> done; as() { name=$1; shift; etcdctl --cert $name.crt --key $name.key "$@"; }
$ { as stranger user add root:forgotten; as stranger user add robot --no-password; as stranger role add app; as stranger user grant-role robot app
>   as stranger role grant-permission app write app/ --prefix; as stranger auth enable; } | tail -1
Authentication Enabled
$ as robot put app/k 1; as robot put other 1; as stranger put app/k 2; as stranger auth disable
OK
Error: etcdserver: permission denied
Error: etcdserver: permission denied
Error: etcdserver: user name not found
[1]
$ echo found | as root user passwd root --interactive=false; as root user add dev:pw
Password updated
User dev created
# A password counts for more than the certificate.
$ as stranger --user root:found get app/k --print-value-only; as root --user dev:pw get app/k
1
Error: etcdserver: permission denied
[1]
# A mirror has a certificate for each end.
$ timeout 1 etcdctl --cert root.crt --key root.key make-mirror --prefix app/k --dest-prefix app/copy \
>   --dest-cacert $PKI/ca.crt --dest-cert robot.crt --dest-key robot.key 127.0.0.1:2379; as root get app/copy --print-value-only
1
# Through the gateway, a certificate that has a common name is turned away.
$ curl -s --cacert $PKI/ca.crt --cert root.crt --key root.key https://127.0.0.1:2379/v3/kv/range -d '{"key":"aw=="}'
CommonName of client sending a request against gateway will be ignored and not used as expected
