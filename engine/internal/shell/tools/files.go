package tools

import (
	"cmp"
	"io"
	"path"
	"regexp"
	"strings"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/shell"
)

// fileSteps is the work of one call on the disk.
const fileSteps = 500

func cat(p *shell.Process) int {
	flags := newFlags()
	numbered := flags.BoolP("number", "n", false, "number the lines")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	number := 0
	return eachLine(p, flags.Args(), func(line string) bool {
		if *numbered {
			number++
			p.Printf("%6d\t", number)
		}
		p.Printf("%s", line)
		return true
	})
}

// eachOperand does something to each name, and returns the worst status.
func eachOperand(p *shell.Process, names []string, act func(name string) int) (status int) {
	if len(names) == 0 {
		return p.Fail(1, "missing operand")
	}
	for _, name := range names {
		p.Spend(fileSteps + len(name))
		status = max(status, act(name))
	}
	return status
}

func mkdir(p *shell.Process) int {
	flags := newFlags()
	parents := flags.BoolP("parents", "p", false, "make the folders above too, and accept one that exists")
	verbose := flags.BoolP("verbose", "v", false, "name each folder made")
	flags.StringP("mode", "m", "", "accepted; folders have no permissions")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	create := func(name string) int {
		if err := p.Files.MakeDirectory(name); err != nil {
			return failOn(p, err, "cannot create directory '%s'", name)
		}
		if *verbose {
			p.Printf("mkdir: created directory '%s'\n", name)
		}
		return 0
	}
	return eachOperand(p, flags.Args(), func(name string) int {
		if !*parents {
			return create(name)
		}
		for end := 1; end < len(name); end++ {
			if name[end] != '/' {
				continue
			}
			p.Spend(fileSteps + end)
			if !p.Files.Exists(name[:end]) && create(name[:end]) != 0 {
				return 1
			}
			if !p.Files.IsDirectory(name[:end]) {
				return failOn(p, files.ErrNotDirectory, "cannot create directory '%s'", name[:end])
			}
		}
		if p.Files.IsDirectory(name) {
			return 0
		}
		return create(name)
	})
}

func rm(p *shell.Process) int {
	flags := newFlags()
	recursive := flags.BoolP("recursive", "r", false, "remove folders")
	flags.BoolVarP(recursive, "Recursive", "R", false, "the same as -r")
	force := flags.BoolP("force", "f", false, "pass over missing files")
	empty := flags.BoolP("dir", "d", false, "remove empty folders")
	verbose := flags.BoolP("verbose", "v", false, "name each file removed")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	if flags.NArg() == 0 && *force {
		return 0
	}
	return eachOperand(p, flags.Args(), func(name string) int {
		info, err := p.Files.Stat(name)
		switch base := path.Base(name); {
		case err != nil && *force:
			return 0
		case err != nil:
		case info.IsDirectory && !*recursive && !*empty:
			err = files.ErrIsDirectory
		case base == "." || base == "..":
			return p.Fail(1, "refusing to remove '.' or '..' directory: skipping '%s'", name)
		case !*recursive && len(p.Files.List(name)) > 0:
			err = files.ErrNotEmpty
		case p.Files.Absolute(name) == "/":
			p.Fail(1, "it is dangerous to operate recursively on '/'")
			return p.Fail(1, "use --no-preserve-root to override this failsafe")
		default:
			if *verbose {
				sayRemoved(p, name)
			}
			err = p.Files.Remove(name, true)
		}
		if err != nil {
			return failOn(p, err, "cannot remove '%s'", name)
		}
		return 0
	})
}

func sayRemoved(p *shell.Process, name string) {
	if !p.Files.IsDirectory(name) {
		p.Printf("removed '%s'\n", name)
		return
	}
	for _, entry := range list(p, name) {
		sayRemoved(p, below(name, entry))
	}
	p.Printf("removed directory '%s'\n", name)
}

// list is Files.List, and counts the work. Every walk of a tree goes through it.
func list(p *shell.Process, folder string) []string {
	p.CheckDepth(folder)
	names := p.Files.List(folder)
	p.Spend((len(names) + 1) * (fileSteps + len(folder)))
	return names
}

// below joins a name to a folder as it was typed, which is how the tools print paths.
func below(folder, name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }

func rmdir(p *shell.Process) int {
	flags := newFlags()
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	return eachOperand(p, flags.Args(), func(name string) int {
		info, err := p.Files.Stat(name)
		switch {
		case err != nil:
		case !info.IsDirectory:
			err = files.ErrNotDirectory
		case len(list(p, name)) > 0:
			err = files.ErrNotEmpty
		default:
			err = p.Files.Remove(name, true)
		}
		if err != nil {
			return failOn(p, err, "failed to remove '%s'", name)
		}
		return 0
	})
}

func touch(p *shell.Process) int {
	flags := newFlags()
	onlyExisting := flags.BoolP("no-create", "c", false, "make no file")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	return eachOperand(p, flags.Args(), func(name string) int {
		if p.Files.IsDirectory(name) || *onlyExisting && !p.Files.Exists(name) {
			return 0
		}
		file, err := p.Files.Open(name, true)
		if err == nil {
			_, err = file.Write(nil) // This dates the file.
		}
		if err != nil {
			return failOn(p, err, "cannot touch '%s'", name)
		}
		return 0
	})
}

