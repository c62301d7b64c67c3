package tools

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/shell"
)

// followInterval is how often `tail -f` looks at its files.
const followInterval = 100 * time.Millisecond

var (
	bareCount = regexp.MustCompile(`^-\d+f?$|^\+\d+$`)
	sizeForm  = regexp.MustCompile(`^(\d{1,9})(?:([kKMG])(B|iB)?|(b)|c)?$`)
)

// parseSize reads a number with one of coreutils' suffixes, such as 4K or 1MB.
func parseSize(text string) (int, bool) {
	parts := sizeForm.FindStringSubmatch(text)
	if parts == nil {
		size, err := strconv.ParseUint(text, 10, 60)
		return int(size), err == nil
	}
	size, _ := strconv.Atoi(parts[1]) // They are digits.
	unit := 1024
	if parts[3] == "B" {
		unit = 1000
	}
	if parts[2] != "" {
		for range strings.Index("KMG", strings.ToUpper(parts[2])) + 1 {
			size *= unit
		}
	}
	if parts[4] != "" {
		size *= 512
	}
	return size, true
}

// extent is what head or tail was asked for.
type extent struct {
	count          int
	inBytes        bool
	sign           byte // '+' or '-', if the count had one
	follow, titled bool
	files          []string
}

func parseExtent(p *shell.Process) (e extent, ok bool) {
	flags := newFlags()
	text := flags.StringP("lines", "n", "10", "how many lines")
	flags.StringVarP(text, "bytes", "c", "10", "how many bytes")
	quiet := flags.BoolP("quiet", "q", false, "never print the files' names")
	if p.Args[0] == "tail" {
		flags.BoolVarP(&e.follow, "follow", "f", false, "go on printing what is added")
		flags.BoolVarP(&e.follow, "follow-name", "F", false, "the same as -f")
	}
	args := slices.Clone(p.Args[1:])
	if len(args) > 0 && bareCount.MatchString(args[0]) { // The old form, as in `head -3`.
		count, follow := strings.CutSuffix(strings.TrimPrefix(args[0], "-"), "f")
		args[0], e.follow = "-n"+count, follow
	}
	if !p.ParseFlags(flags, args) {
		return e, false
	}
	e.inBytes, e.files, e.titled = flags.Changed("bytes"), orStandardInput(flags.Args()), flags.NArg() > 1 && !*quiet
	digits := *text
	if strings.IndexAny(digits, "+-") == 0 {
		e.sign, digits = digits[0], digits[1:]
	}
	e.count, ok = parseSize(digits)
	if !ok {
		p.Refuse(1, "invalid number of lines or bytes: %q", *text)
	}
	return e, ok
}

// eachInput opens the files in turn, with a title over each if there are several.
func (e extent) eachInput(p *shell.Process, visit func(name string, input shell.Input)) (status int) {
	gap := ""
	for _, name := range e.files {
		input, err := p.Open(name)
		if err != nil {
			status = failOn(p, err, "cannot open '%s' for reading", name)
			continue
		}
		if e.titled {
			p.Printf("%s==> %s <==\n", gap, name)
			gap = "\n"
		}
		visit(name, input)
	}
	return status
}

// offset is where a text is cut to have count lines or bytes before the cut, or with fromEnd after it.
func (e extent) offset(text string, count int, fromEnd bool) int {
	total := len(text)
	if !e.inBytes {
		total = strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	}
	if fromEnd {
		count = total - count
	}
	count = min(max(count, 0), total)
	if e.inBytes {
		return count
	}
	offset := 0
	for line := range strings.Lines(text) {
		if count == 0 {
			break
		}
		offset += len(line)
		count--
	}
	return offset
}

func head(p *shell.Process) int {
	e, ok := parseExtent(p)
	if !ok {
		return shell.StatusUsage
	}
	return e.eachInput(p, func(_ string, input shell.Input) {
		if e.sign == '-' {
			text := readWhole(p, input)
			p.Printf("%s", text[:e.offset(text, e.count, true)])
			return
		}
		for left := e.count; left > 0; {
			var piece string
			if e.inBytes {
				piece = p.ReadChunk(input, left)
				left -= len(piece)
			} else {
				piece = readLine(p, input)
				left--
			}
			if piece == "" {
				return
			}
			p.Printf("%s", piece)
		}
	})
}

func tail(p *shell.Process) int {
	e, ok := parseExtent(p)
	if !ok {
		return shell.StatusUsage
	}
	var followed []followedFile
	status := e.eachInput(p, func(name string, input shell.Input) {
		if e.sign == '+' && !e.inBytes && name == "-" {
			// The lines pass as they come, since a watch may be what writes them.
			for number, line := 1, readLine(p, input); line != ""; number, line = number+1, readLine(p, input) {
				if number >= e.count {
					p.Printf("%s", line)
				}
			}
			return
		}
		text := readWhole(p, input)
		if e.sign == '+' {
			p.Printf("%s", text[e.offset(text, e.count-1, false):])
		} else {
			p.Printf("%s", text[e.offset(text, e.count, true):])
		}
		if e.follow && name != "-" {
			info, _ := p.Files.Stat(name) // A device has no size, and never grows.
			followed = append(followed, followedFile{name, len(text), info.Size})
		}
	})
	if len(followed) > 0 {
		follow(p, followed, e.titled)
	}
	return status
}

type followedFile struct {
	name    string
	printed int
	size    int64
}

// follow prints what is added to files, until the program is killed.
func follow(p *shell.Process, followed []followedFile, titled bool) {
	for last := len(followed) - 1; ; {
		p.Task.Sleep(followInterval)
		for i := range followed {
			file := &followed[i]
			p.Spend(shell.ItemSteps)
			info, err := p.Files.Stat(file.name)
			if err != nil || info.Size == file.size {
				continue
			}
			text, _ := p.ReadFile(file.name) // A folder in its place counts as empty.
			if len(text) < file.printed {
				p.Fail(0, "%s: file truncated", file.name)
				file.printed = 0
			}
			if titled && i != last {
				p.Printf("\n==> %s <==\n", file.name)
			}
			p.Printf("%s", text[file.printed:])
			file.printed, file.size, last = len(text), info.Size, i
		}
	}
}
