package curl

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

// These limits are Raftarium's.
const (
	maxBodyBytes = 16 << 20
	maxHeaders   = 100
	maxRetries   = 10_000
)

// options are what the command line asks for.
type options struct {
	urls, outputFiles []string
	headerFile        string

	method  string
	headers []string
	// data is nil if there is no body.
	data                *strings.Builder
	isJSON, dataInQuery bool
	// uploadFile is the file to send, or "-" for the standard input. It is empty if there is no upload.
	uploadFile          string
	user, bearer, agent string
	tls                 client.TLSFiles

	silent, showsErrors, verbose     bool
	includesHeader, headOnly         bool
	failsOnError, failsWithBody      bool
	followsRedirects, unbuffered     bool
	takesURLsLiterally, avoidsHTTP2  bool
	showsHelp, showsVersion          bool
	writeOut                         string
	maxTime, connectTime, retryDelay time.Duration
	retries                          int
	retriesRefused, retriesAll       bool
}

func defaultOptions() options { return options{agent: "curl/" + version} }

// option is one of the program's. It has either a switch to turn, or an argument and a way to take that.
type option struct {
	letter         byte
	name, argument string
	help           string
	turn           func(*options) *bool
	take           func(in *invocation, value string) error
}

func toggle(letter byte, name, help string, turn func(*options) *bool) option {
	return option{letter: letter, name: name, help: help, turn: turn}
}

func text(letter byte, name, argument, help string, field func(*options) *string) option {
	return valued(letter, name, argument, help, func(in *invocation, value string) error {
		*field(&in.options) = value
		return nil
	})
}

func seconds(letter byte, name, help string, field func(*options) *time.Duration) option {
	return valued(letter, name, "seconds", help, func(in *invocation, value string) error {
		number, err := parseNumber(value)
		*field(&in.options) = time.Duration(min(number, sim.Forever.Seconds()) * float64(time.Second))
		return err
	})
}

func valued(letter byte, name, argument, help string, take func(*invocation, string) error) option {
	return option{letter: letter, name: name, argument: argument, help: help, take: take}
}

// idle is a switch that changes nothing here.
func idle(letter byte, name string) option {
	return toggle(letter, name, "", func(*options) *bool { return new(bool) })
}

