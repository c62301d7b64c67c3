// Package jq is the shell's jq. gojq runs the programs. This package gives it the command line and the output
// of jq 1.7, keeps the order of objects' keys, and limits its work and memory.
package jq

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/pattern"
)

// The exit statuses are jq's.
const (
	statusFalse    = 1
	statusUsage    = 2
	statusCompile  = 3
	statusNoOutput = 4
	statusError    = 5
)

// compileSteps is the work of compiling the prelude, which takes about as long as handling this many bytes.
const compileSteps = 200_000

//go:embed prelude.jq
var prelude string

// command is one run of jq.
type command struct {
	*meter
	options
	inputs *inputs
	code   *gojq.Code
	// status is what the last input has led to.
	status int
	halted bool
}

// Run is the program.
func Run(p *shell.Process) int {
	c := &command{meter: &meter{Context: context.Background(), process: p, order: newKeyOrder()}}
	if status, done := c.parseArguments(); done {
		return status
	}
	c.inputs = &inputs{
		meter: c.meter, raw: c.rawInput, slurp: c.slurp, waiting: c.files, current: shell.TextInput(""), name: "<unknown>",
	}
	c.inputs.decoder = c.newDecoder(c.inputs)
	if err := c.compile(); err != nil {
		p.Refuse(statusCompile, "error: %v", err)
		return p.Fail(statusCompile, "1 compile error")
	}
	if c.exitStatus {
		c.status = statusNoOutput
	}
	if c.nullInput {
		c.run(nil)
	}
	for !c.nullInput && !c.halted {
		c.order.forget()
		c.instructions, c.madeBytes = 0, 0
		input, more := c.inputs.Next()
		if !more {
			break
		}
		if err, failed := input.(error); failed {
			return p.Fail(statusError, "parse error: %v", err)
		}
		c.run(input)
	}
	if c.inputs.unreadable {
		return statusUsage
	}
	return c.status
}

func (c *command) compile() error {
	if len(c.program) > pattern.MaxSize {
		return fmt.Errorf("the program is over the limit of %d bytes", pattern.MaxSize)
	}
	c.process.Spend(compileSteps + shell.ItemSteps*len(c.program))
	query, err := gojq.Parse(cmp.Or(strings.TrimSpace(c.program), "."))
	switch {
	case err != nil:
		return fmt.Errorf("syntax error: %w", err)
	case query.Imports != nil:
		return errors.New("modules are not supported")
	case query.Term == nil && query.Left == nil:
		query.Term = &gojq.Term{Type: gojq.TermTypeIdentity}
	}
	var r rewriter
	query = r.query(query)
	if r.err != nil {
		return r.err
	}
	whole, err := gojq.Parse(prelude)
	if err != nil {
		return err
	}
	whole.Term = group(query)
	c.code, err = gojq.Compile(whole, append(c.functions(),
		gojq.WithVariables(c.names), gojq.WithInputIter(c.inputs), gojq.WithEnvironLoader(c.environment))...)
	return err
}

func (c *command) environment() (pairs []string) {
	for name, value := range c.process.Environ() {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return pairs
}

// run prints what the program makes of one input.
func (c *command) run(input any) {
	if !c.exitStatus {
		c.status = 0
	}
	results := c.code.RunWithContext(c.meter, input, c.values...)
	for result, more := results.Next(); more; result, more = results.Next() {
		if err, failed := result.(error); failed {
			c.fail(err)
			return
		}
		c.status = 0
		if c.exitStatus && (result == nil || result == false) {
			c.status = statusFalse
		}
		text, isText := result.(string)
		if isText && c.rawOutput && !c.style.ascii {
			text = string([]rune(text)) // Bytes that are not UTF-8 are replaced, as in jq.
		} else {
			text = c.encode(result, c.style)
		}
		c.process.Spend(len(text))
		c.process.Printf("%s%s", text, c.ending)
	}
}

func (c *command) fail(err error) {
	var value any = err.Error()
	if carrier, ok := errors.AsType[gojq.ValueError](err); ok {
		value = carrier.Value()
	}
	text, isText := value.(string)
	if halt, ok := errors.AsType[*gojq.HaltError](err); ok {
		if !isText && value != nil {
			text = c.encode(value, style{}) + "\n"
		}
		c.process.Errorf("%s", text)
		c.status, c.halted = halt.ExitCode()&0xff, true
		return
	}
	place := c.inputs.name
	if place != "<unknown>" {
		place += fmt.Sprintf(":%d", c.inputs.line)
	}
	if isText {
		c.status = c.process.Fail(statusError, "error (at %s): %s", place, text)
	} else {
		c.status = c.process.Fail(statusError, "error (at %s) (not a string): %s", place, c.encode(value, style{}))
	}
}
