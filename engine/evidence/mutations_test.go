package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var anyTime = regexp.MustCompile(`20\d\d[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?Z?`)

func retimed(f file, change func(t time.Time, layout string) string) file {
	return file{f.name, anyTime.ReplaceAllStringFunc(f.content, func(text string) string {
		s, _, _ := cutStamp(text)
		layout := "2006" + text[4:5] + "01" + text[4:5] + "02" + text[10:11] + "15:04:05"
		if fraction := len(strings.TrimSuffix(text, "Z")) - len(layout); fraction > 0 {
			layout += "." + strings.Repeat("0", fraction-1)
		}
		if s.zoned {
			layout += "Z0700"
		}
		return change(time.UnixMicro(s.micros).UTC(), layout)
	})}
}

func shifted(f file, by time.Duration) file {
	return retimed(f, func(t time.Time, layout string) string { return t.Add(by).Format(layout) })
}

// rotate cuts a log into pieces, newest first, of which each repeats the last lines of the one before.
func rotate(f file, stem string, pieces, overlap int) (files []file) {
	lines := linesIn(f)
	for i := range pieces {
		end := len(lines) * (pieces - i) / pieces
		start := max(0, len(lines)*(pieces-i-1)/pieces-overlap)
		files = append(files, file{stem + optional(".%d", i), join(lines[start:end], bare)})
	}
	return files
}

func concatenate(files []file) file {
	all := file{name: "all"}
	for _, f := range files {
		all.content += f.content
	}
	return all
}

func TestArrangementChangesNothing(t *testing.T) {
	eachRecording(t, func(t *testing.T, files []file, want *Report) {
		reversed := slices.Clone(files)
		slices.Reverse(reversed)
		arrangements := map[string][]file{
			"reversed": reversed, "twice": slices.Concat(files, reversed),
			"in one file": {concatenate(files)}, "twice in one file": {concatenate(slices.Concat(reversed, files))},
		}
		for i, f := range files {
			add := func(name string, more ...file) { arrangements[name] = append(arrangements[name], more...) }
			add("misleading names", file{files[(i+1)%len(files)].name, f.content})
			add("under tail's headings", file{"", "==> " + f.name + " <==\n" + f.content + "\n"})
			add("with its own end again", f, rotate(f, fmt.Sprint(i, "/server.log"), 2, 0)[0])
			for _, pieces := range []int{2, 3, 5} {
				add(fmt.Sprint("rotated into ", pieces), rotate(f, fmt.Sprint(i, "/server.log"), pieces, 0)...)
			}
			add("rotated with overlaps", rotate(f, fmt.Sprint(i, "/server.log"), 3, 20)...)
		}
		arrangements["under tail's headings"] = []file{concatenate(arrangements["under tail's headings"])}
		for name, arranged := range arrangements {
			t.Run(name, func(t *testing.T) {
				got := read(arranged...)
				// A piece by itself may know less of a line, so only what the whole proves must be the same.
				if strings.Contains(name, "rotated") || strings.Contains(name, "own end") {
					requireSameOutline(t, got, want)
				} else {
					requireSameStory(t, got, want)
				}
			})
		}
	})
}

func requireSameOutline(t *testing.T, got, want *Report) {
	t.Helper()
	facts := func(report *Report) (text string) {
		c := onlyCluster(t, report)
		for _, s := range c.Silences {
			text += fmt.Sprintf("%s silent and %s\n", s.Member, s.Ended)
		}
		for _, l := range c.Leaders {
			text += l.End + " "
		}
		return fmt.Sprint(text, outline(c), len(c.Clocks), " disagreements")
	}
	if facts(got) != facts(want) {
		t.Errorf("got\n%s\nwant\n%s\n%s", facts(got), facts(want), summaryOf(got))
	}
}

// leadersByID is the leaderships that have a term, by the members' IDs or addresses, since a cut log may lack names.
func leadersByID(c Cluster) (leaders []string) {
	for _, l := range c.Leaders {
		m := c.Members[slices.IndexFunc(c.Members, func(m Member) bool { return m.Name == l.Leader })]
		if c.Product == consul {
			m.ID = m.Address
		}
		if l.Term != 0 {
			leaders = append(leaders, fmt.Sprint(l.Term, " ", m.ID))
		}
	}
	return leaders
}

