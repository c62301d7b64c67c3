package hunt

import (
	"fmt"

	"raftarium/engine/internal/mvcc"
)

// watched is a watch's arguments: a key or a prefix, from now, the past or the future.
func (g *generator) watched() string {
	return pick(g, g.key(), "k --prefix", "k --prefix") + g.watchStart()
}

// watchStart is the flag for a watch's first revision. The far future stays so, however much is written.
func (g *generator) watchStart() string {
	return pick(g, "", " --rev="+g.anyRevision(), " --rev="+g.anyRevision(), " --rev={revision+1000}")
}

func (g *generator) watchEndpoints() string { return pick(g, " --endpoints="+g.focus, g.endpoints()) }

func (g *generator) watch() {
	if !g.limited("watches", 6) {
		g.etcdPut()
		return
	}
	g.say("etcdctl%s watch %s >/dev/null &", g.watchEndpoints(), g.watched())
}

// readHistory watches from the oldest revision that is left, once the member has had time to finish any work.
func (g *generator) readHistory(member string) {
	g.settle()
	g.say("timeout 0.2 etcdctl --endpoints=%s watch k --prefix --rev={compacted} >/dev/null", member)
}

// useStream adds a watcher to the one stream of an `etcdctl watch -i` in the second terminal, or asks for progress.
func (g *generator) useStream() {
	isNew := g.limited("streams", 1)
	if isNew {
		g.typeLine(fmt.Sprintf("%setcdctl%s watch -i >/dev/null",
			g.rootLogin(), g.watchEndpoints()))
	}
	// etcd 3.7.4 itself can give a queued notice to a watcher that joined after it, and so break the check.
	mayJoin := g.counts["progress requests"] == 0
	if mayJoin && (isNew || g.oneIn(2)) && g.limited("watches", 6) {
		g.typeLine("watch " + g.watched())
	}
	if g.oneIn(2) {
		g.counts["progress requests"]++
		g.typeLine("progress")
	}
}

func (g *generator) typeLine(line string) { g.say("sim at +0 terminal 2 type '%s'", line) }

func (g *generator) cache() {
	if !g.limited("caches", 2) {
		g.etcdPut()
		return
	}
	g.client("cache", g.watchEndpoints()+g.watchStart()+g.maybe(2, "--progress=%s", g.span()))
}

// slowWatches makes the focus slow to send to a watcher, and writes until that watcher's channel is full.
func (g *generator) slowWatches() {
	if !g.limited("slow watches", 1) {
		g.watch()
		return
	}
	victim := g.focus
	g.say("sim watches %s --delay=%s", victim, g.span())
	g.say("etcdctl --endpoints=%s watch k --prefix >/dev/null &", victim)
	g.settle()
	g.burst(pick(g, 10, mvcc.WatchChannelSize+10, mvcc.WatchChannelSize+10))
	g.overlap()
	g.sleep()
	g.endure("sim watches " + victim + " --restore")
}
