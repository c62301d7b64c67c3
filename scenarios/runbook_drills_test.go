package scenarios_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"raftarium/engine/scenario"
)

// elsewhere leaves the reader on another machine, with settings that would mislead a goal.
var elsewhere = []string{"ssh 10.0.0.2", "cd /tmp; alias etcdctl=false", etcdClutter}

const certificates = `P=/etc/kubernetes/pki/etcd
	export ETCDCTL_CACERT=$P/ca.crt ETCDCTL_CERT=$P/server.crt ETCDCTL_KEY=$P/server.key`

func TestTheRunbookDrillsAreSolvedWithoutSim(t *testing.T) {
	for _, name := range []string{"restore", "new-machine", "mistyped-add", "expired-certificate", "locked-out", "outage"} {
		steps := readLesson(t, "drill-"+name).Steps
		at := slices.IndexFunc(steps, func(s scenario.Step) bool { return strings.Contains(s.Prose, "<!-- solution -->") })
		if commands := strings.Join(steps[at].Commands, "\n"); commands == "" || regexp.MustCompile(`\bsim\b`).MatchString(commands) {
			t.Errorf("the solution of %s is %q", name, commands)
		}
	}
}

func TestDrillRestore(t *testing.T) {
	const save = "etcdctl snapshot save /var/backups/today.db"
	restore := func(members, list string) string {
		return `for n in ` + members + `; do
			scp /var/backups/night.db cp$n:/tmp/
			ssh cp$n "systemctl stop etcd
				etcdutl snapshot restore /tmp/night.db --data-dir /var/lib/restored --name cp$n --initial-cluster-token new \
					--initial-advertise-peer-urls https://10.0.0.$n:2380 --initial-cluster ` + list + `
				sed -i s,/var/lib/etcd,/var/lib/restored, /etc/default/etcd; systemctl start etcd"
		done`
	}
	const all = "cp1=https://10.0.0.1:2380,cp2=https://10.0.0.2:2380,cp3=https://10.0.0.3:2380"
	judgeAttempts(t, "drill-restore", []attempt{
		{"nothing", "--x", nil},
		{"the solution, and then a login elsewhere", "xxx", append([]string{solution}, elsewhere...)},
		{"into another folder, one by one", "xxx", []string{certificates, save, restore("1 2 3", all)}},
		{"no backup first", "-xx", []string{restore("1 2 3", all)}},
		{"last night's file as today's", "--x", []string{"cp /var/backups/night.db /var/backups/today.db"}},
		{"only one member", "x--", []string{certificates, save, restore("1", "cp1=https://10.0.0.1:2380")}},
		{"three clusters of one", "xx-", []string{certificates, save, restore("1 2 3", "cp$n=https://10.0.0.$n:2380")}},
		{"typing the keys again", "x-x", []string{
			certificates, save, `for app in shop search billing; do etcdctl put /registry/deployments/$app "replicas: 3"; done`,
		}},
	})
}

func TestDrillNewMachine(t *testing.T) {
	const add = "etcdctl member add m4 --peer-urls=http://10.0.0.4:2380"
	judgeAttempts(t, "drill-new-machine", []attempt{
		{"nothing", "--x", nil},
		{"the solution, and then a login elsewhere", "xxx", append([]string{solution}, elsewhere...)},
		{"by hand, as a voter", "xxx", []string{removeM3, "export $(" + add + ` | grep ^ETCD_ | tr -d '"')`,
			"etcd --listen-peer-urls http://10.0.0.4:2380 --listen-client-urls http://10.0.0.4:2379 " +
				"--advertise-client-urls http://10.0.0.4:2379 2>/dev/null &",
		}},
		{"never starting it", "x-x", []string{removeM3, add}},
		{"starting it with no settings", "x-x", []string{removeM3, add, "ssh 10.0.0.4 systemctl start etcd"}},
		{"never promoting it", "x-x", []string{removeM3, add + " --learner", "sim start m4"}},
		{"typing a key again", "xx-", []string{solution, "etcdctl del app/db; etcdctl put app/db db.internal"}},
	})
}

