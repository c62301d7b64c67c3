package evidence

import (
	"slices"
	"strings"
)

// notices start lines that have no format and no news: those of journalctl, and what etcd and Consul print around their logs.
var notices = []string{
	"-- Logs begin", "-- Journal begins", "-- Boot ", "-- Reboot --", "-- No entries --", "Attaching to ",
	"[WARNING] Deprecated", "WARNING: ", "==> ", "bootstrap_expect ", "bootstrap = true", "BootstrapExpect ",
}

// interpretPlain reads a line that is in none of the formats, and reports whether it is understood all the same.
func (in *inputReader) interpretPlain(e *envelope) bool {
	if e.program == "systemd" || e.program == "init.scope" {
		return in.interpretSystemd(e)
	}
	st := in.streamOf(e)
	s := st.segment
	switch {
	case strings.HasPrefix(e.text, "==> Starting Consul agent"):
		in.segmentFor(st, consul, stamp{}, identity{}, true)
		return true
	case s != nil && s.product == consul && s.booting && s.readBanner(e.text):
		return true
	case slices.ContainsFunc(notices, func(notice string) bool { return strings.HasPrefix(e.text, notice) }):
		return true
	case s != nil && (strings.HasPrefix(e.text, "panic: ") || strings.HasPrefix(e.text, "fatal error: ")):
		label, cause, _ := strings.Cut(e.text, ": ")
		in.crash(st, e, knownError(cause), label+": "+safeError(cause))
		st.continues = true
		return true
	case st.continues && isContinuation(e.text):
		return true
	}
	// Under systemd, etcd 3.4 leaves the time, the level and the package to the journal. The start of a line that was cut
	// off must not pass for an ID.
	rec := &in.record
	*rec = record{format: capnslog, message: e.text, fields: rec.fields[:0]}
	r := etcdRules.match(rec)
	isEtcd := e.process != "" && productOf(e.program) == etcd && !strings.HasPrefix(e.text, "{")
	if !isEtcd && (r == nil || r.pattern[0] == '{' || strings.HasPrefix(r.pattern, "Running") || e.line == 1) {
		return false
	}
	if !isEtcd && (e.program != "" && e.process != "" || s != nil && s.product != etcd) {
		return false
	}
	in.take(st, e, rec, r)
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
	unit, how, exited := strings.Cut(e.text, ": Main process exited, code=")
	h := in.hosts[source{host: e.host, program: product}]
	if !exited || productOf(unit) == "" || h == nil || h.several || h.stream.segment.product != product {
		return true
	}
	const report = ": Main process exited, code="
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
