// Package host has the programs that act on machines: ssh, scp, hostname, and those that find and signal processes.
package host

import (
	"errors"
	"path"
	"strings"
	"time"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/shell"
)

const (
	statusSSH = 255
	// connecting is how long a login takes.
	connecting = 50 * time.Millisecond
	mostListed = 8
)

// Run is what these programs need of the rest of a run.
type Run interface {
	// ExpectHost comes before a login to a host that no machine has. It may make one, or refuse the host.
	ExpectHost(p *shell.Process, host string) error
	// ExpectService comes before a program looks for a server on its machine. It may start a cluster.
	ExpectService(p *shell.Process, name string) error
}

type programs struct{ Run }

// Programs returns the programs by name.
func Programs(run Run) map[string]shell.Program {
	h := programs{run}
	return map[string]shell.Program{
		"ssh":      {Summary: "run a command on another machine, or log in to it", Run: h.ssh},
		"scp":      {Summary: "copy files between machines (-r)", Run: h.scp},
		"hostname": {Summary: "print the machine's name, or with -i its address", Run: hostname},
		"ps":       {Summary: "list the machine's servers (-p -C -o)", Run: h.ps},
		"pgrep":    {Summary: "print the process IDs of servers (-f -a -l -x -c -n -o)", Run: h.pgrep},
		"pkill":    {Summary: "signal servers by name (-SIGNAL -f -x)", Run: h.pgrep},
		"pidof":    {Run: h.pgrep},
		"killall":  {Run: h.pgrep},
	}
}

// skipOptions returns the arguments after the options, and the letters of those that take no value. Options that
// only concern keys, users and ports change nothing here.
func skipOptions(args []string, switches, valued string) (rest []string, letters string, err error) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		word := args[0][1:]
		args = args[1:]
		if word == "-" {
			break
		}
		for i, letter := range word {
			if strings.ContainsRune(switches, letter) {
				letters += string(letter)
				continue
			}
			if !strings.ContainsRune(valued, letter) {
				return nil, "", errors.New("the option -" + string(letter) + " is not supported")
			}
			if i == len(word)-1 && len(args) > 0 {
				args = args[1:]
			}
			break
		}
	}
	return args, letters, nil
}

func (h programs) ssh(p *shell.Process) int {
	const switches, valued = "46AaCqTtvxXn", "FiJlop"
	args, letters, err := skipOptions(p.Args[1:], switches, valued)
	if err != nil {
		return p.Refuse(statusSSH, "%v", err)
	}
	if len(args) == 0 {
		return p.Refuse(statusSSH, "usage: ssh [USER@]HOST [COMMAND...]")
	}
	command, more, err := skipOptions(args[1:], switches, valued)
	if err != nil {
		return p.Refuse(statusSSH, "%v", err)
	}
	remote, err := h.connect(p, args[0])
	if err != nil {
		return p.Refuse(statusSSH, "%v", err)
	}
	if strings.Contains(letters+more, "n") {
		p.In = shell.TextInput("")
	}
	switch {
	case len(command) > 0:
		return p.RunOn(remote, strings.Join(command, " "))
	case !p.HasTerminal():
		return p.RunOn(remote, p.ReadAll())
	}
	if err := p.LogIn(remote); err != nil {
		return p.Refuse(statusSSH, "%v", err)
	}
	return 0
}

// connect returns the machine at [USER@]HOST. Any host is a machine, so one that is new is made.
func (h programs) connect(p *shell.Process, destination string) (*machine.Machine, error) {
	host, network := destination[strings.LastIndexByte(destination, '@')+1:], p.Machine().Network
	p.Task.Sleep(connecting)
	if machine.IsLoopback(host) {
		return p.Machine(), nil
	}
	if network.Find(host) == nil {
		if err := h.ExpectHost(p, host); err != nil {
			return nil, err
		}
	}
	if known := network.Find(host); known != nil {
		return known, nil
	}
	var others []string
	for _, m := range network.Machines() {
		if hosts := m.Hosts(); len(hosts) > 0 && len(others) < mostListed {
			others = append(others, strings.Join(hosts, " or "))
		}
	}
	made, err := network.Provide(host)
	if err == nil && len(others) > 0 {
		p.Assume("%s is a new machine, with an empty disk. The others are %s", host, strings.Join(others, "; "))
	}
	return made, err
}

