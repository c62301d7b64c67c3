// Package curl is the HTTP client, as of release 7.88.1: the same options, messages and exit statuses.
// It knows no product. Whatever is bound at an address answers it.
package curl

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
)

const (
	version = "7.88.1"
	// The real program takes about this long to start.
	startUp = 5 * time.Millisecond
)

// These are the real program's exit statuses.
const (
	statusProtocol       = 1
	statusUsage          = 2
	statusBadURL         = 3
	statusNoHost         = 6
	statusNoConnection   = 7
	statusPartial        = 18
	statusHTTPError      = 22
	statusWriteError     = 23
	statusReadError      = 26
	statusTimedOut       = 28
	statusHandshake      = 35
	statusRedirects      = 47
	statusEmptyReply     = 52
	statusReceiveError   = 56
	statusOwnCertificate = 58
	statusUntrusted      = 60
	statusBadAuthority   = 77
)

// failure is an error with an exit status.
type failure struct {
	status  int
	message string
	// hint, if set, tells a person what the message does not.
	hint string
}

func (f *failure) Error() string { return f.message }

func fail(status int, format string, args ...any) *failure {
	return &failure{status: status, message: fmt.Sprintf(format, args...)}
}

func (f *failure) withHint(hint string) *failure {
	f.hint = hint
	return f
}

// invocation is one run of the program.
type invocation struct {
	*shell.Process
	options
	dial   client.HTTPDialer
	stdout *output
}

// Program returns curl for a shell.
func Program(dial client.HTTPDialer) shell.Program {
	const summary = "an HTTP client, for the APIs of etcd and Consul"
	return shell.Program{Summary: summary, Run: func(p *shell.Process) int {
		p.Task.Sleep(startUp)
		in := &invocation{Process: p, dial: dial, options: defaultOptions()}
		in.stdout = in.newStandardOutput()
		status := in.run()
		// A curl that is killed never gets here, and so loses what it has held back.
		_ = in.stdout.flush() // Like the real program, it takes no notice of a closed pipe.
		return status
	}}
}

func (in *invocation) run() (status int) {
	err := in.parse(in.Args[1:])
	switch {
	case err != nil:
		in.ReportRefusal(err)
		return in.failUsage("curl: " + err.Error() + "\n")
	case in.showsHelp:
		in.Printf("%s", help())
		return 0
	case in.showsVersion:
		in.Printf("curl %s (Raftarium)\nProtocols: http https\n", version)
		return 0
	case len(in.Args) == 1:
		return in.failUsage("")
	case len(in.urls) == 0:
		return in.failUsage("curl: no URL specified!\n")
	case in.headOnly && in.data != nil && !in.dataInQuery:
		in.warn("You can only select one HTTP request method! You asked for both POST ")
		in.warn("(-d, --data) and HEAD (-I, --head).")
		return statusUsage
	case in.uploadFile != "":
		status = in.readUpload()
		if status != 0 {
			return status
		}
	}
	for i, address := range in.urls {
		file := "-"
		if i < len(in.outputFiles) {
			file = in.outputFiles[i]
		}
		if status, err = in.fetch(address, file); err != nil {
			return in.Refuse(statusUsage, "%v", err)
		}
	}
	return status
}

// readUpload makes the file of -T the body. It returns an exit status.
func (in *invocation) readUpload() int {
	if in.data != nil || in.headOnly || in.dataInQuery || len(in.urls) > 1 {
		return in.Refuse(statusUsage, "-T is modelled only with one URL, and with no other body, -G or -I")
	}
	if in.uploadFile != "-" && (!in.Files.Exists(in.uploadFile) || in.Files.IsDirectory(in.uploadFile)) {
		in.failUsage(fmt.Sprintf("curl: Can't open '%s'!\n", in.uploadFile))
		in.report(fail(statusReadError, "Failed to open/read local data from file/application"))
		return statusReadError
	}
	if err := in.takeBinaryData("@" + in.uploadFile); err != nil {
		return in.Refuse(statusUsage, "option -T: %v", err)
	}
	return 0
}

func (in *invocation) failUsage(problem string) int {
	in.Errorf("%scurl: try 'curl --help' or 'curl --manual' for more information\n", problem)
	return statusUsage
}

func (in *invocation) warn(format string, args ...any) {
	if !in.silent {
		in.Errorf("Warning: %s\n", fmt.Sprintf(format, args...))
	}
}

// fetch does all the work for one URL, and returns its exit status. Its error is a refusal.
func (in *invocation) fetch(address, file string) (int, error) {
	const firstPause, longestPause = time.Second, 10 * time.Minute
	for left, backOff := in.retries, firstPause; ; left, backOff = left-1, min(2*backOff, longestPause) {
		t := in.newTransfer(address, file)
		err := t.run()
		if refusal.Is(err) {
			return 0, err
		}
		failed, _ := errors.AsType[*failure](err)
		in.report(failed)
		problem := in.worthRetrying(t.response.Status, failed)
		if problem == "" || left == 0 {
			return t.finish(failed)
		}
		pause := cmp.Or(in.retryDelay, backOff)
		in.warn("Problem %s. Will retry in %d seconds. %d retries left.", problem, pause/time.Second, left)
		in.Sleep(pause)
	}
}

func (in *invocation) report(failed *failure) {
	if failed == nil {
		return
	}
	if !in.silent || in.showsErrors {
		in.Errorf("curl: (%d) %s\n", failed.status, failed.message)
		if failed.status == statusUntrusted {
			in.Errorf("%s", untrustedAdvice)
		}
	}
	if failed.hint != "" {
		in.HintAtAddress("%s", failed.hint)
	}
}

// worthRetrying names the trouble with a transfer, if it is of a kind that --retry is for.
func (in *invocation) worthRetrying(httpStatus int, failed *failure) string {
	status := 0
	if failed != nil {
		status = failed.status
	}
	isTransient := httpStatus == client.StatusTooManyRequests ||
		httpStatus >= client.StatusServerError && httpStatus != client.StatusNotImplemented
	switch {
	case status == statusTimedOut || status == statusNoHost:
		return ": timeout"
	case status == statusNoConnection && in.retriesRefused:
		return ": connection refused"
	case isTransient && (status == 0 || status == statusHTTPError):
		return ": HTTP error"
	case status != 0 && in.retriesAll:
		return "(retrying all errors)"
	default:
		return ""
	}
}
