package evidence

import (
	"encoding/json"
	"strconv"
	"strings"
)

// envelope is a program's line, with what its wrappers said of it.
type envelope struct {
	text string
	// line is the number of the input's line on which it begins.
	line int
	time stamp
	// host is the machine, pod or container. The program and its process ID come from syslog or the journal.
	host, program, process string
	// channel is stdout or stderr, and partial says that the next line of that channel continues this one.
	channel string
	partial bool
}

// wrappers each take their prefix off an envelope's text, if it has one. They are in the order in which they nest.
var wrappers = []struct {
	format string
	peel   func(*envelope) bool
}{
	{"kubectl prefix", peelKubectl},
	{"compose prefix", peelCompose},
	{"syslog", peelSyslog5424},
	{"journal", peelJournal},
	{"CRI", peelCRI},
	{"timestamps", peelTimestamp},
}

// readLine takes a line of the input out of its wrappers, and passes it on once it is whole.
func (in *inputReader) readLine(line string) {
	e := &in.envelope
	*e = envelope{text: tidy(line), line: in.Lines.Read, host: in.heading}
	if in.readJournalField(e.text) || in.readHeading(e.text) {
		return
	}
	// A line that was pasted may be indented. The lines of a stack are known by their indent, so they keep it.
	if indented := e.text; skipSpaces(indented) != indented {
		e.text = skipSpaces(indented)
		if !in.peel(e) {
			e.text = indented
		}
	}
	// A collector may have wrapped a wrapper, as syslog does the lines of docker's.
	const maxNesting = 3
	for range maxNesting {
		if !in.peel(e) {
			break
		}
	}
	if in.join(e) {
		in.interpret(e)
	}
}

func (in *inputReader) peel(e *envelope) (peeled bool) {
	if strings.HasPrefix(e.text, "{") {
		return in.peelJSON(e)
	}
	for _, wrapper := range wrappers {
		if wrapper.peel(e) {
			in.found(wrapper.format)
			peeled = true
		}
	}
	return peeled
}

// invisibles undoes the spaces and marks that a web page, a chat or an editor puts into a text.
var invisibles = strings.NewReplacer(
	"\u00a0", " ", "\u2007", " ", "\u2009", " ", "\u202f", " ",
	"\u00ad", "", "\u200b", "", "\u200e", "", "\u2060", "", "\ufeff", "",
)

// tidy takes away a line's ending, its colours, and what is invisible in it.
func tidy(line string) string {
	line = strings.TrimRight(line, "\r\n")
	// In UTF-8 they all start with one of these bytes, which are quick to look for.
	if strings.Contains(line, "\xc2") || strings.Contains(line, "\xe2") || strings.Contains(line, "\xef") {
		line = invisibles.Replace(line)
	}
	if !strings.Contains(line, "\x1b[") {
		return line
	}
	var plain strings.Builder
	for found := true; found; {
		var before string
		before, line, found = strings.Cut(line, "\x1b[")
		plain.WriteString(before)
		line = strings.TrimLeft(line, "0123456789;?")
		if line != "" {
			line = line[1:]
		}
	}
	return plain.String()
}

// readHeading notes the "==> m1.log <==" that tail and head put before each of several files.
func (in *inputReader) readHeading(line string) bool {
	name, opens := strings.CutPrefix(line, "==> ")
	name, closes := strings.CutSuffix(name, " <==")
	if opens && closes {
		in.heading = rotationStem(printable(name, maxName))
	}
	return opens && closes
}

// peelKubectl reads "[pod/NAME/CONTAINER] ".
func peelKubectl(e *envelope) bool {
	rest, ok := strings.CutPrefix(e.text, "[pod/")
	if !ok {
		return false
	}
	source, rest, ok := strings.Cut(rest, "]")
	if ok {
		e.host, e.program, _ = strings.Cut(source, "/")
		e.text = strings.TrimPrefix(rest, " ")
	}
	return ok
}

// peelCompose reads "NAME  | ", and goreman's "18:46:22 NAME | ".
func peelCompose(e *envelope) bool {
	name, rest := cutWord(e.text)
	if _, after, ok := cutClock(name, noYear, 1, 1); ok && after == "" {
		name, rest = cutWord(rest)
	}
	if name == "" || !strings.HasPrefix(rest, "|") || strings.ContainsAny(name, `{"`) {
		return false
	}
	// A line of etcd 3.4's whose date was cut off has its level where a name would be.
	if len(name) == 1 && strings.Contains(capnslogLevels, name) {
		return false
	}
	e.host, e.text = name, strings.TrimPrefix(rest[1:], " ")
	return true
}