var accessOption = regexp.MustCompile(`^-[Rfh]+$|^--recursive$|^--$`)

// changeAccess is chmod, chown and chgrp. Files have no modes or owners, so it only checks that they exist.
func changeAccess(p *shell.Process) int {
	var operands []string
	for _, arg := range p.Args[1:] {
		switch {
		case accessOption.MatchString(arg):
		case strings.HasPrefix(arg, "-") && strings.Trim(arg, "-rwxXst") != "": // A mode can look like an option.
			return p.Refuse(shell.StatusUsage, "the option %s is not supported", arg)
		default:
			operands = append(operands, arg)
		}
	}
	if len(operands) == 1 {
		return p.Fail(1, "missing operand after '%s'", operands[0])
	}
	return eachOperand(p, operands[min(1, len(operands)):], func(name string) int {
		if _, err := p.Files.Stat(name); err != nil {
			return failOn(p, err, "cannot access '%s'", name)
		}
		return 0
	})
}

// create opens a file for a tool's output.
func create(p *shell.Process, name string, keep bool) (io.Writer, error) {
	p.Spend(fileSteps + len(name))
	switch name {
	case "/dev/stdout":
		return p.Out, nil
	case "/dev/stderr":
		return p.Err, nil
	default:
		return p.Files.Open(name, keep)
	}
}

func tee(p *shell.Process) (status int) {
	flags := newFlags()
	keep := flags.BoolP("append", "a", false, "add to the files")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	outputs := make([]io.Writer, flags.NArg())
	fail := func(i int, err error) {
		if err != nil {
			status, outputs[i] = failOn(p, err, "%s", flags.Arg(i)), io.Discard
		}
	}
	for i, name := range flags.Args() {
		var err error
		outputs[i], err = create(p, name, *keep)
		fail(i, err)
	}
	for chunk := range chunks(p, p.In) {
		p.Printf("%s", chunk)
		for i, output := range outputs {
			p.Spend(shell.ItemSteps + len(chunk))
			_, err := io.WriteString(output, chunk)
			fail(i, err)
		}
	}
	return status
}

var templateLetters = regexp.MustCompile(`(X{3,})[^X/]*$`)

func mktemp(p *shell.Process) int {
	flags := newFlags()
	folder := flags.BoolP("directory", "d", false, "make a folder")
	dry := flags.BoolP("dry-run", "u", false, "only print a name")
	parent := flags.StringP("tmpdir", "p", "", "the folder to make it in")
	temporary := flags.BoolP("temporary", "t", false, "make it in $TMPDIR or /tmp")
	suffix := flags.String("suffix", "", "text after the name")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	template := cmp.Or(flags.Arg(0), "tmp.XXXXXXXXXX")
	if flags.NArg() == 0 || *temporary || *parent != "" {
		template = below(cmp.Or(*parent, p.Getenv("TMPDIR"), "/tmp"), template)
	}
	at := templateLetters.FindStringSubmatchIndex(template)
	if at == nil {
		return p.Fail(1, "too few X's in template '%s'", template)
	}
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	name := []byte(template + *suffix)
	for taken := true; taken; taken = p.Files.Exists(string(name)) {
		p.Spend(fileSteps + len(name))
		for i := at[2]; i < at[3]; i++ {
			name[i] = letters[p.Random(len(letters))]
		}
	}
	var err error
	kind := "file"
	switch {
	case *dry:
	case *folder:
		kind, err = "directory", p.Files.MakeDirectory(string(name))
	default:
		err = p.Files.Write(string(name), "")
	}
	if err != nil {
		return failOn(p, err, "failed to create %s via template '%s'", kind, template)
	}
	p.Printf("%s\n", name)
	return 0
}

func basename(p *shell.Process) int {
	flags := newFlags()
	flags.SetInterspersed(false)
	several := flags.BoolP("multiple", "a", false, "take several names")
	suffix := flags.StringP("suffix", "s", "", "an ending to remove")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	names := flags.Args()
	if !*several && *suffix == "" && len(names) > 1 {
		if len(names) > 2 {
			return p.Fail(1, "extra operand '%s'", names[2])
		}
		names, *suffix = names[:1], names[1]
	}
	return eachOperand(p, names, func(name string) int {
		if name != "" {
			name = path.Base(name)
		}
		p.Printf("%s\n", cmp.Or(strings.TrimSuffix(name, *suffix), name))
		return 0
	})
}

func dirname(p *shell.Process) int {
	flags := newFlags()
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	return eachOperand(p, flags.Args(), func(name string) int {
		top := "."
		if path.IsAbs(name) {
			top = "/"
		}
		folder, _ := path.Split(strings.TrimRight(name, "/"))
		p.Printf("%s\n", cmp.Or(strings.TrimRight(folder, "/"), top))
		return 0
	})
}
