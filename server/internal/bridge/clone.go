package bridge

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"raftarium/engine"
	"raftarium/engine/scenario"
	"raftarium/server/internal/bridge/observe"
	"raftarium/server/wire"
)

// A clone takes this much from each cluster.
const (
	maxCloneKeys  = 200
	maxCloneBytes = 256 << 10
)

var (
	plainWord = regexp.MustCompile(`^[\w/.:,@%+=-]+$`)
	notInName = regexp.MustCompile(`[^\w.-]`)
	release   = regexp.MustCompile(`^v?(\d{1,2})\.(\d{1,2})\.(\d{1,2})`)
)

func clone(ctx context.Context, clusters []observe.Cluster, prefix string) (wire.Answer, error) {
	var copies []observe.Copy
	for _, cluster := range clusters {
		copied, err := cluster.Copy(ctx, prefix, maxCloneKeys, maxCloneBytes)
		if err != nil {
			return wire.Answer{}, err
		}
		copies = append(copies, copied)
	}
	return rehearse(copies)
}

// rehearse builds the copies in the simulator, so the scenario is known to run and has its true output.
func rehearse(copies []observe.Copy) (wire.Answer, error) {
	s := &script{taken: map[string]bool{}, seen: map[string]bool{}}
	for _, copied := range copies {
		s.add(copied)
	}
	if len(s.commands) == 0 {
		return wire.Answer{}, errors.New(strings.Join(s.notes, " "))
	}
	run := engine.New(engine.Options{})
	defer run.Close()
	var exchanges []engine.Exchange
	for _, command := range s.commands {
		exchange, err := run.Execute(command)
		if err != nil || exchange.Status != 0 {
			return wire.Answer{}, fmt.Errorf("the simulator cannot copy this: %s", cmp.Or(exchange.Complaint, fmt.Sprint(err)))
		}
		exchanges = append(exchanges, exchange)
	}
	s.note("Only the keys' present values are copied: no history, revisions, leases, sessions, users or settings.")
	return wire.Answer{Scenario: scenario.WithRealMark(scenario.Format(exchanges)), Notes: s.notes}, nil
}

// script is the commands of a clone.
type script struct {
	commands, notes []string
	taken           map[string]bool // names
	seen            map[string]bool // products
}

func (s *script) run(format string, args ...any) {
	s.commands = append(s.commands, fmt.Sprintf(format, args...))
}

func (s *script) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *script) add(copied observe.Copy) {
	name, version := s.name(copied.Name), nearestVersion(copied.Product, copied.Version)
	var voters []string
	for _, voter := range copied.Voters {
		voters = append(voters, s.name(voter))
	}
	if len(voters) == 0 {
		s.note("%s is left out: its voters are not known.", copied.Name)
		return
	}
	found := fmt.Sprintf("sim cluster %s %s --members %s", copied.Product, name, strings.Join(voters, ","))
	if version != "" {
		found += " --version " + version
	}
	s.run("%s", found)
	if version != copied.Version || version == "" {
		s.note("%s runs %s, and its copy runs %s.", copied.Name, cmp.Or(copied.Version, "an unknown version"), cmp.Or(version, "the default"))
	}
	// A command goes to its product's first cluster unless it names another.
	etcdctl, consulPut := "etcdctl", "consul kv put"
	if s.seen[copied.Product] {
		etcdctl, consulPut = etcdctl+" --endpoints="+voters[0], consulPut+" -datacenter="+name
	}
	s.seen[copied.Product] = true
	for i, learner := range copied.Learners {
		if copied.Product != "etcd" || i > 0 {
			s.note("%s has no vote, and is left out. A copy can have one etcd learner, and no other such member.", learner)
			continue
		}
		learner = s.name(learner)
		s.run("sleep 6") // etcd adds a member only after five seconds of good health
		s.run("%s member add %s --learner --peer-urls=http://%[2]s:2380 > /dev/null", etcdctl, learner)
		s.run("sim start %s", learner)
	}
	for _, pair := range copied.Pairs {
		if copied.Product == "etcd" {
			s.putEtcd(etcdctl, string(pair.Key), string(pair.Value))
		} else {
			s.putConsul(consulPut, pair)
		}
	}
	if copied.Hidden != "" {
		s.note("Some keys may be missing: %s.", copied.Hidden)
	}
	if len(copied.Pairs) == 0 && copied.LeftOut == 0 {
		s.note("No keys are copied from %s: none was found%s.", copied.Name, under(copied.Prefix))
	}
	if copied.LeftOut > 0 {
		s.note("Of the %d keys of %s under the prefix, the first %d are copied. A clone takes at most %d keys and %d KiB.",
			copied.LeftOut+int64(len(copied.Pairs)), copied.Name, len(copied.Pairs), maxCloneKeys, maxCloneBytes>>10)
	}
}

