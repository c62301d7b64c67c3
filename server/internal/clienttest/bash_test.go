//go:build unix

package clienttest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"raftarium/engine"
	"raftarium/server/internal/realtest"
)

// recordedAt has the address that each member had when the transcripts were recorded.
var recordedAt = map[string]string{
	"m1": "127.0.0.1:2379", "m2": "127.0.0.1:22379", "m3": "127.0.0.1:32379",
	"s1": "127.0.0.1:8500", "s2": "127.0.0.2:8500", "s3": "127.0.0.3:8500",
}

// scripts stand in front of the real programs. They see each argument once the shell has expanded it, so they can
// put the run's addresses in the place of the recorded ones, and keep a program from dialling anything else.
// ADDRESSES has words of the form RECORDED=REAL.
var scripts = map[string]string{
	"etcdctl": `
		real() {
			for pair in $ADDRESSES; do [[ $1 == "${pair%=*}" ]] && echo "${pair#*=}" && return; done
			echo "$1 is not an address of the run" >&2; return 1
		}
		recorded=127.0.0.1:2379 arguments=() endpoints=
		for argument; do
			case $argument in
			--endpoints=*) recorded=${argument#*=} ;;
			--endpoints | --discovery* | make-mirror) echo "$argument could lead out of the run" >&2; exit 99 ;;
			*) arguments+=("$argument") ;;
			esac
		done
		for address in ${recorded//,/ }; do endpoints+=,$(real "$address") || exit 99; done
		exec "$REAL" --endpoints="${endpoints#,}" "${arguments[@]}"`,
	// The first rule that matches decides, and the last matches every address.
	"curl": `
		for rule in ${ADDRESSES//=/:}; do rules+=(--connect-to "$rule" --connect-to "${rule/#127.0.0.1:/localhost:}"); done
		exec "$REAL" --disable "${rules[@]}" --connect-to "::$NOWHERE" "$@"`,
	"consul": `
		[[ $1 != agent && "$*" != *-http-addr* ]] || { echo "this could lead out of the run" >&2; exit 99; }
		CONSUL_HTTP_ADDR=$S1 exec "$REAL" "$@"`,
	"consul-template": `
		[[ "$*" != *-config* && "$*" != *-addr* ]] || { echo "this could lead out of the run" >&2; exit 99; }
		exec "$REAL" -consul-addr="$S1" "$@"`,
	// Lines are sorted by the addresses that they were recorded with.
	"sort": `
		for pair in $ADDRESSES; do rules+="s/${pair#*=}/${pair%=*}/g;"; done
		sed "$rules" | "$REAL" "$@"`,
	"jq": `exec "$REAL" "$@"`,
	// The run began with its clusters, and with the right release of etcdctl.
	"sim": `[[ $1 == cluster || $1 == use ]] || exec "$REAL" exec "sim $(printf '%q ' "$@")"`,
}

// bashLoop takes commands on one descriptor and gives their statuses on another, so they share one shell.
const bashLoop = `while IFS= read -r -d '' next_command <&3; do eval "$next_command" 3<&- 4>&-; echo $? >&4; done`

// bash runs a transcript's commands in the real shell, with real programs.
type bash struct {
	toRecorded         *strings.Replacer
	commands, statuses *os.File
	// output is the file that the shell prints to, of which so many bytes have been read.
	output string
	read   int
}

// startBash takes the path of the real program for each of the scripts that is wanted.
func startBash(t *testing.T, r *run, programs map[string]string) *bash {
	t.Helper()
	var pairs, toRecorded []string
	for member, address := range r.addresses {
		if recorded, isKnown := recordedAt[member]; isKnown {
			pairs = append(pairs, recorded+"="+address)
			toRecorded = append(toRecorded, address, recorded, asCurlSays(address), asCurlSays(recorded))
		}
	}
	bin := t.TempDir()
	for name, path := range programs {
		script := fmt.Sprintf("#!/usr/bin/env bash\nREAL=%q\n%s\n", path, scripts[name])
		must(t, os.WriteFile(filepath.Join(bin, name), []byte(script), 0o700)) //nolint:gosec // It is a program.
	}
	b := &bash{toRecorded: strings.NewReplacer(toRecorded...), output: filepath.Join(t.TempDir(), "output")}
	b.start(t, []string{
		"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "LC_ALL=C.UTF-8", "CHECKPOINT_DISABLE=1",
		"RAFTARIUM_URL=" + r.url, "ADDRESSES=" + strings.Join(pairs, " "), "S1=" + r.addresses["s1"],
		"NOWHERE=" + realtest.FreeAddress(t),
	})
	return b
}

func asCurlSays(address string) string { return strings.Replace(address, ":", " port ", 1) }

func (b *bash) start(t *testing.T, variables []string) {
	t.Helper()
	output, err := os.OpenFile(b.output, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	must(t, err)
	defer output.Close()
	commandsEnd, commands, err := os.Pipe()
	must(t, err)
	defer commandsEnd.Close()
	statuses, statusesEnd, err := os.Pipe()
	must(t, err)
	defer statusesEnd.Close()
	b.commands, b.statuses = commands, statuses

	shell := exec.Command("bash", "--norc", "-c", bashLoop)
	shell.Dir, shell.Env, shell.Stdout, shell.Stderr = t.TempDir(), variables, output, output
	shell.ExtraFiles, shell.SysProcAttr = []*os.File{commandsEnd, statusesEnd}, &syscall.SysProcAttr{Setpgid: true}
	must(t, shell.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // The group has the shell's jobs too.
		_, _, _ = shell.Wait(), commands.Close(), statuses.Close()
	})
}

// The recordings leave out the log of etcd's client library.
var logPattern = regexp.MustCompile(`(?m)\{"level":"(?:warn|info)".*\n`)

// Execute makes bash a scenario.Executor.
func (b *bash) Execute(command string) (engine.Exchange, error) {
	exchange := engine.Exchange{Command: command}
	if _, err := b.commands.WriteString(command + "\x00"); err != nil {
		return exchange, err
	}
	_ = b.statuses.SetReadDeadline(time.Now().Add(patience)) // A pipe takes one.
	if _, err := fmt.Fscanln(bufio.NewReader(b.statuses), &exchange.Status); err != nil {
		return exchange, fmt.Errorf("%s: %w", command, err)
	}
	all, err := os.ReadFile(b.output)
	printed := logPattern.ReplaceAllString(string(all[b.read:]), "")
	exchange.Output, b.read = fitTables(b.toRecorded.Replace(printed)), len(all)
	return exchange, err
}

var tablePattern = regexp.MustCompile(`┌(─+)(┬.*\n)│ +ENDPOINT +(│.*\n)├─+(┼.*\n)(│ \S+ )(│.*\n)└─+`)

// fitTables narrows the first column of a table with one endpoint, since the recorded port has fewer digits.
func fitTables(output string) string {
	return tablePattern.ReplaceAllStringFunc(output, func(table string) string {
		part := tablePattern.FindStringSubmatch(table)
		width := utf8.RuneCountInString(part[5]) - 1
		rule, spare := strings.Repeat("─", width), width-len("ENDPOINT")
		title := strings.Repeat(" ", spare/2) + "ENDPOINT" + strings.Repeat(" ", spare-spare/2)
		return "┌" + rule + part[2] + "│" + title + part[3] + "├" + rule + part[4] + part[5] + part[6] + "└" + rule
	})
}
