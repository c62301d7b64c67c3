package evidence

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A line is shown by what is known to be safe, and never by a search for secrets. Real lines carry values in requests
// and responses, passwords in URLs, and tokens in flags and in the text of errors.

const (
	hidden  = "…"
	maxName = 100
	maxKeys = 8
)

// safeFields are those that hold only times, numbers, IDs, names, addresses or fixed words.
var safeFields = setOf(strings.Fields(`
	self peer cluster id term index n took word node name alarm reason configuration etcd-version level ts logger
	caller @level @module @timestamp signal cluster-id local-member-id commit-index wal-commit-index publish-timeout
	added-peer-id added-peer-is-learner promoted-member-id removed-remote-peer-id removed-remote-peer-is-learner
	peer-id remote-peer-id remote-peer-cluster-id local-member-cluster-id from to round-tripper-name rtt clock-drift
	remote-addr snapshot-index bytes size current-snapshot-index current-applied-index incoming-leader-snapshot-index
	incoming-leader-snapshot-term compact-revision hash number-of-keys-compacted current-db-size-bytes current-db-size
	current-db-size-in-use-bytes current-db-size-in-use quota-size-bytes quota-size expected-duration
	exceeded-duration heartbeat-interval prefix servers follower leader leader-address leader-id last-leader
	last-leader-addr last-leader-id payload candidate last-term last-candidate-term last-index last-candidate-index
	command server-id server-addr target time method
`))

func setOf(words []string) map[string]bool {
	set := map[string]bool{}
	for _, word := range words {
		set[word] = true
	}
	return set
}

const (
	wrongCluster     = "cluster ID mismatch"
	unknownNodeError = "failed to find local node"
	removedError     = "the member has been permanently removed from the cluster"
)

// knownErrors are the phrases that are shown of an error. The first that it contains is taken.
var knownErrors = []string{
	"required revision has been compacted", "required revision is a future revision", "database space exceeded",
	"requested lease not found", "lease not found", "lease already exists", "corrupt cluster", "permission denied",
	"user name is empty", "revision in header is old", "root user does not have root role", "key not found",
	"certificate has expired or is not yet valid", "certificate signed by unknown authority", "bad certificate",
	"certificate is valid for", "expired certificate", "didn't provide a certificate", "incompatible key usage",
	"No cluster leader", "no leader", "leader changed", wrongCluster, unknownNodeError, removedError,
	"has already been bootstrapped", "member count is unequal", "found data inconsistency with peers",
	"Was the raft log corrupted, truncated, or lost?", "crc mismatch", "snapshot file doesn't exist",
	"failed to find database snapshot file", "max entry size limit exceeded",
	"freepages: failed to get all reachable pages", "invalid database", "wal: file not found", "file already locked",
	"no space left on device", "input/output error", "read-only file system", "too many open files", "out of memory",
	"address already in use", "cannot assign requested address", "no such file or directory",
	"invalid memory address or nil pointer dereference", "index out of range", "concurrent map",
	"connection refused", "connection reset by peer", "no route to host", "network is unreachable", "no such host",
	"i/o timeout", "broken pipe", "context deadline exceeded", "context canceled", "unexpected EOF", "EOF",
}

func knownError(text string) string {
	for _, phrase := range knownErrors {
		if strings.Contains(text, phrase) {
			return phrase
		}
	}
	return ""
}

func safeError(text string) string {
	phrase := knownError(text)
	if phrase == "" {
		return hidden
	}
	before, after, _ := strings.Cut(text, phrase)
	if before != "" {
		phrase = hidden + phrase
	}
	if after != "" {
		phrase += hidden
	}
	return phrase
}

// safeValue is what may be shown of a field.
func safeValue(f field) string {
	text := f.text()
	switch {
	case text == "" || text == "{}":
		return text
	case f.key == "error":
		return safeError(text)
	case f.key == "request":
		return safeRequest(text)
	case f.key == "quoted-request":
		request, _ := strconv.Unquote(text)
		return string(appendQuoted(nil, safeRequest(request)))
	case f.key == "local-member-attributes" && strings.HasPrefix(text, "{Name:"):
		return "{Name:" + between(text, "{Name:", " ") + " " + hidden + "}"
	case safeFields[f.key] && !strings.ContainsAny(text, "@?"):
		return text
	}
	return hidden
}

// safeText writes a record again in its own format, with only what is safe. With no rule its message is unknown.
func safeText(rec *record, r *rule) string {
	var message string
	if r != nil {
		message = r.safeMessage(rec.fields[rec.own:])
	} else {
		message = safeError(rec.message)
	}
	own := rec.fields[:rec.own]
	switch {
	case rec.format == zapJSON || rec.format == hclogJSON:
		return safeObject(own, message)
	case len(own) == 0:
		return rec.head + message
	case rec.format == zapConsole:
		return rec.head + message + " " + safeObject(own, "")
	}
	text := rec.head + message + ":"
	for _, f := range own {
		value := safeValue(f)
		if f.quoted {
			value = `"` + value + `"`
		}
		text += " " + f.key + "=" + value
	}
	return text
}

