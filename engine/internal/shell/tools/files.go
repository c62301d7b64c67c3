package tools

import (
	"raftarium/engine/internal/shell"
)

func cat(p *shell.Process) int {
	flags := newFlags()
	if !parse(p, flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	return eachLine(p, flags.Args(), func(line string) bool {
		p.Printf("%s", line)
		return true
	})
}

func ls(p *shell.Process) (status int) {
	flags := newFlags()
	flags.BoolP("one", "1", true, "one name a line, as always")
	if !parse(p, flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	names := flags.Args()
	if len(names) == 0 {
		names = []string{"."}
	}
	for _, name := range names {
		if p.Files.IsDirectory(name) {
			if len(names) > 1 {
				p.Printf("%s:\n", name)
			}
			for _, entry := range p.Files.List(name) {
				p.Printf("%s\n", entry)
			}
		} else if _, err := p.ReadFile(name); err != nil {
			status = p.Fail(shell.StatusUsage, "cannot access '%s': %v", name, err)
		} else {
			p.Printf("%s\n", name)
		}
	}
	return status
}

func rm(p *shell.Process) (status int) {
	flags := newFlags()
	recursive := flags.BoolP("recursive", "r", false, "remove directories")
	force := flags.BoolP("force", "f", false, "pass over missing files")
	if !parse(p, flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	if flags.NArg() == 0 && !*force {
		return p.Fail(1, "missing operand")
	}
	for _, name := range flags.Args() {
		if err := p.Files.Remove(name, *recursive); err != nil && (!*force || p.Files.IsDirectory(name)) {
			status = p.Fail(1, "cannot remove '%s': %v", name, err)
		}
	}
	return status
}
