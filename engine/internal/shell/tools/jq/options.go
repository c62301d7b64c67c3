package jq

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
)

type options struct {
	program                    string
	files                      []string
	nullInput, rawInput, slurp bool
	rawOutput, exitStatus      bool
	style                      style
	ending                     string
	// names and values are the program's variables.
	names  []string
	values []any
}

// parseArguments reads the command line. If that is all there is to do, it says so and gives the status.
func (c *command) parseArguments() (status int, done bool) {
	p := c.process
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVarP(&c.nullInput, "null-input", "n", false, "run once, on null")
	flags.BoolVarP(&c.rawInput, "raw-input", "R", false, "read lines of text")
	flags.BoolVarP(&c.slurp, "slurp", "s", false, "read all inputs as one")
	flags.BoolVarP(&c.rawOutput, "raw-output", "r", false, "print strings without quotes")
	flags.BoolVarP(&c.exitStatus, "exit-status", "e", false, "fail if the last result is false or null")
	flags.BoolVarP(&c.style.sorted, "sort-keys", "S", false, "sort the keys of objects")
	flags.BoolVarP(&c.style.ascii, "ascii-output", "a", false, "escape what is not ASCII")
	joined := flags.BoolP("join-output", "j", false, "as -r, with no newlines")
	compact := flags.BoolP("compact-output", "c", false, "one line for each result")
	tabs := flags.Bool("tab", false, "indent with tabs")
	spaces := flags.Uint8("indent", 2, "indent with this many spaces")
	fromFile := flags.BoolP("from-file", "f", false, "the program is in a file")
	positional := flags.Bool("args", false, "the words after the program are $ARGS.positional")
	version := flags.BoolP("version", "V", false, "print the version")
	flags.BoolP("monochrome-output", "M", true, "no colour, as always")
	flags.BoolP("color-output", "C", false, "accepted; there is no colour")
	flags.Bool("unbuffered", true, "print each result at once, as always")
	rest, err := c.takeVariables(p.Args[1:])
	if err != nil {
		return p.Fail(statusUsage, "%v", err), true
	}
	switch err := flags.Parse(rest); {
	case errors.Is(err, pflag.ErrHelp):
		const more = "      --arg, --argjson NAME VALUE; --rawfile, --slurpfile NAME FILE"
		return p.Fail(statusUsage, "its options are\n%s%s", flags.FlagUsages(), more), true
	case err != nil:
		return p.Refuse(statusUsage, "%v; `jq --help` lists the options that are supported", err), true
	case *version:
		p.Printf("jq-1.7.1\n")
		return 0, true
	case *spaces > 7:
		return p.Fail(statusUsage, "Cannot indent more than 7 characters"), true
	}
	c.program, c.files = flags.Arg(0), flags.Args()[min(1, flags.NArg()):]
	if *fromFile {
		c.program, err = p.ReadFile(flags.Arg(0))
		if err != nil {
			return p.Fail(statusUsage, "Could not open %s: %v", flags.Arg(0), err), true
		}
	}
	var words []string
	if *positional {
		words, c.files = c.files, nil
	}
	c.defineArgs(words)
	if len(c.files) == 0 {
		c.files = []string{"-"}
	}
	c.rawOutput, c.ending = c.rawOutput || *joined, "\n"
	if *joined {
		c.ending = ""
	}
	if *tabs && !*compact {
		c.style.indent = "\t"
	} else if !*compact {
		c.style.indent = strings.Repeat(" ", int(*spaces))
	}
	return 0, false
}

// takeVariables takes out the options that have two values, which pflag cannot read.
func (c *command) takeVariables(args []string) (rest []string, err error) {
	for ; len(args) > 0; args = args[1:] {
		option := args[0]
		if option != "--arg" && option != "--argjson" && option != "--rawfile" && option != "--slurpfile" {
			rest = append(rest, option)
			continue
		}
		if len(args) < 3 {
			return nil, fmt.Errorf("%s takes two parameters (e.g. %[1]s varname value)", option)
		}
		value, err := c.variable(option, args[2])
		if err != nil {
			return nil, err
		}
		c.reserve(c.weigh(value))
		c.names, c.values = append(c.names, "$"+args[1]), append(c.values, value)
		args = args[2:]
	}
	return rest, nil
}

func (c *command) variable(option, text string) (any, error) {
	switch option {
	case "--arg":
		return text, nil
	case "--argjson":
		value, err := c.parse(text)
		if err != nil {
			return nil, errors.New("invalid JSON text passed to --argjson")
		}
		return value, nil
	}
	content, err := c.process.ReadFile(text)
	var value any = content
	if err == nil && option == "--slurpfile" {
		file := inputs{slurp: true, decoder: c.newDecoder(strings.NewReader(content))}
		value, err = file.read()
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", option, text, err)
	}
	return value, nil
}

// defineArgs adds the variable $ARGS.
func (c *command) defineArgs(positional []string) {
	named := map[string]any{}
	var keys []string
	for i, name := range c.names {
		keys = put(named, keys, name[1:], c.values[i])
	}
	c.order.set(named, keys)
	args := map[string]any{"positional": anys(positional), "named": named}
	c.order.set(args, []string{"positional", "named"})
	c.names, c.values = append(c.names, "$ARGS"), append(c.values, args)
}