// cutPriority takes away syslog's "<30>".
func cutPriority(text string) string {
	if !strings.HasPrefix(text, "<") {
		return text
	}
	return strings.TrimPrefix(strings.TrimLeft(text[1:], "0123456789"), ">")
}

// peelSyslog5424 reads "<30>1 TIME HOST PROGRAM PID MESSAGE-ID DATA ".
func peelSyslog5424(e *envelope) bool {
	rest, ok := strings.CutPrefix(cutPriority(e.text), "1 ")
	if !ok {
		return false
	}
	time, rest, ok := cutStamp(rest)
	if !ok {
		return false
	}
	e.time = time
	e.host, rest = cutWord(skipSpaces(rest))
	e.program, rest = cutWord(rest)
	e.process, rest = cutWord(rest)
	_, rest = cutWord(rest)
	e.text, ok = strings.CutPrefix(rest, "- ")
	if !ok {
		_, e.text, _ = strings.Cut(rest, "] ")
	}
	return true
}

// peelJournal reads "TIME HOST PROGRAM[PID]: ", as syslog and journalctl's short formats write it. The host is
// optional.
func peelJournal(e *envelope) bool {
	time, rest, ok := cutJournalStamp(cutPriority(e.text))
	if !ok || !strings.HasPrefix(rest, " ") {
		return false
	}
	host := e.host
	tag, rest, _ := strings.Cut(rest[1:], " ")
	if !strings.HasSuffix(tag, ":") {
		host = tag
		tag, rest, _ = strings.Cut(rest, " ")
	}
	tag, ok = strings.CutSuffix(tag, ":")
	// Raft's "INFO:" and Consul's "[INFO] agent:" follow a time too, as may a whole line under `docker logs -t`.
	if !ok || tag == "" || isRaftLevel(tag) || strings.ContainsAny(host, "[{\"=\t") ||
		strings.ContainsAny(tag, "{\"\t") {
		return false
	}
	program, process, _ := strings.Cut(tag, "[")
	process, hasProcess := strings.CutSuffix(process, "]")
	if program == "" || !hasProcess && time.micros > 0 && productOf(program) == "" {
		return false
	}
	e.time, e.host, e.program, e.process = time, host, program, process
	e.text = strings.ReplaceAll(rest, "#011", "\t") // That is how rsyslog writes a tab.
	return true
}

func cutJournalStamp(text string) (s stamp, rest string, ok bool) {
	s, rest, ok = cutSyslogStamp(text)
	if ok {
		return s, rest, true
	}
	s, rest, ok = cutStamp(text)
	if ok {
		return s, rest, true
	}
	s, rest, ok = cutUnixStamp(text)
	if ok {
		return s, rest, true
	}
	// The format short-monotonic counts from the machine's start, which tells no time of day.
	if uptime, found := strings.CutPrefix(text, "["); found {
		rest, ok = strings.CutPrefix(strings.TrimLeft(uptime, " 0123456789.<>"), "]")
		return stamp{}, rest, ok
	}
	return cutFullStamp(text)
}

// cutFullStamp reads "Tue 2026-12-29 18:46:22 UTC". Other zones' abbreviations are ambiguous, and count as no zone.
func cutFullStamp(text string) (s stamp, rest string, ok bool) {
	if len(text) < len("Tue ") || text[3] != ' ' {
		return stamp{}, text, false
	}
	s, rest, ok = cutStamp(text[4:])
	if !ok {
		return stamp{}, text, false
	}
	rest = skipSpaces(rest)
	zone, _ := cutWord(rest)
	s.zoned = zone == "UTC" || zone == "GMT"
	return s, rest[len(zone):], true
}

// peelCRI reads "TIME stderr F ", where a P in place of the F marks a piece of a longer line.
func peelCRI(e *envelope) bool {
	time, rest, ok := cutStamp(e.text)
	if !ok || !strings.HasPrefix(rest, " stderr ") && !strings.HasPrefix(rest, " stdout ") {
		return false
	}
	channel, rest := cutWord(rest[1:])
	flags, rest, _ := strings.Cut(rest, " ")
	e.time, e.channel, e.partial, e.text = time, channel, strings.HasPrefix(flags, "P"), rest
	return true
}

// peelTimestamp reads the time that `docker logs -t` and `kubectl logs --timestamps` put first. A line of Consul's, or
// of etcd's console format, starts with a time of its own, which a level follows.
func peelTimestamp(e *envelope) bool {
	time, rest, ok := cutStamp(e.text)
	if !ok || !time.zoned || rest != "" && rest[0] != ' ' {
		return false
	}
	if word, _ := cutWord(skipSpaces(rest)); isZapLevel(word) || isHclogLevel(word) {
		return false
	}
	e.time, e.text = time, strings.TrimPrefix(rest, " ")
	return true
}