func (r *rule) safeMessage(captures fields) string {
	var text strings.Builder
	for i, p := range r.parts {
		text.WriteString(p.literal)
		if p.capture != "" {
			text.WriteString(safeValue(captures[i]))
		}
	}
	return text.String()
}

func safeObject(all fields, message string) string {
	text := append(make([]byte, 0, MaxText), '{')
	for i, f := range all {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(appendQuoted(text, f.key), ':')
		value := message
		if f.key != "msg" && f.key != "@message" {
			value = safeValue(f)
		}
		if f.quoted || value != f.raw {
			text = appendQuoted(text, value)
		} else {
			text = append(text, value...)
		}
	}
	return string(append(text, '}'))
}

// appendQuoted escapes only quotes and backslashes, since printable sees to the rest.
func appendQuoted(to []byte, text string) []byte {
	to = append(to, '"')
	for i := range len(text) {
		if text[i] == '"' || text[i] == '\\' {
			to = append(to, '\\')
		}
		to = append(to, text[i])
	}
	return append(to, '"')
}

// eachString calls visit with each quoted string of a request in protobuf's text, and the text since the last. A string
// with no end is passed over.
func eachString(request string, visit func(before, quoted string)) (rest string) {
	for {
		start := strings.IndexByte(request, '"')
		if start < 0 {
			return request
		}
		length, _ := endOfString(request[start:])
		if length < 0 {
			return request[:start]
		}
		visit(request[:start], request[start:start+length])
		request = request[start+length:]
	}
}

// labels reports whether text ends with the label of a field.
func labels(text, name string) bool {
	before, found := strings.CutSuffix(strings.TrimRight(text, " "), name+":")
	return found && (before == "" || strings.ContainsAny(before[len(before)-1:], " <{"))
}

// safeRequest keeps the shape of a request, its numbers and its keys. etcd hides most values itself, but not those of a
// v2 request, and what else it hides depends on the release.
func safeRequest(request string) string {
	var text strings.Builder
	rest := eachString(request, func(before, quoted string) {
		if !labels(before, "key") && !labels(before, "range_end") {
			quoted = `"` + hidden + `"`
		}
		writeShape(&text, before)
		text.WriteString(quoted)
	})
	writeShape(&text, rest)
	return text.String()
}

// requestWords are the values of a request that are neither quoted nor numbers.
var requestWords = setOf(strings.Fields(`
	true false VERSION CREATE MOD VALUE LEASE KEY EQUAL GREATER LESS NOT_EQUAL ASCEND DESCEND
	ACTIVATE DEACTIVATE NOSPACE CORRUPT
`))

// writeShape writes the labels, numbers and brackets between a request's strings. A login's token is there, with no
// quotes around it.
func writeShape(to *strings.Builder, text string) {
	for text != "" {
		end := strings.IndexAny(text, " :<>{}")
		if end < 0 {
			end = len(text)
		}
		word, next := text[:end], text[end:min(end+1, len(text))]
		isLabel := next == ":" && pairKeyLength(word+"=") == len(word)
		if !isLabel && !requestWords[word] && strings.Trim(word, "-0123456789") != "" {
			word = hidden
		}
		to.WriteString(word)
		to.WriteString(next)
		text = text[end+len(next):]
	}
}

// writtenKeys lists the first keys that a request puts or deletes, in either branch.
func writtenKeys(request string) (keys []string) {
	eachString(request, func(before, quoted string) {
		operation := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(before, " "), "key:"), " :<{")
		writes := strings.HasSuffix(operation, "put") || strings.HasSuffix(operation, "delete_range")
		if !writes || !labels(before, "key") || len(keys) == maxKeys {
			return
		}
		if key := printable(quoted[1:len(quoted)-1], maxName); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	})
	return keys
}

// hostOf is the host and port of a URL, without any user and password.
func hostOf(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], "/")
	return address(host)
}

// address returns text if it is a host and a port.
func address(text string) string {
	colon := strings.LastIndexByte(text, ':')
	if colon <= 0 || colon == len(text)-1 || len(text) > 255 || digits(text[colon+1:]) < 0 {
		return ""
	}
	for i := range len(text) {
		if b := text[i]; !isLetter(b) && !isDigit(b) && !strings.ContainsRune(".-_:[]%", rune(b)) {
			return ""
		}
	}
	return text
}

// printable returns a copy of text that cannot steer a terminal, cut to a length in bytes.
func printable(text string, length int) string {
	ending := ""
	if len(text) > length {
		cut := length - len(hidden)
		for cut > 0 && !utf8.RuneStart(text[cut]) {
			cut--
		}
		text, ending = text[:cut], hidden
	}
	return strings.Clone(strings.Map(printableRune, text) + ending)
}

func printableRune(r rune) rune {
	switch {
	case ' ' <= r && r <= '~':
	case unicode.IsSpace(r):
		return ' '
	case r == utf8.RuneError || !unicode.IsPrint(r):
		return '?'
	}
	return r
}
