//go:build unix

package clienttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"raftarium/engine/scenario"
	"raftarium/server/internal/realtest"
)

const conformance = "../../../scenarios/conformance"

// simulatorOnly are the transcripts that no real client can play against a run, with the reasons. No other may start
// a server, since that would be a real one.
var simulatorOnly = map[string]string{ //nolint:gosec // One file is named for tokens, and none is a secret.
	"runbooks/18-launch.t":          "starts its own members",
	"runbooks/19-launch-mistakes.t": "starts its own members",
	"runbooks/24-launch-recovery.t": "starts its own members",
	"runbooks/25-watch-progress.t":  "starts its own members",
	"runbooks/26-auth-tokens.t":     "starts its own members",
	"runbooks/restore-any-folder.t": "needs a bbolt snapshot",
	"consul/08-replicate.t":         "needs consul-replicate",
	"consul/11-catalog.t":           "starts its own agents",
	"consul/12-launch.t":            "starts its own agents",
}

// findings are what the checks must say of the transcripts that show a release's bug.
var findings = map[string]string{
	"etcd/18089-on-3.4.t": "broken: watch", "etcd/18667-on-3.6.t": "broken: linearizability",
}

var (
	clusterPattern = regexp.MustCompile(`(?m)^\$ (sim cluster .*)`)
	serverPattern  = regexp.MustCompile(`(?m)(^[$>]|[;&|]) +(etcd|consul agent|consul-replicate|systemctl|ssh) `)
)

func TestTheRealEtcdctlPrintsWhatWasRecorded(t *testing.T) {
	t.Parallel()
	together(t, transcriptsIn(t, "etcd", "runbooks"), play)
}

func TestTheRealConsulAndConsulTemplatePrintWhatWasRecorded(t *testing.T) {
	t.Parallel()
	together(t, transcriptsIn(t, "consul"), play)
}

func transcriptsIn(t *testing.T, folders ...string) (names []string) {
	raftarium(t)
	for _, folder := range folders {
		files, err := os.ReadDir(filepath.Join(conformance, folder))
		must(t, err)
		for _, file := range files {
			names = append(names, folder+"/"+file.Name())
		}
	}
	// The later ones wait the longest, so they start first.
	slices.Reverse(names)
	return slices.DeleteFunc(names, func(name string) bool { return simulatorOnly[name] != "" })
}

func play(t *testing.T, name string) {
	content, err := os.ReadFile(filepath.Join(conformance, name)) //nolint:gosec // The file is ours.
	must(t, err)
	if serverPattern.Match(content) {
		t.Fatal("it would start a real server or reach another host, so it belongs in simulatorOnly")
	}
	parsed, err := scenario.Parse(name, content)
	must(t, err)
	var clusters []string
	for _, line := range clusterPattern.FindAllStringSubmatch(string(content), -1) {
		clusters = append(clusters, line[1])
	}
	r := up(t, strings.Join(clusters, "\n"))
	r.finding = findings[name]
	result, err := parsed.Play(startBash(t, r, programsOf(t, r, name, string(content))))
	if diff := result.Diff(); diff != "" {
		t.Error(diff)
	}
	must(t, err)
}

// programsOf finds the real program for each command of a transcript.
func programsOf(t *testing.T, r *run, name, content string) map[string]string {
	programs := map[string]string{"sim": r.program, "jq": realtest.Program(t, "jq-1.7/bin/jq")}
	for _, name := range []string{"curl", "sort"} {
		path, err := exec.LookPath(name)
		must(t, err)
		programs[name] = path
	}
	switch {
	case strings.Contains(content, "consul-template "):
		programs["consul-template"] = realtest.Program(t, "consul-template")
		fallthrough
	case strings.HasPrefix(name, "consul/"):
		programs["consul"] = realtest.Program(t, realtest.Consul)
	case strings.Contains(content, "$ sim use etcdctl 3.4"):
		programs["etcdctl"] = realtest.Program(t, "etcdctl-3.4")
	default:
		programs["etcdctl"] = realtest.Program(t, realtest.Etcdctl)
	}
	return programs
}