// peelJSON reads a line of docker's json-file driver, or of `journalctl -o json`.
func (in *inputReader) peelJSON(e *envelope) bool {
	if strings.HasPrefix(e.text, `{"level"`) || strings.HasPrefix(e.text, `{"@`) {
		return false // This saves reading the usual line twice.
	}
	all, ok := in.scratch[:0].appendObject(e.text)
	in.scratch = all
	if !ok {
		return false
	}
	if log, ok := all.find("log"); ok {
		in.found("docker JSON")
		text, whole := strings.CutSuffix(log.text(), "\n")
		e.text, e.partial, e.channel = tidy(text), !whole, all.text("stream")
		e.time, _, _ = cutStamp(all.text("time"))
		return true
	}
	if _, ok := all.find("MESSAGE"); ok {
		in.found("journal JSON")
		for _, f := range all {
			e.setJournalField(f)
		}
		return true
	}
	return false
}

func (e *envelope) setJournalField(f field) {
	switch f.key {
	case "MESSAGE":
		e.text = f.text()
		// The journal gives a message with control characters, such as colours, as a list of bytes.
		var bytes []byte
		if !f.quoted && strings.HasPrefix(f.raw, "[") && json.Unmarshal([]byte(f.raw), &bytes) == nil {
			e.text = string(bytes)
		}
		e.text = tidy(e.text)
	case "_HOSTNAME":
		e.host = f.text()
	case "SYSLOG_IDENTIFIER":
		e.program = f.text()
	case "_PID":
		e.process = f.text()
	case "__REALTIME_TIMESTAMP":
		if micros, err := strconv.ParseUint(f.raw, 10, 53); err == nil {
			e.time = stamp{micros: int64(micros), precision: 1, zoned: true}
		}
	}
}

// readJournalField gathers an entry of journalctl's formats verbose, export and json-pretty, which give each field a
// line. It reports whether the line was part of one.
func (in *inputReader) readJournalField(line string) bool {
	if time, rest, ok := cutFullStamp(line); ok && strings.HasPrefix(rest, " [s=") {
		in.beginJournalEntry(time)
		return true
	}
	if strings.HasPrefix(line, "__CURSOR=") || line == "{" {
		in.beginJournalEntry(stamp{})
		return true
	}
	if in.entry == nil {
		return false
	}
	line = skipSpaces(line)
	f, _, isField := cutMember(line)
	if length := pairKeyLength(line); length > 0 {
		f, isField = field{key: line[:length], raw: line[length+1:]}, true
	}
	if !isField || f.key != strings.ToUpper(f.key) {
		if isField { // It was some other JSON.
			in.entry = nil
		}
		in.endJournalEntry()
		return line == "}"
	}
	if f.key == "MESSAGE" {
		in.found("journal")
		in.entry.line = in.Lines.Read
	}
	in.entry.setJournalField(f)
	return true
}

func (in *inputReader) beginJournalEntry(time stamp) {
	in.endJournalEntry()
	in.entry = &envelope{time: time}
}

func (in *inputReader) endJournalEntry() {
	if entry := in.entry; entry != nil {
		in.entry = nil
		in.interpret(entry)
	}
}

// maxPartials is how many unfinished lines an input may have at once.
const maxPartials = 16

// partial is the pieces so far of a line that a container's runtime has split.
type partial struct {
	first envelope
	text  []byte
}

// join puts together the pieces of a line. It reports whether the envelope is now whole.
func (in *inputReader) join(e *envelope) bool {
	if !e.partial && len(in.partials) == 0 {
		return true
	}
	at := 0
	for at < len(in.partials) && (in.partials[at].first.host != e.host || in.partials[at].first.channel != e.channel) {
		at++
	}
	if at == len(in.partials) {
		if !e.partial || at == maxPartials {
			return true
		}
		in.partials = append(in.partials, &partial{first: *e})
	}
	p := in.partials[at]
	if len(p.text) <= MaxLine {
		p.text = append(p.text, e.text...)
	}
	if e.partial {
		return false
	}
	in.partials = append(in.partials[:at], in.partials[at+1:]...)
	if len(p.text) > MaxLine {
		in.overlong++
		in.notUnderstood(p.first.line)
		return false
	}
	*e = p.first
	e.text = tidy(string(p.text))
	return true
}

// finish reads what the end of the input has left unfinished.
func (in *inputReader) finish() {
	in.endJournalEntry()
	in.unterminated = true
	for _, p := range in.partials {
		p.first.text = tidy(string(p.text))
		in.interpret(&p.first)
	}
}