// With nothing to say whose a line is, only those that say so themselves count. They still tell who led.
func TestInterleavedBareLogs(t *testing.T) {
	eachRecording(t, func(t *testing.T, files []file, want *Report) {
		if strings.Contains(t.Name(), "consul-json") {
			return // In JSON, no line of Consul's says whose it is.
		}
		got := read(file{"all", join(interleave(files), bare)})
		c, whole := onlyCluster(t, got), onlyCluster(t, want)
		if !slices.Equal(leadersByID(c), leadersByID(whole)) || len(c.Members) != len(whole.Members) {
			t.Errorf("got %s, want %s", outline(c), outline(whole))
		}
		if !strings.Contains(summaryOf(got), "do not say which member") || len(c.Silences) > 0 {
			t.Errorf("the summary claims too much:\n%s", summaryOf(got))
		}
		if strings.Contains(summaryOf(got), "A member logs its name when it starts") {
			t.Errorf("the lines with the names are there:\n%s", summaryOf(got))
		}
		for _, m := range c.Members {
			if !m.Unnamed && !slices.ContainsFunc(whole.Members, func(w Member) bool {
				return w.Name == m.Name && w.Address == m.Address
			}) {
				t.Errorf("%s is given the name %s", m.Address, m.Name)
			}
		}
	})
}

// Wherever logs are cut, even in a line, they tell less and nothing false.
func TestCutLogsTellNothingFalse(t *testing.T) {
	eachRecording(t, func(t *testing.T, files []file, want *Report) {
		whole := onlyCluster(t, want)
		const steps = 23
		for step := 1; step < 2*steps; step++ {
			var cut []file
			for i, f := range files {
				at := len(f.content) * (step % steps) / steps
				if step < steps {
					cut = append(cut, file{fmt.Sprint("input ", i), f.content[at:]})
				} else {
					cut = append(cut, file{fmt.Sprint("input ", i), f.content[:at]})
				}
			}
			got := read(cut...)
			if len(got.Clusters) > 1 && step < steps {
				t.Errorf("step %d: %s", step, summaryOf(got))
			}
			for _, c := range got.Clusters {
				for _, leader := range leadersByID(c) {
					if !slices.Contains(leadersByID(whole), leader) && !strings.HasSuffix(leader, " ") {
						t.Errorf("step %d: %s never led", step, leader)
					}
				}
				if c.Product == etcd && len(c.Members) > len(whole.Members) || len(c.Clocks) > 0 {
					t.Errorf("step %d: %s", step, summaryOf(got))
				}
			}
		}
	})
}

func TestLogsWithoutTheirStart(t *testing.T) {
	var cut []file
	for i, f := range load(t, "etcd-leader-killed-then-paused") {
		lines := slices.DeleteFunc(linesIn(f), func(l logLine) bool {
			return l.time.Format("04:05") < "45:53" || l.time.Format("04:05") > "46:05"
		})
		cut = append(cut, file{fmt.Sprint(i), join(lines, bare)})
	}
	if got, want := outline(onlyCluster(t, read(cut...))),
		"[6b2fd7ba a1d65b94 m3] [[2 m3] [3 a1d65b94] [4 6b2fd7ba]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	reader := NewReader(Options{})
	for _, f := range cut {
		reader.Read(f.name, strings.NewReader(f.content))
	}
	reader.Name("6b2fd7bafc82fe61", "m1")
	reader.Name("a1d65b9486497773", "m2")
	if got, want := outline(onlyCluster(t, reader.Report())),
		truthOf(t, "etcd-leader-killed-then-paused"); got != want {
		t.Errorf("with names from the data, got %s, want %s", got, want)
	}
}

// A follower of Consul's logs nothing that says whose log it is, for as long as it stays one.
func TestPieceThatNamesNobody(t *testing.T) {
	files := load(t, "consul-leader-killed-then-leave")
	want := read(files...)
	at := strings.Index(files[2].content, "    2026-12-29T18:47:31.377Z")
	start, end := file{"a", files[2].content[:at]}, file{"b", files[2].content[at:]}
	requireSameStory(t, read(end, files[0], files[1], start), want)
	// Without the others' logs, it could be theirs.
	if got := summaryOf(read(start, end)); !strings.Contains(got, "do not say which member") {
		t.Error(got)
	}
}

