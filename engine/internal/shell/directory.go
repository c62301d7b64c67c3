package shell

import (
	"slices"

	"raftarium/engine/internal/files"
)

func cd(p *Process) int {
	scope := p.runner.scope
	// There are no links, so -L and -P are the same.
	args := slices.DeleteFunc(p.Args[1:], func(arg string) bool { return arg == "-L" || arg == "-P" || arg == "--" })
	if len(args) > 1 {
		return p.Fail(1, "too many arguments")
	}
	target, back := scope.Get("HOME").Str, false
	if len(args) == 1 {
		target, back = args[0], args[0] == "-"
	}
	if back {
		target = scope.Get("OLDPWD").Str
		if target == "" {
			return p.Fail(1, "OLDPWD not set")
		}
	}
	info, err := scope.files.Stat(scope.files.Absolute(target))
	if err == nil && !info.IsDirectory {
		err = files.ErrNotDirectory
	}
	if err != nil {
		return p.Fail(1, "%s: %v", target, err)
	}
	scope.assign("OLDPWD", scope.files.Directory())
	scope.files = scope.files.In(target)
	scope.assign("PWD", scope.files.Directory())
	if back {
		return pwd(p)
	}
	return 0
}

func pwd(p *Process) int {
	p.Printf("%s\n", p.runner.scope.files.Directory())
	return 0
}
