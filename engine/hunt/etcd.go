package hunt

import (
	"fmt"
	"strings"
)

// foundEtcd starts a cluster, and returns what its clients and its operator can do.
func (g *generator) foundEtcd() []move {
	g.electionMillis = 1000
	g.write = (*generator).etcdWrite
	g.readBack = (*generator).readHistory
	g.say("sim cluster etcd --members=%d%s%s%s",
		g.name("m"), g.logSettings(5), g.compactionSettings(), g.maybe(4, "--pre-vote=false"))
	g.endSetUp()
	return []move{
		(*generator).etcdGet, (*generator).etcdTxn, (*generator).compact, (*generator).defrag, (*generator).load,
		(*generator).watch, (*generator).watch, (*generator).useStream, (*generator).useStream, (*generator).cache,
		(*generator).lease, (*generator).lease, (*generator).lease,
		(*generator).lock, (*generator).useAuth, (*generator).changeEtcdMembers,
	}
}

// compactionSettings gives a compaction of a few rows several batches.
func (g *generator) compactionSettings() string {
	if g.oneIn(5) {
		return ""
	}
	return fmt.Sprint(" --compaction-batch-limit=", pick(g, 1, 1, 2, 3))
}

func (g *generator) etcdctl(format string, args ...any) {
	g.request(g.login(), "etcdctl --endpoints=%s %s", g.server(), fmt.Sprintf(format, args...))
}

// anyRevision is at or beside a boundary: the present, the last compaction or the last delete.
func (g *generator) anyRevision() string {
	return pick(g, "{revision}", "{revision-1}", "{revision+1}", "{revision+3}",
		"{compacted}", "{compacted}", "{compacted-1}", "{compacted+1}", "{deleted}")
}

func (g *generator) etcdPut() { g.etcdctl("put %s %s", g.key(), g.next("v")) }

func (g *generator) etcdWrite() {
	if g.seen.revision > max(1, g.seen.deleted) && g.oneIn(2) {
		g.etcdctl("del %s", pick(g, g.key(), "k --prefix"))
	} else {
		g.etcdPut()
	}
}

func (g *generator) etcdGet() {
	g.request("", "etcdctl --endpoints=%s get %s%s",
		g.member(), pick(g, g.key(), g.key(), "k --prefix"), g.maybe(4, "--rev=%s", g.anyRevision()))
}

func (g *generator) etcdTxn() {
	compare := pick(g, "", fmt.Sprintf(`value("%s") = "v%d"\n`, g.key(), g.counts["v"]),
		fmt.Sprintf(`create("%s") = "0"\n`, g.key()), fmt.Sprintf(`version("%s") > "1"\n`, g.key()))
	branch := func() string {
		put := `put ` + g.key() + " " + g.next("v") + `\n`
		write := pick(g, "", `del `+g.key()+`\n`, put, put)
		return write + pick(g, "", `get `+g.key()+`\n`, fmt.Sprintf(`get %s --rev=%s\n`, g.key(), g.anyRevision()))
	}
	lines := strings.Join([]string{compare, branch(), branch(), ""}, `\n`)
	g.request("printf '"+lines+"' | "+g.login(), "etcdctl --endpoints=%s txn", g.server())
}

// maintain runs an operator's command. A write goes first, so that it has fresh rows to deal with, and now and
// then the focus restarts before it has committed anything more.
func (g *generator) maintain(member, command string) {
	if !g.oneIn(4) {
		g.etcdWrite()
	}
	g.request("", "etcdctl --endpoints=%s %s", member, command)
	if g.depth == 0 && g.oneIn(4) {
		g.restartThese(g.focus)
	}
}

// compact usually goes up to the present, as etcd's manual has it.
func (g *generator) compact() {
	g.maintain(g.server(), "compact "+pick(g, "{revision}", "{revision}", "{revision}", "{deleted}", g.anyRevision()))
}

func (g *generator) defrag() { g.maintain(g.focus, "defrag") }

func (g *generator) lease() {
	if !g.limited("leases", 3) {
		g.sleep()
		return
	}
	lease, ttl := g.next("lease"), pick(g, 2, 3, 5)
	g.timersMillis = append(g.timersMillis, 1000*ttl)
	g.say("%s=$(timeout 1 etcdctl --endpoints=%s lease grant %d | grep -Eo '[0-9a-f]{16}')", lease, g.server(), ttl)
	if g.trial.lastFailed() {
		return
	}
	if !g.oneIn(4) {
		g.say("etcdctl%s lease keep-alive $%s >/dev/null &", g.endpoints(), lease)
	}
	g.etcdctl("put %s %s --lease=$%s", g.key(), g.next("v"), lease)
	if g.oneIn(4) {
		g.owe(fmt.Sprintf("timeout 1 etcdctl --endpoints=%s lease revoke $%s", g.member(), lease))
	}
}

// lock starts a few clients that contend for one lock. Later, it pauses one of them.
func (g *generator) lock() {
	if !g.limited("locks", 1) {
		g.pauseClient()
		return
	}
	ttl := pick(g, 2, 3)
	g.timersMillis = append(g.timersMillis, 1000*ttl)
	for range g.between(2, 3) {
		g.client("holder", fmt.Sprintf("%s --ttl=%d --work=%s --rounds=%d%s",
			g.endpoints(), ttl, g.span(), pick(g, 1, 3, 10), g.maybe(4, "--fence")))
	}
}

// changeEtcdMembers adds a member as the manual says to, or removes one from a cluster that can spare it.
func (g *generator) changeEtcdMembers() {
	if !g.limited("membership changes", 2) {
		g.etcdPut()
		return
	}
	g.say("sleep 5s") // etcd refuses a change until its peers have been connected for this long.
	via := "timeout 1 etcdctl --endpoints=" + g.server() + " member"
	if len(g.members) >= 3 && g.oneIn(2) {
		removed := pick(g, g.others(g.focus)...)
		g.members = g.others(removed)
		g.say("%s remove $(%[1]s list | grep %s | cut -d, -f1)", via, removed)
		return
	}
	name := g.next("m")
	g.say("%s=$(%s add %[1]s --learner --peer-urls=http://127.0.0.1:%[3]d2380 | awk '/^Member/ {print $2}' | grep .)",
		name, via, min(g.counts["m"], 6))
	if g.trial.lastFailed() {
		return
	}
	g.say("sim start %s", name)
	g.owe(via + " promote $" + name)
}
