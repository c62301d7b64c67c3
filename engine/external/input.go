package external

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/record"
)

type verb string

const (
	verbRequest verb = "request"
	verbExec    verb = "exec"
	verbSend    verb = "send"
	verbRead    verb = "read"
	verbCancel  verb = "cancel"
)

// input is one thing that a program has done. A saved run has a line for each:
//
//	TIME CALL request CLIENT MEMBER METHOD TARGET HEADER BODY
//	TIME CALL exec COMMAND
//	TIME CALL send MESSAGE
//	TIME CALL read BYTES
//	TIME CALL cancel
//
// What follows the verb is quoted as in Go, and in ASCII, so that any bytes survive any editor.
type input struct {
	at      time.Duration
	call    int64
	verb    verb
	request Request
	text    string
	bytes   int
	deliver func(Event)
}

func (r Request) toHTTP() (client.HTTPRequest, error) {
	if r.Message != nil {
		return client.HTTPRequest{Method: "POST", Path: r.Target, Header: r.Header, Message: r.Message}, nil
	}
	target, err := url.ParseRequestURI(r.Target)
	if err != nil {
		return client.HTTPRequest{}, err
	}
	request := client.HTTPRequest{
		Method: r.Method, Path: target.Path, Query: target.Query(), RawQuery: target.RawQuery, Header: r.Header, Body: r.Body,
	}
	if r.Method == MethodRPC {
		request.Method = "POST"
	}
	return request, nil
}

// body is what a replay is given. The gateway reads from it the same message that it was given in the run.
func (r Request) body() string {
	if r.Message == nil {
		return r.Body
	}
	text, _ := json.Marshal(r.Message) // Every field of a message can be written.
	return string(text)
}

func (in input) arguments() []string {
	switch r := in.request; in.verb {
	case verbRequest:
		var header strings.Builder
		for _, field := range r.Header {
			header.WriteString(field.Name + ": " + field.Value + "\n")
		}
		return []string{r.Client, r.Member, r.Method, r.Target, header.String(), r.body()}
	case verbExec, verbSend:
		return []string{in.text}
	case verbRead:
		return []string{strconv.Itoa(in.bytes)}
	default:
		return nil
	}
}

func (in input) String() string { return string(in.appendTo(nil)) }

func (in input) appendTo(text []byte) []byte {
	text = fmt.Appendf(text, "%s %d %s", record.Seconds(in.at), in.call, in.verb)
	for _, argument := range in.arguments() {
		text = appendQuoted(append(text, ' '), argument)
	}
	return text
}

// appendQuoted is strconv.AppendQuoteToASCII. It is several times quicker for printable ASCII, such as JSON.
func appendQuoted(text []byte, argument string) []byte {
	start := len(text)
	text = append(text, '"')
	for _, b := range []byte(argument) {
		if b < ' ' || b > '~' {
			return strconv.AppendQuoteToASCII(text[:start], argument)
		} else if b == '"' || b == '\\' {
			text = append(text, '\\')
		}
		text = append(text, b)
	}
	return append(text, '"')
}

var errNoInput = errors.New("it is not TIME CALL VERB, followed by that verb's quoted arguments")

func parseInput(line string) (in input, err error) {
	words := strings.SplitN(strings.TrimSpace(line)+" ", " ", 4)
	if len(words) < 4 {
		return in, errNoInput
	}
	at, timeErr := time.ParseDuration(words[0])
	call, callErr := strconv.ParseInt(words[1], 10, 64)
	arguments, err := unquoteAll(words[3])
	in = input{at: at, call: call, verb: verb(words[2])}
	isKnown := len(in.arguments()) > 0 || in.verb == verbCancel
	if errors.Join(timeErr, callErr, err) != nil || !isKnown || len(arguments) != len(in.arguments()) || at%time.Millisecond != 0 {
		return in, errNoInput
	}
	switch in.verb {
	case verbRequest:
		in.request = Request{Client: arguments[0], Member: arguments[1], Method: arguments[2], Target: arguments[3], Body: arguments[5]}
		for field := range strings.Lines(arguments[4]) {
			name, value, _ := strings.Cut(strings.TrimSuffix(field, "\n"), ": ")
			in.request.Header.Add(name, value)
		}
	case verbRead:
		in.bytes, err = strconv.Atoi(arguments[0])
	case verbExec, verbSend:
		in.text = arguments[0]
	case verbCancel:
	}
	return in, err
}

func unquoteAll(text string) (arguments []string, err error) {
	text = strings.TrimSpace(text)
	for text != "" {
		quoted, err := strconv.QuotedPrefix(text)
		if err != nil {
			return nil, err
		}
		argument, _ := strconv.Unquote(quoted) // It has just been checked.
		arguments = append(arguments, argument)
		text = strings.TrimSpace(text[len(quoted):])
	}
	return arguments, nil
}
