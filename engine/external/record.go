package external

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/sim"
)

// MaxRecordBytes is the most that the inputs of a saved run may take. The shell reads that much in no simulated time.
const MaxRecordBytes = 8 << 20

// recording holds the inputs for a replay, until they reach the limit.
type recording struct {
	lines packedLines
	bytes int
	// commands are those of the inputs that run one.
	commands []string
	// passwords are those in the inputs, in order.
	passwords []string
	// ownTokens has the random part of each token that the run's own etcd has made.
	ownTokens map[string]bool
	// fullAt is the time of the first input that did not fit, or 0.
	fullAt time.Duration
}

func (r *recording) add(in input) {
	if r.fullAt > 0 {
		return
	}
	line := append(in.appendTo(r.lines.spare()), '\n')
	r.bytes += len(line)
	if r.bytes > MaxRecordBytes {
		r.end(in.at)
		return
	}
	r.lines.add(line)
	if in.verb == verbExec {
		r.commands = append(r.commands, in.text)
	}
	r.passwords = append(r.passwords, in.request.passwords()...)
}

func (r *recording) end(at time.Duration) {
	r.fullAt = at
	r.lines.close()
}

// NoteToken is given the random part of a token that etcd has made in this run. Only such a token is saved as it was sent.
func (r *recording) NoteToken(prefix string) {
	if r.ownTokens == nil {
		r.ownTokens = map[string]bool{}
	}
	// No recorded input can hold a later token.
	if r.fullAt == 0 {
		r.ownTokens[prefix] = true
	}
}

// EndRecord records no more inputs, as if the next had not fitted.
func (c *Clients) EndRecord() {
	if c.fullAt == 0 {
		c.end(sim.NextMillisecond(c.world.Loop.Now()))
	}
}

// FullAt is the time from which inputs are served and not recorded, or 0 while all are recorded.
func (r *recording) FullAt() time.Duration { return r.fullAt }

// Replay schedules the inputs of a saved run, which has a line for each.
func (c *Clients) Replay(text string) error {
	inputs, err := c.parse(text)
	for _, in := range inputs {
		c.replay(in)
	}
	return err
}

func (c *Clients) replay(in input) {
	c.lastID = max(c.lastID, in.call)
	c.schedule(in)
}

// parse returns no input unless all can be scheduled.
func (c *Clients) parse(text string) (inputs []input, err error) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if strings.TrimSpace(line) == "" {
			continue
		}
		in, err := parseInput(line)
		switch {
		case err != nil:
			return nil, fmt.Errorf("input %d: %w", number, err)
		case in.at <= c.world.Loop.Now():
			return nil, fmt.Errorf("input %d: its time has passed", number)
		case len(inputs) > 0 && in.at < inputs[len(inputs)-1].at:
			return nil, fmt.Errorf("input %d: its time is before that of the one above", number)
		}
		inputs = append(inputs, in)
	}
	return inputs, nil
}

// Passwords lists those that programs have given to etcd. Nobody has seen them, so a saved run has stand-ins.
func (r *recording) Passwords() []string { return r.passwords }

// Line is an input as a saved run has it.
type Line struct {
	At   time.Duration
	Text string
}

// Lines returns the record, with each password replaced by its stand-in. Commands are the run's own. A token of
// Consul's that no command shows cannot have been valid here, and may be a real one, so it is replaced too.
func (r *recording) Lines(standIns map[string]string, commands []string) (lines []Line) {
	shown := strings.Join(slices.Concat(commands, r.commands), "\n")
	for line := range r.lines.after(0) {
		in, _ := parseInput(line) // The record has written it.
		in.request.Body = in.request.bodyWithoutPasswords(standIns)
		if strings.HasPrefix(in.request.Target, "/v1/") {
			in.request = in.request.withoutForeignTokens(shown)
		} else {
			in.request.Header = r.withoutForeignEtcdTokens(in.request.Header)
		}
		lines = append(lines, Line{in.at, in.String()})
	}
	return lines
}

const unknownToken = "an-unknown-token"

var (
	simpleTokenPattern = regexp.MustCompile(`^(?:Bearer )?(?:([A-Za-z]+)\.\d+)?$`)
	// A member waits until it has applied the entry that a token names, so the stand-in names the same one.
	tokenIndexPattern = regexp.MustCompile(`^[^.]*(\.\d+)$`)
)

// isHarmless reports whether a credential is empty, or a token of the run's own.
func (r *recording) isHarmless(credential string) bool {
	match := simpleTokenPattern.FindStringSubmatch(credential)
	return match != nil && (match[1] == "" || r.ownTokens[match[1]])
}

// withoutForeignEtcdTokens replaces what no member here has given out, such as another etcd's token or a proxy's password.
func (r *recording) withoutForeignEtcdTokens(header Header) Header {
	header = slices.Clone(header)
	for i, field := range header {
		isToken := strings.EqualFold(field.Name, "Authorization") || strings.HasSuffix(strings.ToLower(field.Name), "token")
		if !isToken || r.isHarmless(field.Value) {
			continue
		}
		header[i].Value = unknownToken
		if match := tokenIndexPattern.FindStringSubmatch(field.Value); match != nil {
			header[i].Value += match[1]
		}
	}
	return header
}

func (r Request) withoutForeignTokens(shown string) Request {
	conceal := func(token string) string {
		if strings.Contains(shown, token) {
			return token
		}
		return unknownToken
	}
	r.Header = slices.Clone(r.Header)
	for i, field := range r.Header {
		scheme, token, hasScheme := strings.Cut(field.Value, " ")
		switch {
		case strings.EqualFold(field.Name, "Authorization") && hasScheme:
			r.Header[i].Value = scheme + " " + conceal(strings.TrimSpace(token))
		case strings.EqualFold(field.Name, "Authorization"), strings.EqualFold(field.Name, "X-Consul-Token"):
			r.Header[i].Value = conceal(field.Value)
		}
	}
	path, query, _ := strings.Cut(r.Target, "?")
	if values, _ := url.ParseQuery(query); values.Has("token") { // A query that is partly wrong still has its other values.
		values.Set("token", conceal(values.Get("token")))
		r.Target = path + "?" + values.Encode()
	}
	return r
}
