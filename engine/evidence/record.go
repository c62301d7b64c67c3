package evidence

import "strings"

const (
	etcd   = "etcd"
	consul = "consul"
)

// format is a way of writing a line.
type format struct{ name, product string }

var (
	zapJSON    = &format{"etcd JSON", etcd}
	zapConsole = &format{"etcd console", etcd}
	capnslog   = &format{"etcd text", etcd}
	hclogText  = &format{"Consul text", consul}
	hclogJSON  = &format{"Consul JSON", consul}
)

// record is a line of etcd's or Consul's, taken apart. Its strings are slices of the line.
type record struct {
	format *format
	time   stamp
	// head is all that comes before the message, in a format that is not JSON.
	head    string
	logger  string
	message string
	fatal   bool
	// byLibrary says that gRPC or net/http wrote it, and not the program's logger.
	byLibrary bool
	fields    fields
	// own is how many of the fields are the line's. The rest were captured from its message by a rule.
	own int
}

// parse reports whether the text is in one of the formats.
func (r *record) parse(text string) bool {
	*r = record{fields: r.fields[:0]}
	text = strings.TrimRight(skipSpaces(text), " \t")
	if strings.HasPrefix(text, "{") {
		return r.parseJSON(text)
	}
	time, rest, ok := cutStamp(strings.TrimPrefix(strings.TrimPrefix(text, "raft"), " "))
	if !ok {
		// Under -syslog, later releases of Consul leave the time and the level to syslog.
		isConsul := strings.HasPrefix(text, "agent.") || strings.HasPrefix(text, "agent: ")
		return isConsul && r.parseHclog(text, text)
	}
	r.time = time
	level, rest := cutWord(skipSpaces(rest))
	switch {
	case isZapLevel(level):
		return r.parseConsole(text, level, rest)
	case isHclogLevel(level):
		return r.parseHclog(text, rest)
	case strings.HasSuffix(level, ":") && isRaftLevel(level[:len(level)-1]):
		r.fatal = level == "PANIC:" || level == "FATAL:"
	case len(level) == 1 && strings.Contains(capnslogLevels, level) && strings.HasPrefix(rest, "| "):
		r.fatal, rest = level == "C", rest[len("| "):]
		if pkg, after := cutWord(rest); strings.HasSuffix(pkg, ":") {
			rest = after
		}
	case level == "[core]" || level == "grpc:" || level == "http:" || strings.HasPrefix(rest, "[core] "):
		r.byLibrary = true
	default:
		return false
	}
	r.format, r.head, r.message = capnslog, text[:len(text)-len(rest)], rest
	return true
}

func (r *record) parseJSON(text string) (ok bool) {
	r.fields, ok = r.fields.appendObject(text)
	if !ok {
		return false
	}
	if message, ok := r.fields.find("@message"); ok {
		r.format, r.message, r.logger = hclogJSON, message.text(), r.fields.text("@module")
		r.time, _, _ = cutStamp(r.fields.text("@timestamp"))
		return isConsulLogger(r.logger)
	}
	message, ok := r.fields.find("msg")
	level, time := r.fields.text("level"), r.fields.text("ts")
	r.format, r.message, r.fatal = zapJSON, message.text(), level == "panic" || level == "fatal"
	r.time, _, _ = cutStamp(time)
	if !r.time.known() {
		r.time, _, _ = cutUnixStamp(time)
	}
	return ok && isZapLevel(level) && r.time.known()
}

// parseConsole reads what follows the level: an optional logger, the caller, the message, and optional fields in JSON.
func (r *record) parseConsole(text, level, rest string) bool {
	caller, rest := cutWord(rest)
	if !strings.Contains(caller, ".go:") {
		caller, rest = cutWord(rest)
	}
	r.format, r.head, r.fatal = zapConsole, text[:len(text)-len(rest)], level == "panic" || level == "fatal"
	whole := true
	if at := strings.Index(rest, `{"`); at > 0 && (rest[at-1] == '\t' || rest[at-1] == ' ') {
		r.fields, whole = r.fields.appendObject(rest[at:])
		rest = rest[:at]
	}
	r.message = strings.TrimRight(rest, " \t")
	return whole && strings.Contains(caller, ".go:")
}

// parseHclog reads "LOGGER: MESSAGE: KEY=VALUE ...". The message may have colons of its own.
func (r *record) parseHclog(text, rest string) bool {
	logger, rest := cutWord(rest)
	r.format, r.head, r.logger = hclogText, text[:len(text)-len(rest)], strings.TrimSuffix(logger, ":")
	r.message = rest
	for after, found := rest, true; found; {
		_, after, found = strings.Cut(after, ": ")
		if pairKeyLength(after) > 0 {
			r.message = rest[:len(rest)-len(after)-len(": ")]
			r.fields = r.fields.appendPairs(after)
			break
		}
	}
	return isConsulLogger(r.logger)
}

// isConsulLogger tells Consul's lines from those of Nomad and Vault, whose Raft says the same things.
func isConsulLogger(logger string) bool {
	return logger == "agent" || logger == "snapshot" || strings.HasPrefix(logger, "agent.")
}

const capnslogLevels = "CEWNIDT"

func isZapLevel(word string) bool {
	switch word {
	case "debug", "info", "warn", "error", "dpanic", "panic", "fatal":
		return true
	}
	return false
}

func isHclogLevel(word string) bool {
	switch word {
	case "[TRACE]", "[DEBUG]", "[INFO]", "[WARN]", "[ERROR]":
		return true
	}
	return false
}

func isRaftLevel(word string) bool {
	switch word {
	case "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "PANIC":
		return true
	}
	return false
}

// productOf tells the product from the name of a program or a unit, if it can.
func productOf(program string) string {
	switch {
	case strings.Contains(program, "etcdctl") || strings.Contains(program, "consul-template"):
		return ""
	case strings.Contains(program, etcd):
		return etcd
	case strings.Contains(program, consul):
		return consul
	}
	return ""
}
