package hunt

import (
	"fmt"
	"strings"
)

// foundEtcd starts a cluster, and returns what its clients and its operator can do.
func (g *generator) foundEtcd() []move {
	g.product = "etcd"
	g.clusters = "etcd"
	g.electionMillis = 1000
	g.write = (*generator).etcdPut
	g.setUp = append(g.setUp, fmt.Sprintf("sim cluster etcd --members=%d", g.name("m"))+g.logSettings()+g.maybe(4, "--pre-vote=false"))
	return []move{
		(*generator).etcdPut, (*generator).etcdWrite, (*generator).etcdWrite, (*generator).etcdGet, (*generator).etcdTxn, (*generator).compact,
		(*generator).watch, (*generator).cache, (*generator).lease, (*generator).lock, (*generator).load, (*generator).changeEtcdMembers,
	}
}

func (g *generator) etcdctl(format string, args ...any) {
	g.request("", "etcdctl --endpoints=%s %s", g.member(), fmt.Sprintf(format, args...))
}

// pastRevision picks a revision that is usually recent, and sometimes too old or too new.
func (g *generator) pastRevision() int {
	return max(1, pick(g, g.revision, g.revision-1, g.between(1, g.revision+2)))
}

func (g *generator) etcdPut() {
	g.revision++
	g.etcdctl("put %s %s", g.key(), g.next("v"))
}

func (g *generator) etcdWrite() {
	if g.revision == 1 || !g.oneIn(3) {
		g.etcdPut()
		return
	}
	g.revision++
	g.etcdctl("del %s", pick(g, g.key(), g.key(), "k --prefix"))
}

func (g *generator) etcdGet() {
	g.etcdctl("get %s%s", pick(g, g.key(), g.key(), "k --prefix"), g.maybe(4, "--rev=%d", g.pastRevision()))
}

func (g *generator) etcdTxn() {
	value := fmt.Sprint("v", g.counts["v"])
	compare := pick(g, "", fmt.Sprintf(`value("%s") = "%s"\n`, g.key(), value), fmt.Sprintf(`create("%s") = "0"\n`, g.key()), fmt.Sprintf(`version("%s") > "1"\n`, g.key()))
	branch := func() string {
		write := pick(g, "", `del `+g.key()+`\n`, `put `+g.key()+" "+g.next("v")+`\n`, `put `+g.key()+" "+g.next("v")+`\n`)
		return write + pick(g, "", `get `+g.key()+`\n`, fmt.Sprintf(`get %s --rev=%d\n`, g.key(), g.pastRevision()))
	}
	lines := strings.Join([]string{compare, branch(), branch(), ""}, `\n`)
	g.revision++
	g.request("printf '"+lines+"' | ", "etcdctl --endpoints=%s txn", g.member())
}

// bookmark is a revision that a client has noted, or else a guess.
func (g *generator) bookmark() string {
	if g.counts["bookmarks"] > 0 && !g.oneIn(4) {
		return "$rev"
	}
	return fmt.Sprint(g.pastRevision())
}

// compact usually goes up to the present, as etcd's manual has it.
func (g *generator) compact() {
	if !g.oneIn(4) {
		g.counts["bookmarks"]++
		g.say(`rev=$(timeout 1 etcdctl --endpoints=%s get k -w fields | awk '/"Revision"/ {print $3}')`, g.member())
	}
	g.etcdctl("compact %s", g.bookmark())
}

func (g *generator) watch() {
	if !g.limited("watches", 6) {
		g.etcdPut()
		return
	}
	g.say("etcdctl%s watch %s%s &", g.endpoints(), pick(g, g.key(), "k --prefix"), pick(g, "", " --rev="+g.bookmark(), " --rev="+g.bookmark()))
}

func (g *generator) cache() {
	if !g.limited("caches", 2) {
		g.etcdPut()
		return
	}
	g.client("cache", g.endpoints())
}

func (g *generator) lease() {
	if !g.limited("leases", 3) {
		g.sleep()
		return
	}
	lease := g.next("lease")
	g.say("%s=$(timeout 1 etcdctl --endpoints=%s lease grant %d | cut -d' ' -f2)", lease, g.member(), pick(g, 2, 5, 7))
	if !g.oneIn(4) {
		g.say("etcdctl%s lease keep-alive $%s >/dev/null &", g.endpoints(), lease)
	}
	g.revision++
	g.etcdctl("put %s %s --lease=$%s", g.key(), g.next("v"), lease)
	if g.oneIn(4) {
		g.repairs = append(g.repairs, fmt.Sprintf("timeout 1 etcdctl --endpoints=%s lease revoke $%s", g.member(), lease))
	}
}

// lock starts a few clients that contend for one lock.
func (g *generator) lock() {
	if !g.limited("locks", 1) {
		g.sleep()
		return
	}
	for range g.between(2, 3) {
		g.client("holder", fmt.Sprintf("%s --ttl=%d --work=%s --rounds=%d%s", g.endpoints(), pick(g, 2, 3, 5), g.span(), pick(g, 1, 3, 10), g.maybe(4, "--fence")))
	}
}

// changeEtcdMembers adds a member as the manual says to, or removes one from a cluster that can spare it.
func (g *generator) changeEtcdMembers() {
	if !g.limited("membership changes", 2) {
		g.etcdPut()
		return
	}
	g.say("sleep 5s") // etcd refuses a change until its peers have been connected for this long
	via := "timeout 1 etcdctl --endpoints=" + g.member() + " member"
	if len(g.members) >= 3 && g.oneIn(2) {
		members := g.shuffled()
		g.members = members[1:]
		g.say("%s remove $(%[1]s list | grep %s | cut -d, -f1)", via, members[0])
		return
	}
	name := g.next("m")
	g.say("%s=$(%s add %[1]s --learner --peer-urls=http://127.0.0.1:%[3]d2380 | awk '/^Member/ {print $2}')", name, via, min(g.counts["m"], 6))
	g.say("sim start %s", name)
	g.repairs = append(g.repairs, via+" promote $"+name)
}
