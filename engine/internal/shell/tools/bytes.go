package tools

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/shell"
)

func base64Tool(p *shell.Process) int {
	flags := newFlags()
	decode := flags.BoolP("decode", "d", false, "decode")
	lenient := flags.BoolP("ignore-garbage", "i", false, "pass over what is not base64")
	width := flags.UintP("wrap", "w", 76, "the length of a line, or 0 for one line with no end")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	if flags.NArg() > 1 {
		return p.Fail(1, "extra operand '%s'", flags.Arg(1))
	}
	input, err := p.Open(cmp.Or(flags.Arg(0), "-"))
	if err != nil {
		return failOn(p, err, "%s", flags.Arg(0))
	}
	if *decode {
		return decodeBase64(p, input, *lenient)
	}
	lines := &folder{process: p, width: int(min(*width, math.MaxInt32))}
	encoder := base64.NewEncoder(base64.StdEncoding, lines)
	for chunk := range chunks(p, input) {
		_, _ = io.WriteString(encoder, chunk) // A folder never fails.
	}
	_ = encoder.Close()
	if lines.column > 0 {
		p.Printf("\n")
	}
	return 0
}

// folder prints text in lines of one width, or with a width of 0 as it is.
type folder struct {
	process       *shell.Process
	width, column int
}

func (f *folder) Write(text []byte) (int, error) {
	var out []byte
	for _, c := range text {
		out = append(out, c)
		if f.width > 0 {
			f.column = (f.column + 1) % f.width
			if f.column == 0 {
				out = append(out, '\n')
			}
		}
	}
	f.process.Printf("%s", out)
	return len(text), nil
}

// decodeBase64 takes four characters at a time, so padding may come in the middle, as it does when
// several values are decoded at once.
func decodeBase64(p *shell.Process, input shell.Input, lenient bool) int {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var group, out []byte
	fail := func() int {
		if end := slices.IndexFunc(group, func(c byte) bool { return strings.IndexByte(alphabet, c) < 0 }); end >= 0 {
			group = group[:end]
		}
		out, _ = base64.RawStdEncoding.AppendDecode(out, group) // What can be read of a broken group is printed.
		p.Printf("%s", out)
		return p.Fail(1, "invalid input")
	}
	for chunk := range chunks(p, input) {
		for _, c := range []byte(chunk) {
			if c == '\n' || lenient && c != '=' && strings.IndexByte(alphabet, c) < 0 {
				continue
			}
			group = append(group, c)
			if len(group) < 4 {
				continue
			}
			longer, err := base64.StdEncoding.AppendDecode(out, group)
			if err != nil {
				return fail()
			}
			out, group = longer, group[:0]
		}
		p.Printf("%s", out)
		out = out[:0]
	}
	if len(group) > 0 {
		return fail()
	}
	return 0
}

func tr(p *shell.Process) int {
	flags := newFlags()
	flags.SetInterspersed(false)
	remove := flags.BoolP("delete", "d", false, "delete the characters of the first set")
	squeeze := flags.BoolP("squeeze-repeats", "s", false, "print a run of a character of the last set once")
	complement := flags.BoolP("complement", "c", false, "take the characters that are not in the first set")
	flags.BoolVarP(complement, "Complement", "C", false, "the same as -c")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	fewest, most := 2, 2
	if *remove != *squeeze {
		fewest = 1
	}
	if *remove && !*squeeze {
		most = 1
	}
	if flags.NArg() < fewest {
		return p.Fail(1, "missing operand")
	}
	if flags.NArg() > most {
		return p.Fail(1, "extra operand '%s'", flags.Arg(most))
	}
	from, fromErr := characterSet(p, flags.Arg(0))
	to, toErr := characterSet(p, flags.Arg(1))
	if err := cmp.Or(fromErr, toErr); err != nil {
		return p.Refuse(1, "%v", err)
	}
	if *complement {
		from = bytesWhere(func(c byte) bool { return !slices.Contains(from, c) })
	}
	translates := flags.NArg() == 2 && !*remove
	if translates && len(to) == 0 && len(from) > 0 {
		return p.Fail(1, "when not truncating set1, string2 must be non-empty")
	}
	becomes := bytesWhere(func(byte) bool { return true })
	var deleted, squeezed [256]bool
	for i, c := range from {
		deleted[c], squeezed[c] = *remove, *squeeze && flags.NArg() == 1
		if translates {
			becomes[c] = to[min(i, len(to)-1)]
		}
	}
	for _, c := range to {
		squeezed[c] = *squeeze
	}
	last := -1
	for chunk := range chunks(p, p.In) {
		var out []byte
		for _, c := range []byte(chunk) {
			if !deleted[c] && (!squeezed[becomes[c]] || int(becomes[c]) != last) {
				out, last = append(out, becomes[c]), int(becomes[c])
			}
		}
		p.Printf("%s", out)
	}
	return 0
}

func bytesWhere(wanted func(byte) bool) (set []byte) {
	for c := range 256 {
		if wanted(byte(c)) {
			set = append(set, byte(c))
		}
	}
	return set
}

const maxSetBytes = 1000

