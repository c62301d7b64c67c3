package replicate

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// runCommands runs each in turn, even after one has failed. A failure then ends the program.
func (t *templater) runCommands(targets []*target) error {
	var failures []string
	for _, target := range targets {
		t.logf("INFO", "(runner) executing command %q from %v", target.command, target)
		if err := t.runCommand(target); err != nil {
			t.ReportRefusal(err)
			const format = "failed to execute command %q from %v: %v"
			failures = append(failures, fmt.Sprintf(format, target.command, target, err))
		}
	}
	if failures == nil {
		return nil
	}
	heading := record.Count(len(failures), "error") + " occurred:"
	return errors.New(heading + "\n\t* " + strings.Join(failures, "\n\t* ") + "\n\n")
}

func (t *templater) runCommand(target *target) error {
	args, err := splitCommand(target.command, t.Getenv)
	if err != nil {
		return fmt.Errorf("failed parsing command: %w", err)
	}
	line := strings.Join(args, " ")
	t.logf("INFO", "(child) spawning: %s", line)
	child, err := t.StartChild(args, t.childEnvironment(), shell.TextInput(""))
	if err != nil {
		return fmt.Errorf("child: %w", err)
	}
	if target.commandTimeout == 0 {
		return nil
	}
	isLate := false
	timer := t.Task.Go(func(task *sim.Task) {
		task.Sleep(target.commandTimeout)
		isLate = true
		child.Signal(machine.SIGKILL)
	})
	defer timer.Kill()
	t.AwaitChild(child)
	switch {
	case isLate:
		const format = "child: command did not exit within %q:\n\n    %s\n\n%s"
		return fmt.Errorf(format, target.commandTimeout, line, lateAdvice)
	case child.Err() != nil:
		return fmt.Errorf("child: command exited with a non-zero exit status:\n\n    %s\n\n%s", line, statusAdvice)
	}
	return nil
}

const (
	lateAdvice = "Commands must exit in a timely manner in order for processing to\n" +
		"continue. Consider using a process supervisor or utilizing the\nbuilt-in exec mode instead."
	statusAdvice = "This is assumed to be a failure. Please ensure the command\nexits with a zero exit status."
)

// childEnvironment has the variables that a command, and a template's env, get besides the program's own.
func (t *templater) childEnvironment() map[string]string {
	env := map[string]string{"CONSUL_HTTP_SSL": "false", "CONSUL_HTTP_SSL_VERIFY": "true"}
	if t.address != "" {
		env["CONSUL_HTTP_ADDR"] = t.address
	}
	return env
}

var (
	errBadCommand = errors.New("invalid command line string")
	variable      = regexp.MustCompile(`\$(\{\w+\}|\w+)`)
)

// splitCommand finds a command's words as the real program does, which uses no shell. The first operator ends the
// command without a word, variables are filled in even inside single quotes, and an empty word is dropped.
func splitCommand(line string, getenv func(string) string) (args []string, err error) {
	var word []byte
	endWord := func() {
		if len(word) > 0 {
			args = append(args, variable.ReplaceAllStringFunc(string(word), func(reference string) string {
				return getenv(strings.Trim(reference, "${}"))
			}))
		}
		word = nil
	}
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			if i++; i == len(line) {
				return nil, errBadCommand
			}
			word = append(word, line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '"' || c == '\'':
			quote = c
		case c == '`' || strings.HasPrefix(line[i:], "$("):
			return nil, refusal.Errorf("a substitution outside quotes is not supported by Raftarium; use sh -c '...'")
		case c == '(' || c == ')':
			return nil, errBadCommand
		case strings.IndexByte(" \t\r\n", c) >= 0:
			endWord()
		case strings.IndexByte(";&|<>", c) >= 0:
			if c == '>' && len(word) > 0 && '0' <= word[0] && word[0] <= '9' {
				word = nil // It is the number of a stream.
			}
			i = len(line)
		default:
			word = append(word, c)
		}
	}
	endWord()
	if quote != 0 || len(args) == 0 {
		return nil, errBadCommand
	}
	return args, nil
}