// place is a path on some machine.
type place struct {
	disk files.FS
	name string
}

// locate reads PATH or [USER@]HOST:PATH.
func (h programs) locate(p *shell.Process, word string) (place, error) {
	host, name, isRemote := strings.Cut(word, ":")
	if !isRemote || strings.Contains(host, "/") {
		return place{p.Files, word}, nil
	}
	remote, err := h.connect(p, host)
	if err != nil {
		return place{}, err
	}
	if name == "" || name == "~" || strings.HasPrefix(name, "~/") {
		name = files.Home + "/" + strings.TrimPrefix(name, "~")
	}
	return place{remote.Home(), name}, nil
}

func (h programs) scp(p *shell.Process) (status int) {
	args, letters, err := skipOptions(p.Args[1:], "346BCOpqrv", "FiJloP")
	if err != nil {
		return p.Refuse(1, "%v", err)
	}
	if len(args) < 2 {
		return p.Refuse(1, "usage: scp [-r] [HOST:]SOURCE... [HOST:]TARGET")
	}
	target, err := h.locate(p, args[len(args)-1])
	if err != nil {
		return p.Refuse(statusSSH, "%v", err)
	}
	for _, word := range args[:len(args)-1] {
		source, err := h.locate(p, word)
		if err != nil {
			return p.Refuse(statusSSH, "%v", err)
		}
		for _, name := range source.matches() {
			status = max(status, copyOne(p, place{source.disk, name}, target, strings.Contains(letters, "r")))
		}
	}
	return status
}

// matches expands a pattern in the last part of a path, as the other machine's shell would.
func (at place) matches() (names []string) {
	folder, pattern := path.Split(at.name)
	for _, name := range at.disk.List(folder) {
		if matched, _ := path.Match(pattern, name); matched { // A bad pattern matches nothing.
			names = append(names, folder+name)
		}
	}
	if len(names) == 0 {
		return []string{at.name}
	}
	return names
}

func copyOne(p *shell.Process, source, target place, recursive bool) int {
	info, err := source.disk.Stat(source.name)
	switch {
	case err != nil:
		return p.Fail(1, "%s: %v", source.name, err)
	case info.IsDirectory && !recursive:
		return p.Fail(1, "%s: not a regular file", source.name)
	case target.disk.IsDirectory(target.name):
		target.name = path.Join(target.name, path.Base(source.name))
	case strings.HasSuffix(target.name, "/") && !info.IsDirectory:
		return p.Fail(1, "%s: %v", target.name, files.ErrNotExist)
	}
	if source.disk.Locate(source.name) == target.disk.Locate(target.name) {
		return 0
	}
	spend := func(bytes int) { p.Spend(shell.ItemSteps + bytes/8) }
	if err := files.Copy(source.disk, source.name, target.disk, target.name, spend); err != nil {
		p.ReportRefusal(err)
		return p.Fail(1, "%s: %v", target.name, err)
	}
	return 0
}

func hostname(p *shell.Process) int {
	m := p.Machine()
	switch option := strings.Join(p.Args[1:], " "); option {
	case "", "-f", "--fqdn":
		p.Printf("%s\n", m.Hostname())
	case "-s", "--short":
		short := m.Hostname()
		if !machine.IsIP(short) {
			short, _, _ = strings.Cut(short, ".")
		}
		p.Printf("%s\n", short)
	case "-i", "-I", "--ip-address":
		p.Printf("%s\n", m.ProvideIP())
	default:
		return p.Refuse(1, "%s is not supported; there are -s, -f and -i", option)
	}
	return 0
}
