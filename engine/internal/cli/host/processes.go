package host

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/shell"
)

const maxPatternBytes = 1000

func nameOf(process *machine.Process) string { return path.Base(process.Args[0]) }

// search is the command line of pgrep, or of one of its kin.
type search struct {
	signal  machine.Signal
	letters string
	pattern string
}

func parseSearch(p *shell.Process) (s search, ok bool) {
	args := p.Args[1:]
	s.signal = machine.SIGTERM
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		option := args[0][1:]
		if (option == "s" && p.Args[0] == "killall" || option == "-signal") && len(args) > 1 {
			args = args[1:]
			option = args[0]
		}
		if option == "u" && len(args) > 1 { // There is one user.
			args = args[1:]
		} else if signal, isSignal := machine.ParseSignal(option); isSignal {
			s.signal = signal
		} else if strings.Trim(option, "acflnoxq") == "" {
			s.letters += option
		} else {
			p.Refuse(0, "the option %s is not supported", args[0])
			return s, false
		}
	}
	if len(args) != 1 || len(args[0]) > maxPatternBytes {
		p.Refuse(0, "expected one name or pattern, of at most %d bytes", maxPatternBytes)
		return s, false
	}
	s.pattern = args[0]
	if p.Args[0] == "pidof" || p.Args[0] == "killall" {
		s.pattern, s.letters = regexp.QuoteMeta(path.Base(s.pattern)), "x"
	}
	if strings.Contains(s.letters, "x") {
		s.pattern = "^(?:" + s.pattern + ")$"
	}
	return s, true
}

// pgrep is also pkill, pidof and killall, which differ only in what they do with a match.
func (h programs) pgrep(p *shell.Process) int {
	s, ok := parseSearch(p)
	if !ok {
		return shell.StatusUsage
	}
	pattern, err := regexp.Compile(s.pattern)
	if err != nil {
		return p.Fail(shell.StatusUsage, "%v", err)
	}
	// A script may begin by killing whatever is left from before, and then start its own.
	if p.Args[0] == "pgrep" || p.Args[0] == "pidof" {
		if err := h.ExpectService(p, p.Args[len(p.Args)-1]); err != nil {
			return p.Refuse(1, "%v", err)
		}
	}
	found := slices.DeleteFunc(p.Machine().Processes(), func(process *machine.Process) bool {
		text := nameOf(process)
		if strings.Contains(s.letters, "f") {
			text = strings.Join(process.Args, " ")
		}
		p.Spend(len(text) * len(s.pattern))
		return !pattern.MatchString(text)
	})
	if strings.Contains(s.letters, "n") {
		found = found[max(0, len(found)-1):]
	} else if strings.Contains(s.letters, "o") {
		found = found[:min(1, len(found))]
	}
	if strings.Contains(s.letters, "c") {
		p.Printf("%d\n", len(found))
	}
	switch {
	case len(found) == 0 && p.Args[0] == "killall":
		p.Errorf("%s: no process found\n", p.Args[len(p.Args)-1])
		return 1
	case len(found) == 0:
		return 1
	}
	s.act(p, found)
	return 0
}

func (s search) act(p *shell.Process, found []*machine.Process) {
	var ids []string
	for _, process := range found {
		switch {
		case p.Args[0] == "pidof":
			ids = slices.Insert(ids, 0, strconv.Itoa(process.PID))
		case p.Args[0] != "pgrep":
			process.Signal(s.signal)
		case strings.Contains(s.letters, "c"):
		case strings.Contains(s.letters, "a"):
			p.Printf("%d %s\n", process.PID, strings.Join(process.Args, " "))
		case strings.Contains(s.letters, "l"):
			p.Printf("%d %s\n", process.PID, nameOf(process))
		default:
			p.Printf("%d\n", process.PID)
		}
	}
	if ids != nil {
		p.Printf("%s\n", strings.Join(ids, " "))
	}
}