func TestOneLogTellsOfTheOthers(t *testing.T) {
	for _, test := range []struct{ incident, want string }{
		{"etcd-leader-killed-then-paused", "[m1 m2 m3] [[2 m3] [3 m2] [4 m1]]"},
		{"consul-leader-killed-then-leave", "[s1 s2 s3] [[2 s1] [0 s2]]"},
	} {
		report := read(load(t, test.incident)[2])
		c := onlyCluster(t, report)
		if got := outline(c); got != test.want || !strings.Contains(summaryOf(report), "No log is known to be from") {
			t.Errorf("got %s, want %s:\n%s", got, test.want, summaryOf(report))
		}
	}
}

func TestSkewedClocks(t *testing.T) {
	eachRecording(t, func(t *testing.T, files []file, want *Report) {
		for i := range files {
			for _, skew := range []time.Duration{-8 * time.Hour, -45 * time.Second, 3 * time.Second, 7 * time.Minute} {
				skewed := slices.Clone(files)
				skewed[i] = shifted(files[i], skew)
				got := read(skewed...)
				c := onlyCluster(t, got)
				if outline(c) != outline(onlyCluster(t, want)) {
					t.Errorf("%s by %v: got %s", files[i].name, skew, outline(c))
				}
				requireCausalOrder(t, got)
				for _, d := range c.Clocks {
					wrong := d.Ahead
					if skew < 0 {
						wrong = d.Behind
					}
					if wrong+".log" != files[i].name || d.AtLeast > skew.Abs().Microseconds() {
						t.Errorf("%s by %v: %+v", files[i].name, skew, d)
					}
				}
			}
		}
	})
}

// requireCausalOrder checks that time never goes back, and that nobody knows of a leader or a vote before it is so.
func requireCausalOrder(t testing.TB, report *Report) {
	t.Helper()
	effects := map[string]bool{}
	for i, e := range report.Events {
		if i > 0 && e.Time < report.Events[i-1].Time {
			t.Errorf("time goes back at %q", e.Says)
		}
		switch {
		case e.Detail == preVote || e.Term == 0:
		case e.Kind == Follows:
			effects[fmt.Sprint(Leader, e.Peer, "", e.Term)] = true
		case e.Kind == GotVote:
			effects[fmt.Sprint(Voted, e.Peer, e.Member, e.Term)] = true
		case effects[fmt.Sprint(e.Kind, e.Member, e.Peer, e.Term)]:
			t.Errorf("%q comes after its effect", e.Says)
		}
	}
}

func TestSkewIsToldAndUndone(t *testing.T) {
	for _, incident := range []string{"etcd-leader-killed-then-paused", "consul-leader-killed-then-leave"} {
		files := load(t, incident)
		want := read(files...)
		files[1] = shifted(files[1], 5*time.Minute+time.Second)
		got := read(files...)
		c := onlyCluster(t, got)
		if !strings.Contains(summaryOf(got), "Clocks disagree: that of "+c.Members[1].Name+" is at least 5 min ahead") {
			t.Errorf("the skew is not told:\n%s", summaryOf(got))
		}
		for i, l := range c.Leaders {
			if truth := want.Clusters[0].Leaders[i]; abs(l.From-truth.From) > 200*millisecond || l.End != truth.End {
				t.Errorf("got %+v, want %+v", l, truth)
			}
		}
	}
}

func TestZonesAreNoSkew(t *testing.T) {
	files := load(t, "etcd-leader-killed-then-paused")
	want := read(files...)
	inZone := func(f file, hours int) file {
		return retimed(f, func(t time.Time, layout string) string {
			return t.In(time.FixedZone("", hours*3600)).Format(layout)
		})
	}
	requireSameStory(t, read(inZone(files[0], 8), inZone(files[1], -5), files[2]), want)
	if got := summaryOf(read(inZone(files[0], 8), inZone(files[1], 8), inZone(files[2], 8))); !strings.Contains(got,
		"Dec 30, 2026, at 02:45:50 UTC+08:00") {
		t.Errorf("the logs' own zone is not used:\n%s", got)
	}
}

// What a process logs before its first known line depends on its release and flags. None of that is the last words of
// the process before it.
func TestUnknownFirstLinesBelongToTheNewProcess(t *testing.T) {
	files := load(t, "etcd-3.4-zap")
	want := read(files...)
	if got := summaryOf(want); strings.Count(got, "started again") != 1 || strings.Contains(got, "cafe has no line") {
		t.Errorf("only cafe was killed, and only once:\n%s", got)
	}
	reword := strings.NewReplacer("server has been already initialized", "found data", "configuring peer", "on peer")
	for i := range files {
		files[i].content = reword.Replace(files[i].content)
	}
	requireSameStory(t, read(files...), want)
}