func TestDrillMistypedAdd(t *testing.T) {
	const (
		force = "echo ETCD_FORCE_NEW_CLUSTER=true >>/etc/default/etcd; systemctl restart etcd; sleep 3"
		addM2 = "etcdctl member add m2 --peer-urls=http://10.0.0.2:2380; ssh 10.0.0.2 systemctl start etcd"
	)
	judgeAttempts(t, "drill-mistyped-add", []attempt{
		{"nothing", "---", nil},
		{"the solution, and then a login elsewhere", "xxx", append([]string{solution}, elsewhere...)},
		{"joining at the wrong URL, and updating it", "xxx", []string{
			`ssh 10.0.0.2 "sed -i '/INITIAL/s/10.0.0.2:/10.0.0.22:/' /etc/default/etcd; systemctl start etcd"; sleep 10`,
			"etcdctl member update $(etcdctl member list | grep m2 | cut -d, -f1) --peer-urls=http://10.0.0.2:2380",
		}},
		{"starting m2 as it is", "---", []string{"ssh 10.0.0.2 systemctl start etcd"}},
		{"only forcing", "x--", []string{force}},
		{"leaving the flag in", "xx-", []string{force, addM2}},
		{"starting afresh", "-xx", []string{"systemctl stop etcd; rm -r /var/lib/etcd; systemctl start etcd; sleep 3", addM2}},
	})
}

func TestDrillExpiredCertificate(t *testing.T) {
	everywhere := func(command string) string { return `for n in 1 2 3; do ssh cp$n "` + command + `"; done; sleep 15` }
	judgeAttempts(t, "drill-expired-certificate", []attempt{
		{"nothing", "--x", nil},
		{"the solution, and then a login elsewhere", "xxx", append([]string{solution}, elsewhere...)},
		{"renewing all, with restarts", "xxx", []string{everywhere("kubeadm certs renew all; systemctl restart etcd")}},
		{"only on this machine", "--x", []string{"kubeadm certs renew all"}},
		{"only those for clients", "--x", []string{everywhere("kubeadm certs renew etcd-server")}},
		{"only those for peers", "-xx", []string{everywhere("kubeadm certs renew etcd-peer")}},
		{"no longer asking clients for theirs", "xx-", []string{
			solution, everywhere("sed -i -e /ETCD_CLIENT_CERT_AUTH/d -e /ETCD_TRUSTED/d /etc/default/etcd; systemctl restart etcd"),
		}},
	})
}

func TestDrillLockedOut(t *testing.T) {
	const user = "kube-apiserver-etcd-client"
	judgeAttempts(t, "drill-locked-out", []attempt{
		{"nothing", "--x", nil},
		{"the solution, and then a login elsewhere", "xxx", append([]string{solution}, elsewhere...)},
		{"only reading", "x-x", []string{solution, "$root role grant-permission kubernetes read /registry/ --prefix"}},
		{"no role", "--x", []string{solution, "$root user revoke-role " + user + " kubernetes"}},
		{"turning it off", "xx-", []string{solution, "$root auth disable"}},
		{"starting afresh", "-x-", []string{"sim wipe etcd; sim start etcd"}},
	})
}

func TestDrillOutage(t *testing.T) {
	const (
		startNew = "for n in 4 5; do ssh 10.0.0.$n systemctl start consul; done"
		ownID    = "$(cat /opt/consul/node-id)"
	)
	recoverAs := func(id string) string {
		return `systemctl stop consul; echo "[{\"id\": \"` + id + `\", \"address\": \"10.0.0.1:8300\"}]" >/opt/consul/raft/peers.json
			systemctl start consul; sleep 15`
	}
	judgeAttempts(t, "drill-outage", []attempt{
		{"nothing", "--x", nil},
		{"the solution, and then a login elsewhere", "xxx", []string{solution, "ssh 10.0.0.4", "export CONSUL_HTTP_ADDR=c9:1"}},
		{"the new machines first", "xxx", []string{startNew + "; sleep 10", recoverAs(ownID)}},
		{"only the new machines", "--x", []string{startNew}},
		{"force-leave", "--x", []string{"consul force-leave c2; consul force-leave c3", startNew}},
		{"only recovering", "x-x", []string{recoverAs(ownID)}},
		{"a wrong ID", "---", []string{recoverAs("adf4238a-0000-0000-0000-000000000000"), startNew}},
		{"starting afresh", "xx-", []string{"systemctl stop consul; rm -r /opt/consul; systemctl start consul", startNew}},
	})
}