var setItem = regexp.MustCompile(`^(?:\[:\w+:\]|\[=.=\]|\[.\*\d*\])`)

// characterSet spells out the escapes, ranges and classes of one of tr's sets.
func characterSet(p *shell.Process, text string) (set []byte, err error) {
	if len(text) > maxSetBytes {
		return nil, fmt.Errorf("a set is over the limit of %d bytes", maxSetBytes)
	}
	for text != "" {
		p.Spend(256)
		if item := setItem.FindString(text); item != "" {
			class, err := regexp.Compile("[" + item + "]")
			if err != nil || !strings.HasPrefix(item, "[:") {
				return nil, fmt.Errorf("%s is not supported in a set", item)
			}
			set = append(set, bytesWhere(func(c byte) bool { return class.Match([]byte{c}) })...)
			text = text[len(item):]
			continue
		}
		var low, high byte
		low, text = cutCharacter(text)
		high = low
		if len(text) > 1 && text[0] == '-' {
			high, text = cutCharacter(text[1:])
		}
		if high < low {
			return nil, fmt.Errorf("range-endpoints of '%c-%c' are in reverse collating sequence order", low, high)
		}
		set = append(set, bytesWhere(func(c byte) bool { return low <= c && c <= high })...)
	}
	return set, nil
}

var octalEscape = regexp.MustCompile(`^\\(?:[0-3][0-7]{2}|[0-7]{1,2})`)

// cutCharacter takes the first byte of a text, or the byte that an escape of C stands for.
func cutCharacter(text string) (c byte, rest string) {
	if text[0] != '\\' || len(text) == 1 {
		return text[0], text[1:]
	}
	if escape := octalEscape.FindString(text); escape != "" {
		code, _ := strconv.ParseUint(escape[1:], 8, 8) // They are octal digits.
		return byte(code), text[len(escape):]
	}
	if at := strings.IndexByte("abfnrtv", text[1]); at >= 0 {
		return "\a\b\f\n\r\t\v"[at], text[2:]
	}
	return text[1], text[2:]
}

// blockCopy is what dd was asked for.
type blockCopy struct {
	from, to, status  string
	size, count, skip int
	appends, keeps    bool
}

func parseBlockCopy(operands []string) (blockCopy, error) {
	c := blockCopy{from: "-", to: "/dev/stdout", size: 512, count: -1}
	for _, operand := range operands {
		name, value, ok := strings.Cut(operand, "=")
		switch name {
		case "if":
			c.from = value
		case "of":
			c.to = value
		case "bs":
			c.size, ok = parseSize(value)
			ok = ok && c.size > 0
		case "count":
			c.count, ok = parseSize(value)
		case "skip":
			c.skip, ok = parseSize(value)
		case "status":
			c.status, ok = value, value == "none" || value == "noxfer" || value == "progress"
		case "conv", "iflag", "oflag":
			for flag := range strings.SplitSeq(value, ",") {
				c.appends, c.keeps = c.appends || flag == "append", c.keeps || flag == "notrunc"
				harmless := []string{"append", "notrunc", "fsync", "fdatasync", "fullblock", "direct", "dsync"}
				ok = ok && (slices.Contains(harmless, flag) || flag == "sync" && name != "conv")
			}
		default:
			ok = false
		}
		if !ok {
			return c, fmt.Errorf("the operand %s is not valid, or not supported", operand)
		}
	}
	if c.keeps && !c.appends {
		return c, errors.New("writing into the middle of a file is not supported; conv=notrunc needs oflag=append")
	}
	return c, nil
}

// dd always reads whole blocks, as with iflag=fullblock.
func dd(p *shell.Process) int {
	c, err := parseBlockCopy(p.Args[1:])
	if err != nil {
		return p.Refuse(1, "%v", err)
	}
	input, err := p.Open(c.from)
	if err != nil {
		return failOn(p, err, "failed to open '%s'", c.from)
	}
	output, err := create(p, c.to, c.keeps)
	if err != nil {
		return failOn(p, err, "failed to open '%s'", c.to)
	}
	start := p.Task.Now()
	pass := func(blocks int, to io.Writer) (passed int, err error) {
		for err == nil {
			most := shell.ChunkBytes
			if blocks >= 0 {
				most = min(blocks, math.MaxInt64/c.size)*c.size - passed
			}
			if most == 0 {
				break
			}
			chunk := p.ReadChunk(input, most)
			if chunk == "" {
				break
			}
			passed += len(chunk)
			_, err = io.WriteString(to, chunk)
		}
		return passed, err
	}
	_, _ = pass(c.skip, io.Discard)
	copied, err := pass(c.count, output)
	if err != nil {
		return failOn(p, err, "error writing '%s'", c.to)
	}
	if c.status != "none" {
		p.Errorf("%[1]d+%[2]d records in\n%[1]d+%[2]d records out\n", copied/c.size, min(copied%c.size, 1))
	}
	if c.status != "none" && c.status != "noxfer" {
		// A copy takes almost no simulated time, so a rate would mean nothing.
		p.Errorf("%d bytes copied, %g s\n", copied, (p.Task.Now() - start).Seconds())
	}
	return 0
}