// gRPC and etcd 3.4's flags write the local time with no zone, between lines that have one.
func TestLinesThatBypassTheLoggerMoveNoClock(t *testing.T) {
	for _, hours := range []int{-5, 0, 8} {
		zone := time.FixedZone("", hours*3600)
		var plain, noisy []file
		for _, f := range load(t, "etcd-3.4-zap") {
			f = retimed(f, func(t time.Time, layout string) string { return t.In(zone).Format(layout) })
			isFirst := true
			plain, noisy = append(plain, f), append(noisy, file{f.name, join(linesIn(f), func(l logLine) string {
				at := l.time.In(zone).Format("2006-01-02 15:04:05.000000")
				if isFirst || strings.Contains(l.text, "already initialized") {
					isFirst = false
					return at + " I | pkg/flags: recognized and used environment variable ETCD_LOGGER=zap\n" + l.text
				}
				return l.text + "\n" + at + " grpc: Server.Serve failed to create ServerTransport"
			})})
		}
		got, want := read(noisy...), read(plain...)
		if requireSameStory(t, got, want); got.Start != want.Start || got.End != want.End {
			t.Errorf("at UTC%+d: %s", hours, got.Summary[0].Text)
		}
	}
}

func TestAMemberThatWakesFromAPauseProvesNoSilence(t *testing.T) {
	lost := func(at time.Duration, peer string) string {
		return zapLine(at, "peer became inactive (message send to peer failed)", `"peer-id":"`+peer+`"`)
	}
	paused := etcdOpening + lost(10*time.Second, idB) + zapLine(20*time.Second, "idle", "")
	running := strings.NewReplacer(idA, idB, "Name:a", "Name:b").Replace(etcdOpening) + lost(5*time.Second, idA) +
		zapLine(20*time.Second, "idle", "")
	report := read(file{"1", paused}, file{"2", running})
	if got := onlyCluster(t, report).Silences; len(got) != 1 || got[0].Member != "a" {
		t.Errorf("only a was silent:\n%s", summaryOf(report))
	}
}

func TestClockSetBack(t *testing.T) {
	files := load(t, "etcd-leader-killed-then-paused")
	at := strings.Index(files[0].content, `{"level":"info","ts":"2026-12-29T18:45:59`)
	files[0].content = files[0].content[:at] + shifted(file{content: files[0].content[at:]}, -time.Hour).content
	report := read(files...)
	requireCausalOrder(t, report)
	if got := outline(onlyCluster(t, report)); got != truthOf(t, incidents[0]) ||
		!strings.Contains(summaryOf(report), "log of m1 go back by 59 min") {
		t.Errorf("got %s:\n%s", got, summaryOf(report))
	}
}

func TestSeveralClusters(t *testing.T) {
	folders := []string{
		"etcd-leader-killed-then-paused", "etcd-3.4-operations", "consul-leader-killed-then-leave",
		"consul-json-and-text",
	}
	var all []file
	var want []string
	for _, folder := range folders {
		files := load(t, folder)
		want = append(want, outline(onlyCluster(t, read(files...))))
		for _, f := range files { // Two datacenters with one name are still two.
			all = append(all, file{f.name, strings.ReplaceAll(f.content, "east", "dc1")})
		}
	}
	for _, report := range []*Report{read(all...), read(concatenate(all))} {
		var got []string
		for _, c := range report.Clusters {
			got = append(got, outline(c))
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("got %q, want %q", got, want)
		}
		if !strings.Contains(summaryOf(report), "The logs are of 4 different clusters") {
			t.Error(summaryOf(report))
		}
	}
}

// The two incidents of etcd's had the same ports and token, and so the same IDs.
func TestClusterMadeAnew(t *testing.T) {
	report := read(slices.Concat(load(t, "etcd-18667"), load(t, "etcd-leader-killed-then-paused"))...)
	c := onlyCluster(t, report)
	if got, want := outline(c), "[m1 m2 m3] [[2 m3] [3 m2] [4 m1] [2 m2]]"; got != want || len(c.Clocks) > 0 {
		t.Errorf("got %s, want %s, and clocks %v", got, want, c.Clocks)
	}
	if !strings.HasPrefix(report.Summary[1].Text, "The terms begin again") {
		t.Error(summaryOf(report))
	}
}
