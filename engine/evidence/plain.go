package evidence

import (
	"slices"
	"strings"
)

// notices start lines that have no format and no news: those of journalctl, and what etcd and Consul print around their
// logs.
var notices = []string{
	"-- Logs begin", "-- Journal begins", "-- Boot ", "-- Reboot --", "-- No entries --", "Attaching to ",
	"[WARNING] Deprecated", "WARNING: ", "==> ", "bootstrap_expect ", "bootstrap = true", "BootstrapExpect ",
}

// interpretPlain reads a line that is in none of the formats, and reports whether it is understood all the same.
func (in *inputReader) interpretPlain(e *envelope) bool {
	e.text = strings.TrimRight(e.text, " \t")
	if e.program == "systemd" || e.program == "init.scope" {
		return in.interpretSystemd(e)
	}
	if strings.HasPrefix(e.text, "==> Starting Consul agent") {
		in.segmentFor(in.streamOf(e), consul, stamp{}, identity{}, true)
		return true
	}
	if slices.ContainsFunc(notices, func(notice string) bool { return strings.HasPrefix(e.text, notice) }) {
		return true
	}
	switch st := in.knownStream(e); {
	case st == nil:
	case st.segment.product == consul && st.segment.booting && st.segment.readBanner(e.text):
		return true
	case strings.HasPrefix(e.text, "panic: ") || strings.HasPrefix(e.text, "fatal error: "):
		label, cause, _ := strings.Cut(e.text, ": ")
		in.crash(st, e, knownError(cause), label+": "+safeError(cause))
		st.continues = true
		return true
	case st.continues && isContinuation(e.text):
		return true
	case st.segment.product != etcd:
		return false
	}
	return in.interpretMessage(e)
}

// interpretMessage reads a bare message. Under systemd, etcd 3.4 leaves the time, the level and the package to the
// journal.
func (in *inputReader) interpretMessage(e *envelope) bool {
	isEtcd := e.process != "" && productOf(e.program) == etcd
	if strings.HasPrefix(e.text, "{") || !isEtcd && e.process != "" {
		return false
	}
	rec := &in.record
	*rec = record{format: capnslog, message: e.text, fields: rec.fields[:0]}
	r := etcdRules.match(rec)
	// With no word from the journal, only a known message will do. What is left of a line that was cut will not.
	if !isEtcd && (r == nil || r.pattern[0] == '{' || e.line == 1) {
		return false
	}
	in.take(in.streamOf(e), e, rec, r)
	return true
}

// isContinuation reports whether a line is part of a stack, or of one of Consul's errors of several lines.
func isContinuation(text string) bool {
	if text[0] == '\t' || strings.HasPrefix(text, "    ") {
		text = skipSpaces(text)
		return strings.HasPrefix(text, "* ") || strings.HasPrefix(text, "|") || strings.Contains(text, ".go:") ||
			strings.Contains(text, ".s:") || pairKeyLength(text) > 0
	}
	function, _, _ := strings.Cut(strings.TrimPrefix(text, "created by "), "(")
	function, _, _ = strings.Cut(function, " in goroutine ")
	isFunction := function != "" && isLetter(function[0]) && strings.Contains(function, ".") &&
		!strings.ContainsAny(function, ` "{`)
	return isFunction || text == `"` || strings.HasPrefix(text, "goroutine ") || strings.HasPrefix(text, "[signal ") ||
		strings.HasPrefix(text, "* ") || strings.HasPrefix(text, "/") && strings.Contains(text, ".go:")
}

// interpretSystemd reads what systemd says of a unit of etcd's or Consul's. It alone can tell a kill from a silence.
func (in *inputReader) interpretSystemd(e *envelope) bool {
	product := productOf(strings.ToLower(e.text))
	if product == "" {
		return false
	}
	const report = ": Main process exited, code="
	unit, how, exited := strings.Cut(e.text, report)
	h := in.hosts[source{host: e.host, program: product}]
	if !exited || productOf(unit) == "" || h == nil || h.several || h.stream.segment.product != product {
		return true
	}
	switch {
	case strings.HasPrefix(how, "killed, status=9/KILL"):
		in.crash(h.stream, e, "killed by SIGKILL", hidden+report+"killed, status=9/KILL")
	case strings.HasPrefix(how, "killed"), strings.HasPrefix(how, "dumped"):
		in.crash(h.stream, e, "killed by a signal", hidden+report+how[:len("killed")]+hidden)
	case strings.HasPrefix(how, "exited") && !strings.Contains(how, "status=0/"):
		in.crash(h.stream, e, "exited with an error", hidden+report+"exited"+hidden)
	}
	return true
}

func (in *inputReader) crash(st *stream, e *envelope, cause, safeLine string) {
	time := st.timeOf(stamp{}, e.time)
	f := in.newFact(st.segment, e, time, st.segment.advance(time, e.line))
	f.kind, f.detail = Crashed, cause
	in.keep(f, e, func() string { return safeLine })
}