var allOptions = []option{
	text('X', "request", "method", "the method, in place of GET or POST", func(o *options) *string { return &o.method }),
	valued('H', "header", "header", "add a header, or with @FILE several", (*invocation).takeHeader),
	valued('d', "data", "data", "a body; @FILE or @- reads one, without its newlines", (*invocation).takeData),
	valued(0, "data-binary", "data", "the same, with its newlines", (*invocation).takeBinaryData),
	valued(0, "data-raw", "data", "the same, where @ means nothing", (*invocation).takeRawData),
	valued(0, "data-urlencode", "data", "the same, escaped as in a form", (*invocation).takeFormData),
	valued(0, "json", "data", "a body, with the headers for JSON", (*invocation).takeJSON),
	text('T', "upload-file", "file", "PUT a file, or with - the input", func(o *options) *string { return &o.uploadFile }),
	toggle('G', "get", "put the data in the URL's query", func(o *options) *bool { return &o.dataInQuery }),
	toggle('I', "head", "ask for the header only", func(o *options) *bool { return &o.headOnly }),
	text('u', "user", "name:password", "send basic authentication", func(o *options) *string { return &o.user }),
	text(0, "oauth2-bearer", "token", "send a bearer token", func(o *options) *string { return &o.bearer }),
	text('A', "user-agent", "name", "this client's name", func(o *options) *string { return &o.agent }),
	valued(0, "url", "url", "one more URL", (*invocation).takeURL),
	toggle('g', "globoff", "take {} and [] in a URL literally", func(o *options) *bool { return &o.takesURLsLiterally }),
	toggle('L', "location", "follow redirects", func(o *options) *bool { return &o.followsRedirects }),

	text(0, "cacert", "file", "the authority to trust", func(o *options) *string { return &o.tls.CA }),
	text('E', "cert", "file", "this client's certificate", func(o *options) *string { return &o.tls.Certificate }),
	text(0, "key", "file", "the key of that certificate", func(o *options) *string { return &o.tls.Key }),
	toggle('k', "insecure", "accept any server's certificate", func(o *options) *bool { return &o.tls.SkipVerify }),
	toggle(0, "http1.1", "do not use HTTP/2 with https", func(o *options) *bool { return &o.avoidsHTTP2 }),

	toggle('s', "silent", "print no errors", func(o *options) *bool { return &o.silent }),
	toggle('S', "show-error", "print errors in spite of -s", func(o *options) *bool { return &o.showsErrors }),
	toggle('f', "fail", "exit 22 with no body on an HTTP error", func(o *options) *bool { return &o.failsOnError }),
	toggle(0, "fail-with-body", "the same, with the body", func(o *options) *bool { return &o.failsWithBody }),
	toggle('i', "include", "print the response's header too", func(o *options) *bool { return &o.includesHeader }),
	text('D', "dump-header", "file", "write that header to a file", func(o *options) *string { return &o.headerFile }),
	toggle('v', "verbose", "show both headers on standard error", func(o *options) *bool { return &o.verbose }),
	valued('o', "output", "file", "write the body to a file", (*invocation).takeOutput),
	valued('w', "write-out", "format", "then print this, as in '%{http_code}\\n'", (*invocation).takeWriteOut),
	toggle('N', "no-buffer", "pass on each part of a stream at once", func(o *options) *bool { return &o.unbuffered }),

	seconds('m', "max-time", "give up after so long", func(o *options) *time.Duration { return &o.maxTime }),
	seconds(0, "connect-timeout", "the same, for connecting", func(o *options) *time.Duration { return &o.connectTime }),
	valued(0, "retry", "count", "try again after a timeout, or HTTP 429 or 5xx", (*invocation).takeRetries),
	seconds(0, "retry-delay", "wait so long between tries", func(o *options) *time.Duration { return &o.retryDelay }),
	toggle(0, "retry-connrefused", "also if nothing listens", func(o *options) *bool { return &o.retriesRefused }),
	toggle(0, "retry-all-errors", "also after any other error", func(o *options) *bool { return &o.retriesAll }),

	toggle('h', "help", "print this", func(o *options) *bool { return &o.showsHelp }),
	toggle('V', "version", "print the release that is modelled", func(o *options) *bool { return &o.showsVersion }),

	idle('q', "disable"), idle('4', "ipv4"), idle('#', "progress-bar"), idle(0, "no-progress-meter"),
	idle(0, "compressed"), idle(0, "tlsv1.2"), idle(0, "tlsv1.3"), idle(0, "no-keepalive"), idle(0, "basic"),
	text(0, "noproxy", "hosts", "", func(*options) *string { return new(string) }),
}

func help() string {
	var page strings.Builder
	page.WriteString("Usage: curl [options...] <url>\n")
	for _, o := range allOptions {
		spelling := "    --" + o.name
		if o.letter != 0 {
			spelling = fmt.Sprintf("-%c, --%s", o.letter, o.name)
		}
		if o.argument != "" {
			spelling += " <" + o.argument + ">"
		}
		if o.help != "" {
			fmt.Fprintf(&page, " %-32s %s\n", spelling, o.help)
		}
	}
	return page.String()
}

// parse follows curl's own rules, which no library has: a long option takes no "=", and "--no-" turns one off.
func (in *invocation) parse(args []string) error {
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		var err error
		switch {
		case word == "--":
			in.urls = append(in.urls, args...)
			return nil
		case strings.HasPrefix(word, "--"):
			args, err = in.parseLong(word[2:], args)
		case strings.HasPrefix(word, "-") && word != "-":
			args, err = in.parseLetters(word[1:], args)
		default:
			err = in.takeURL(word)
		}
		if err == nil && in.failsOnError && in.failsWithBody {
			err = errors.New("is badly used here")
		}
		if err != nil {
			return fmt.Errorf("option %s: %w", word, err)
		}
	}
	return nil
}

var errUnknownOption = refusal.Errorf("is unknown, or is not modelled by Raftarium")

func (in *invocation) parseLong(name string, args []string) (rest []string, err error) {
	for _, o := range allOptions {
		switch {
		case name == o.name:
			return in.apply(o, args)
		case name == "no-"+o.name && o.turn != nil:
			*o.turn(&in.options) = false
			return args, nil
		}
	}
	return nil, errUnknownOption
}

