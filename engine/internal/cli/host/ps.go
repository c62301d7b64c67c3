package host

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const mostColumns = 16

var errPSUsage = errors.New("usage: ps [aux|-ef] [-p PID,...] [-C NAME,...] [-o pid,comm,cmd,args] [--no-headers]")

var psHeadings = map[string]string{"pid": "PID", "comm": "COMMAND", "cmd": "CMD", "args": "COMMAND", "command": "COMMAND"}

// listing is the command line of ps.
type listing struct {
	letters              string
	pids, names, columns []string
	noHeading            bool
}

func parseListing(args []string) (l listing, err error) {
	lists := map[byte]*[]string{'p': &l.pids, 'C': &l.names, 'o': &l.columns}
	for ; len(args) > 0; args = args[1:] {
		word := args[0]
		if word == "--no-headers" {
			l.noHeading = true
			continue
		}
		if _, err := strconv.Atoi(word); err == nil {
			l.pids = append(l.pids, word)
			continue
		}
		rest := strings.TrimLeft(word, "-Aaefuwx")
		l.letters += strings.TrimSuffix(word, rest)
		if rest == "" {
			continue
		}
		list, value := lists[rest[0]], rest[1:]
		if value == "" && len(args) > 1 {
			args = args[1:]
			value = args[0]
		}
		if list == nil || value == "" {
			return l, errPSUsage
		}
		*list = append(*list, strings.Split(value, ",")...)
	}
	if len(l.columns) > mostColumns {
		return l, errPSUsage
	}
	for _, column := range l.columns {
		if psHeadings[strings.TrimSuffix(column, "=")] == "" {
			return l, errPSUsage
		}
	}
	return l, nil
}

// choose returns the servers that were asked for. A job of the shell is found only by its number.
func (l listing) choose(p *shell.Process) []*machine.Process {
	found := slices.DeleteFunc(p.Machine().Processes(), func(process *machine.Process) bool {
		isNamed := slices.Contains(l.pids, strconv.Itoa(process.PID)) || slices.Contains(l.names, nameOf(process))
		return !isNamed && len(l.pids)+len(l.names) > 0
	})
	for _, text := range l.pids {
		pid, _ := strconv.Atoi(text) // No job has the number 0.
		isListed := slices.ContainsFunc(found, func(process *machine.Process) bool { return process.PID == pid })
		if args := strings.Fields(p.JobCommand(pid)); len(args) > 0 && !isListed {
			found = append(found, &machine.Process{Invocation: machine.Invocation{PID: pid, Args: args}})
		}
	}
	return found
}

// layout returns the heading, and the format of a row. That takes the ID, the start, the command and the name.
func (l listing) layout() (heading, row string) {
	switch {
	case l.columns != nil:
		return l.chosenLayout()
	case strings.Contains(l.letters, "u"):
		return "USER         PID %CPU %MEM    VSZ   RSS TTY      STAT START   TIME COMMAND",
			"root     %7[1]d    -    -      -     - ?        Ssl  %[2]s   0:00 %[3]s"
	case strings.Contains(l.letters, "f"):
		return "UID          PID    PPID  C STIME TTY          TIME CMD",
			"root     %7[1]d       1  0 %[2]s ?        00:00:00 %[3]s"
	default:
		return "    PID TTY          TIME CMD", "%7[1]d ?        00:00:00 %[4]s"
	}
}

func (l listing) chosenLayout() (heading, row string) {
	for _, column := range l.columns {
		title := psHeadings[column] // With "=" after it, a column has none.
		switch strings.TrimSuffix(column, "=") {
		case "pid":
			heading, row = heading+fmt.Sprintf("%7s ", title), row+"%7[1]d "
		case "comm":
			heading, row = heading+fmt.Sprintf("%-15s ", title), row+"%-15[4]s "
		default:
			heading, row = heading+title+" ", row+"%[3]s "
		}
	}
	return strings.TrimRight(heading, " "), row
}

// ps lists only servers, since the shell's own commands are not processes. `jobs` lists those.
func (h programs) ps(p *shell.Process) int {
	l, err := parseListing(p.Args[1:])
	if err == nil && l.pids == nil {
		err = h.ExpectService(p, "etcd")
	}
	if err != nil {
		return p.Refuse(1, "%v", err)
	}
	heading, row := l.layout()
	if heading != "" && !l.noHeading {
		p.Printf("%s\n", heading)
	}
	found := l.choose(p)
	for _, process := range found {
		started := sim.Epoch.Add(process.Started).Format("15:04")
		line := fmt.Sprintf(row, process.PID, started, strings.Join(process.Args, " "), nameOf(process))
		p.Printf("%s\n", strings.TrimRight(line, " "))
	}
	if len(found) == 0 && len(l.pids)+len(l.names) > 0 {
		return 1
	}
	return 0
}