func under(prefix string) string {
	if prefix == "" {
		return ""
	}
	return fmt.Sprintf(" under the prefix %q", prefix)
}

func (s *script) putEtcd(etcdctl, key, value string) {
	if strings.Contains(key+value, "\x00") { // no shell word can hold that byte, but a transaction's line can
		s.run("%s txn <<'EOF'\n\nput %s %s\n\n\nEOF", etcdctl, strconv.QuoteToASCII(key), strconv.QuoteToASCII(value))
	} else {
		s.run("%s put %s", etcdctl, operands(key, value))
	}
}

func (s *script) putConsul(put string, pair observe.Pair) {
	key, value := string(pair.Key), string(pair.Value)
	if strings.Contains(key, "\x00") || strings.HasPrefix(key, "/") {
		s.note("The key %q is left out: the consul command cannot name it.", key)
		return
	}
	if pair.Flags != 0 {
		put += fmt.Sprintf(" -flags=%d", pair.Flags)
	}
	// The command reads "-" as standard input, and "@name" as a file.
	if value == "-" || strings.HasPrefix(value, "@") || !isText(value) {
		put, value = put+" -base64", base64.StdEncoding.EncodeToString(pair.Value)
	}
	s.run("%s %s > /dev/null", put, operands(key, value)) // it would print the key, which may be any bytes
}

// name returns the nearest name that the simulator takes.
func (s *script) name(actual string) string {
	stem := notInName.ReplaceAllString(actual, "-")
	if stem == "" || !unicode.IsLetter(rune(stem[0])) {
		stem = "m" + stem
	}
	name := stem[:min(len(stem), 32)]
	for number := 2; s.taken[name]; number++ {
		name = fmt.Sprintf("%.28s-%d", stem, number)
	}
	s.taken[name] = true
	if name != actual {
		s.note("%s is named %s in the copy.", actual, name)
	}
	return name
}

// nearestVersion returns a release that the simulator models, or "" for its default.
func nearestVersion(product, version string) string {
	parts := release.FindStringSubmatch(version)
	if parts == nil {
		return ""
	}
	major, _ := strconv.Atoi(parts[1]) // the pattern allows only digits
	minor, _ := strconv.Atoi(parts[2])
	oldest, newest, fallback := 304, 307, "3.4"
	if product == "consul" {
		oldest, newest, fallback = 5, 199, "0.5"
	}
	switch series := major*100 + minor; {
	case series < oldest:
		return fallback
	case series > newest:
		return ""
	}
	return strings.Join(parts[1:], ".")
}

func operands(key, value string) string {
	words := quote(key) + " " + quote(value)
	if strings.HasPrefix(key, "-") || strings.HasPrefix(value, "-") {
		return "-- " + words
	}
	return words
}

// quote makes one shell word, on one line, of any bytes but zero.
func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	if isText(text) && !strings.Contains(text, "'") {
		return "'" + text + "'"
	}
	word := []byte("$'")
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			word = fmt.Appendf(word, `\x%02x`, b)
		} else {
			word = append(word, b)
		}
	}
	return string(word) + "'"
}

func isText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}
