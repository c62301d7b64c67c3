package engine_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
)

const (
	twoDatacenters = "sim cluster consul dc1 --members s1; sim cluster consul dc2 --members t1\n"
	oneConsul      = "sim cluster consul dc1 --members s1; API=localhost:8500/v1\n"
	twoClusters    = "sim cluster etcd a --members a1; sim cluster etcd b --members b1\n"
	replicator     = "consul-replicate -prefix k@dc2 >/dev/null 2>&1 &\n"
	fillDC2        = "for i in {1..%[1]d}; do consul kv put -datacenter dc2 k/$i v; done >/dev/null\n"
	fillEtcd       = "for i in {1..%[1]d}; do etcdctl put k/$i v; done >/dev/null\n"
)

// growingJobs are scripts whose work should be in proportion to a number of keys. Each line is a command.
var growingJobs = []struct{ name, script string }{
	{"replicator", twoDatacenters + replicator + fillDC2 + "sleep 9"},
	{
		"replicator deleting",
		twoDatacenters + fillDC2 + replicator + "for i in {1..%[1]d}; do consul kv delete -datacenter dc2 k/$i; done >/dev/null",
	},
	{
		"template beside other writes",
		twoDatacenters + fillDC2 + `echo '{{len (tree "k@dc2")}}' >in; consul-template -template in:out &` + "\n" +
			"for i in {1..%[1]d}; do consul kv put -datacenter dc2 other/$i v; done >/dev/null",
	},
	{
		"catalog beside a blocked query",
		oneConsul + `for i in {1..%[1]d}; do echo "{\"Node\":\"n$i\",\"Address\":\"a\",\"Service\":{\"Service\":\"web\"}}" | ` +
			"curl -s -X PUT -d @- $API/catalog/register; done >/dev/null\n" +
			`curl -s "$API/health/service/web?index=99999999" >/dev/null &` + "\n" +
			`for i in {1..%[1]d}; do curl -s -X PUT -d "{\"Node\":\"n$i\"}" $API/catalog/deregister; done >/dev/null`,
	},
	{
		"sessions",
		oneConsul + `for i in {1..%[1]d}; do curl -s -X PUT -d '{"TTL":"1h"}' $API/session/create; done | jq -r .ID >ids` + "\n" +
			"for id in $(cat ids); do curl -s -X PUT $API/kv/$id?acquire=$id $API/session/destroy/$id; done >/dev/null",
	},
	{"mirror", twoClusters + "etcdctl make-mirror b1 >/dev/null &\n" + fillEtcd + "sleep 9"},
	{"mirror falling behind", twoClusters + "sim disk b1 --latency 20ms; etcdctl make-mirror b1 >/dev/null &\n" + fillEtcd + "sleep 900"},
	{"cache and watch", "sim cluster etcd --members 1; sim cache; etcdctl watch --prefix k >/dev/null &\n" + fillEtcd},
	{"prefix deletes", "sim cluster etcd --members 1\n" + fillEtcd + "for i in {1..%[1]d}; do etcdctl del --prefix k/$i/; done >/dev/null"},
}

// cost plays a script, and returns the time that it took and the bytes that it allocated.
func cost(tb testing.TB, script string, keys int, traced bool) (took time.Duration, allocated uint64) {
	tb.Helper()
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := time.Now()
	run := engine.New(engine.Options{Trace: traced})
	defer run.Close()
	for command := range strings.Lines(fmt.Sprintf(script, keys)) {
		if result, err := run.Execute(command); err != nil || result.Status != 0 {
			tb.Fatalf("%s: %v %s", command, err, result.Output)
		}
		run.Drain()
	}
	if verdict, ok := run.Check(); !ok {
		tb.Fatal(verdict)
	}
	took = time.Since(start)
	runtime.ReadMemStats(&after)
	return took, after.TotalAlloc - before.TotalAlloc
}

// BenchmarkGrowth reports how much longer ten times the keys take. Ten is linear, and a hundred quadratic.
func BenchmarkGrowth(b *testing.B) {
	for _, job := range growingJobs {
		for _, traced := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/traced=%v", job.name, traced), func(b *testing.B) {
				var small, large time.Duration
				for b.Loop() {
					took, _ := cost(b, job.script, 3000, traced)
					small += took
					took, _ = cost(b, job.script, 30_000, traced)
					large += took
				}
				b.ReportMetric(float64(large)/float64(small), "times")
			})
		}
	}
}

// Allocation is a count, so unlike time it can be tested.
func TestFourTimesTheKeysAllocateAboutFourTimesAsMuch(t *testing.T) {
	for _, job := range growingJobs {
		_, small := cost(t, job.script, 500, true)
		_, large := cost(t, job.script, 2000, true)
		if ratio := float64(large) / float64(small); ratio > 6 {
			t.Errorf("%s: %.1f times as much", job.name, ratio)
		}
	}
}
