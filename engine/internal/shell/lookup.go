package shell

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const (
	// programFolder is where `which` says that the programs are.
	programFolder = "/usr/bin"
	// scriptFolder is searched for scripts before the folders of $PATH.
	scriptFolder = "/usr/local/bin"
)

var errWrappers = fmt.Errorf("the command is nested too deeply: the limit is %d programs that run each other",
	maxWrappers)

// unmodelled says why the shell lacks the programs that runbooks often name. They are not among the shell's
// programs, so a block of a page that needs only these is still skipped.
var unmodelled = []struct{ names, reason string }{
	{"vi vim nano emacs ed", "editors are not modelled; write a file with `cat >FILE <<EOF`, or change it with `sed -i`"},
	{"apt apt-get aptitude dpkg yum dnf rpm zypper apk pacman brew snap pip pip3 npm",
		"package managers are not modelled; etcd, Consul and their clients are installed already"},
	{"docker docker-compose podman nerdctl ctr crictl rkt",
		"containers are not modelled; run the container's command by itself"},
	{"cfssl cfssljson easyrsa certstrap", "cryptography is not modelled; make certificates with openssl or kubeadm"},
	{"kubectl kubelet helm oc minikube kind", "Kubernetes is not modelled; run the etcdctl command by itself"},
	{"getopts pushd popd dirs ulimit umask disown fg bg", "this shell does not support that builtin"},
}

// realBuiltins are the programs that bash has built in.
var realBuiltins = strings.Fields(". : [ alias break cd command continue declare echo eval exec exit export " +
	"false help jobs kill let local mapfile printf pwd read readarray readonly return set shift shopt source test " +
	"trap true type typeset unalias unset wait")

// execute runs a program or a script. Any path before a program's name is passed over, as people paste ./etcdctl.
func (r *runner) execute(args []string, env map[string]string) (status int) {
	defer r.recoverCommand(&status)
	name := path.Base(args[0])
	program, ok := r.shell.programs[name]
	if !ok || strings.Contains(args[0], "/") {
		if file := r.findScript(args[0]); file != "" {
			// A file that has a program's name hides it only if it says that it is a script.
			if text, _ := r.readFile(file); !ok || strings.HasPrefix(text, "#!") {
				name, ok = file, true
				program.Run = func(p *Process) int { return p.runFile(text) }
			}
		}
	}
	if !ok {
		r.count(20 * statementSteps)
		r.refuse(fmt.Errorf("%s: %s", args[0], r.shell.whyMissing(name)))
		return StatusNotFound
	}
	r.wrappers++
	defer func() { r.wrappers-- }()
	if r.wrappers > maxWrappers {
		return r.abort(errWrappers)
	}
	args = append([]string{name}, args[1:]...)
	if r.shell.OnStart != nil {
		r.shell.OnStart(args)
	}
	return program.Run(&Process{Args: args, Streams: r.Streams, Task: r.task, Files: r.scope.files, runner: r, env: env})
}

// findScript returns the file that a command's name stands for, or "".
func (r *runner) findScript(name string) string {
	isFile := func(name string) bool { return r.scope.files.Exists(name) && !r.scope.files.IsDirectory(name) }
	if strings.Contains(name, "/") {
		if isFile(name) {
			return name
		}
		return ""
	}
	for folder := range strings.SplitSeq(scriptFolder+":"+r.scope.Get("PATH").Str, ":") {
		r.count(len(folder) + len(name))
		if folder != "" && isFile(folder+"/"+name) {
			return folder + "/" + name
		}
	}
	return ""
}

func (s *Shell) whyMissing(name string) string {
	for _, kind := range unmodelled {
		if slices.Contains(strings.Fields(kind.names), name) {
			return kind.reason
		}
	}
	const shortestGuess = 5 // any two short words are a couple of edits apart
	if near := Suggest(name, slices.Sorted(maps.Keys(s.programs))); len(near) > 0 && len(name) >= shortestGuess {
		return fmt.Sprintf("command not found (did you mean %s?)", strings.Join(near, " or "))
	}
	return "command not found (`help` lists the commands)"
}

func (s *Shell) isProgramPath(name string) bool {
	return path.Dir(name) == programFolder && s.Has(path.Base(name))
}

// findProgram returns the path of a program or a script, or "".
func (r *runner) findProgram(name string) string {
	if r.shell.Has(name) || r.shell.isProgramPath(name) {
		return path.Join(programFolder, path.Base(name))
	}
	return r.findScript(name)
}

// meaning is what a command's name stands for, in the words of `type -t`, `command -v` and `type`.
type meaning struct{ kind, short, long string }

func (r *runner) meaningOf(name string) (found meaning, ok bool) {
	if text, isAlias := r.scope.aliases[name]; isAlias {
		return meaning{"alias", "alias " + name + "=" + singleQuoted(text), "aliased to `" + text + "'"}, true
	}
	if _, isFunction := r.scope.functions[name]; isFunction {
		return meaning{"function", name, "a function"}, true
	}
	if slices.Contains(realBuiltins, name) {
		return meaning{"builtin", name, "a shell builtin"}, true
	}
	file := r.findProgram(name)
	return meaning{"file", file, file}, file != ""
}

func describe(p *Process) (status int) {
	var kindOnly, pathOnly bool
	names, ok := parseOptions(p, func(flags *pflag.FlagSet) {
		flags.BoolVarP(&kindOnly, "kind", "t", false, "print only alias, function, builtin or file")
		flags.BoolVarP(&pathOnly, "path", "p", false, "print only a file's path")
		flags.BoolVarP(&pathOnly, "Path", "P", false, "the same as -p")
	})
	if !ok {
		return StatusUsage
	}
	for _, name := range names {
		switch found, ok := p.runner.meaningOf(name); {
		case !ok && (kindOnly || pathOnly):
			status = 1
		case !ok:
			status = p.Fail(1, "%s: not found", name)
		case kindOnly:
			p.Printf("%s\n", found.kind)
		case !pathOnly:
			p.Printf("%s is %s\n", name, found.long)
		case found.kind == "file":
			p.Printf("%s\n", found.short)
		}
	}
	return status
}

func command(p *Process) int {
	var find bool
	args, ok := parseOptions(p, func(flags *pflag.FlagSet) {
		flags.BoolVarP(&find, "find", "v", false, "print what the name stands for")
	})
	switch {
	case !ok:
		return StatusUsage
	case len(args) == 0:
		return 0
	case !find:
		return p.runner.execute(args, p.env)
	}
	status := 1
	for _, name := range args {
		if found, ok := p.runner.meaningOf(name); ok {
			p.Printf("%s\n", found.short)
			status = 0
		}
	}
	return status
}

func which(p *Process) int {
	names, ok := parseOptions(p, func(*pflag.FlagSet) {})
	if !ok {
		return StatusUsage
	}
	all := len(names) > 0
	for _, name := range names {
		if file := p.runner.findProgram(name); file != "" {
			p.Printf("%s\n", file)
		} else {
			all = false
		}
	}
	return statusOf(all)
}
