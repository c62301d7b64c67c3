# Passwords are asked for, and never shown. A transcript has only the prompts, so one is assumed.
$ etcdctl user add root
Password of root:
Type password of root again for confirmation:
User root created
$ printf 'a\nb\n' | etcdctl user add ana; echo | etcdctl user add ana; etcdctl user add :pw
Password of ana:
Type password of ana again for confirmation:
Error: given passwords are different
Password of ana:
Error: empty password
Error: empty user name is not allowed
[128]
$ printf 'two words\ntwo words\n' | etcdctl user add ana | tail -1; etcdctl auth enable
User ana created
Authentication Enabled
$ etcdctl --user root user list
Password:
ana
root
$ echo 'two words' | etcdctl --user ana user get ana; echo wrong | etcdctl --user ana user get ana
Password:
User: ana
Roles:
Password:
Error: etcdserver: authentication failed, invalid user ID or password
[2]
# An empty password makes no login, and a token that is given is never replaced.
$ etcdctl --user ana: get k; etcdctl --auth-jwt-token made.1 get k
Error: etcdserver: user name is empty
Error: etcdserver: invalid auth token
[1]
# Each command has its own status for a login that fails.
$ for c in 'endpoint status' 'endpoint status --cluster' defrag 'snapshot save b.db' 'move-leader 1' 'lock l'; do etcdctl --user ana:no $c 2>/dev/null; echo $?; done | xargs
2 1 2 5 2 2
$ export ETCDCTL_USER=root:password; etcdctl role add app; etcdctl role grant-permission app WRITE a b
Role app created
Role app updated
$ etcdctl role get app -w fields | tail -3; etcdctl role list -w fields | tail -1; etcdctl user list -w fields; etcdctl role list -w table
"PermType" :  WRITE
"Key" : "a"
"RangeEnd" : "b"
"Roles" : "app" "root"
Error: fields not supported as output format
Error: table not supported as output format
[4]
$ etcdctl role grant-permission app read a b --prefix; etcdctl role revoke-permission app a --prefix --from-key; etcdctl auth status now
Error: unexpected endkey argument with --prefix flag
Error: --from-key and --prefix flags are mutually exclusive
Error: auth status command does not accept any arguments
[128]
$ etcdctl user add long:$(printf '%073d' 0); etcdctl user add $'\xff:pw'
Error: rpc error: code = Unknown desc = bcrypt: password length exceeds 72 bytes
Error: rpc error: code = Internal desc = grpc: error while marshaling: string field contains invalid UTF-8
[1]