// parseLetters reads a word such as sSL or XPOST. A letter that has an argument takes the rest of the word, if any.
func (in *invocation) parseLetters(letters string, args []string) (rest []string, err error) {
	for i := range len(letters) {
		at := slices.IndexFunc(allOptions, func(o option) bool { return o.letter == letters[i] && o.letter != 0 })
		if at < 0 {
			return nil, errUnknownOption
		}
		o := allOptions[at]
		if attached := letters[i+1:]; o.take != nil && attached != "" {
			return args, o.take(in, attached)
		}
		if args, err = in.apply(o, args); err != nil {
			return nil, err
		}
	}
	return args, nil
}

func (in *invocation) apply(o option, args []string) (rest []string, err error) {
	switch {
	case o.turn != nil:
		*o.turn(&in.options) = true
		return args, nil
	case len(args) == 0:
		return nil, errors.New("requires parameter")
	default:
		return args[1:], o.take(in, args[0])
	}
}

func parseNumber(value string) (float64, error) {
	number, err := strconv.ParseFloat(value, 64)
	switch {
	case err != nil || math.IsNaN(number):
		return 0, errors.New("expected a proper numerical parameter")
	case number < 0:
		return 0, errors.New("expected a positive numerical parameter")
	default:
		return number, nil
	}
}

func (in *invocation) takeRetries(value string) error {
	number, err := parseNumber(value)
	if number > maxRetries {
		return refusal.Errorf("is over the limit of %d", maxRetries)
	}
	in.retries = int(number)
	return err
}

func (in *invocation) takeURL(value string) error {
	in.urls = append(in.urls, value)
	return nil
}

func (in *invocation) takeOutput(value string) error {
	in.outputFiles = append(in.outputFiles, value)
	return nil
}

func (in *invocation) takeWriteOut(value string) error {
	in.writeOut = value
	if strings.HasPrefix(value, "@") {
		in.writeOut = withoutNewlines(in.expand(value))
	}
	return nil
}

func (in *invocation) takeHeader(value string) error {
	// Each line is a header, so that no text can pass for more than the one that holds it.
	for line := range strings.Lines(in.expand(value)) {
		if len(in.headers) == maxHeaders {
			return refusal.Errorf("makes more than the limit of %d headers", maxHeaders)
		}
		in.headers = append(in.headers, strings.TrimRight(line, "\r\n"))
	}
	return nil
}

// expand returns the content of @FILE, or of the standard input for @-. Any other value stands for itself.
func (in *invocation) expand(value string) string {
	name, isFile := strings.CutPrefix(value, "@")
	switch {
	case !isFile:
		return value
	case name == "-":
		return in.ReadAll()
	}
	content, err := in.ReadFile(name)
	if err != nil {
		in.warn("Couldn't read data from file %q, this makes an empty POST.", name)
	}
	return content
}

func withoutNewlines(content string) string {
	return strings.NewReplacer("\r", "", "\n", "").Replace(content)
}

func (in *invocation) takeData(value string) error {
	if strings.HasPrefix(value, "@") {
		value = withoutNewlines(in.expand(value))
	}
	return in.takeRawData(value)
}

func (in *invocation) takeBinaryData(value string) error { return in.takeRawData(in.expand(value)) }

func (in *invocation) takeRawData(value string) error { return in.addData("&", value) }

// takeFormData reads CONTENT, NAME=CONTENT or NAME@FILE.
func (in *invocation) takeFormData(value string) error {
	name, content, hasName := strings.Cut(value, "=")
	if at := strings.IndexByte(value, '@'); !hasName && at >= 0 {
		name, content = value[:at], in.expand(value[at:])
	} else if !hasName {
		name, content = "", value
	}
	if name != "" {
		name += "="
	}
	return in.takeRawData(name + url.QueryEscape(content))
}

func (in *invocation) takeJSON(value string) error {
	in.isJSON = true
	return in.addData("", in.expand(value))
}

func (in *invocation) addData(separator, value string) error {
	if in.data == nil {
		in.data, separator = &strings.Builder{}, ""
	}
	if in.data.Len()+len(separator)+len(value) > maxBodyBytes {
		return refusal.Errorf("makes a body over the limit of %d MiB", maxBodyBytes>>20)
	}
	in.Spend(len(value))
	in.data.WriteString(separator)
	in.data.WriteString(value)
	return nil
}
