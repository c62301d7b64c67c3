package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine"
)

// A reporter leaves a server or a watch running, and goes on in another terminal. Here it becomes a job whose
// output goes to a file, which the last step reads. So the run is still only a list of commands.

const (
	// commandStart is what may stand before a program's name.
	commandStart = `^\s*(?:(?:sudo|env|time|\w+=(?:"[^"]*"|'[^']*'|\S)*)(?:\s|\\\n)+)*(?:\S*/)?`
	// flagsFirst is the flags before a subcommand, each with any value.
	flagsFirst = `(?:(?:\s|\\\n)+(?:-\S+(?:(?:\s|\\\n)+[^-\s]\S*)??|\$\S+))*?(?:\s|\\\n)+`
	// A command that is interrupted, or that the next must wait for, is given this long.
	settlingTime = "sleep 2"
)

var (
	serverPattern  = regexp.MustCompile(commandStart + `(?:etcd|consul +agent)(?:\s|&|$)`)
	endlessPattern = regexp.MustCompile(commandStart + `(?:` +
		`etcdctl` + flagsFirst + `(?:watch|lock|elect|make-mirror|lease +keep-alive)\b|` +
		`consul +(?:watch|monitor|lock)\b|consul-(?:template|replicate)\b|curl\b(?s:.*)/v3\w*/watch|` +
		`(?:tail|journalctl)\b.* -(?:[a-z]*f|-follow)|while +(?:true|:|sleep \S+|\[ 1 \])\s*[;\n]|for *\(\( *; *; *\)\))`)
	memberChangePattern = regexp.MustCompile(commandStart + `etcdctl` + flagsFirst + `member +(?:add|remove|promote)\b`)
	// endsPattern is what makes such a command end by itself.
	endsPattern = regexp.MustCompile(`\s--?(?:once|help|h|version)(?:\s|$)|\bbreak\b`)
	// ownJobPattern finds a job that the command itself starts.
	ownJobPattern     = regexp.MustCompile(`(?:^|[^&>|])&(?:[^&>]|$)`)
	serverNamePattern = regexp.MustCompile(`(?:-name|-node|-config-file|ETCD_NAME)[= ]+(\S+)`)

	plainAssignmentPattern = regexp.MustCompile(`^(?:export +)?(\w+)=(\S*)(?: +#.*)?$`)
	variableUsePattern     = regexp.MustCompile(`\$(?:\w+|\{\w+\})`)
)

func isServer(command string) bool {
	return serverPattern.MatchString(command) && !endsPattern.MatchString(command)
}

// leavesServerRunning reports whether a command would keep the terminal for as long as its server runs.
func (c *command) leavesServerRunning() bool {
	return c.status == 0 && isServer(c.text) && !ownJobPattern.MatchString(quotedPattern.ReplaceAllString(c.text, ""))
}

// terminals puts the commands of a report that do not end beside the others.
type terminals struct {
	opened int
	// servers has the terminal of each server, by its name.
	servers map[string]int
	// variables has what the report has plainly assigned, since a server's name is often one.
	variables map[string]string
	// readings are for the report's last step.
	readings []reading
}

// reading is a command that prints what a command of a block has written in its terminal.
type reading struct {
	block   *block
	command *command
}

// start returns the commands that stand for those of a block, one for each.
func (t *terminals) start(b *block) (commands []*command) {
	for i, c := range b.commands {
		text := strings.TrimSpace(c.text)
		t.noteAssignment(text)
		// A job that prints to the terminal would mix its lines with those of later commands.
		if job, isJob := strings.CutSuffix(text, "&"); isJob && !strings.Contains(job, ">") {
			text = strings.TrimSpace(job)
		}
		isEndless := endlessPattern.MatchString(text) && !endsPattern.MatchString(text)
		switch {
		case memberChangePattern.MatchString(text):
			patient := *c
			patient.text = "sleep 6; " + c.text
			b.note("line %d waits 6 seconds first, since etcd changes no cluster that has only just connected", c.first+1)
			commands = append(commands, &patient)
		case !isEndless && !isServer(text) || ownJobPattern.MatchString(quotedPattern.ReplaceAllString(text, "")):
			commands = append(commands, c)
		case isEndless && c.reported.interrupted && i < len(b.commands)-1:
			interrupted := *c
			interrupted.text = asJob(text, "") + " " + settlingTime + "; kill $! 2>/dev/null; wait $!"
			b.note("line %d is stopped after 2 seconds, where the reporter pressed Ctrl-C", c.first+1)
			commands = append(commands, &interrupted)
		default:
			commands = append(commands, t.open(b, c, text))
		}
	}
	return commands
}

func (t *terminals) noteAssignment(command string) {
	if match := plainAssignmentPattern.FindStringSubmatch(command); match != nil {
		t.variables[match[1]] = t.expand(match[2])
	}
}

// expand fills in the variables of a word that are known. A name is short, so a long result is cut.
func (t *terminals) expand(word string) string {
	const longest = 256
	word = variableUsePattern.ReplaceAllStringFunc(word[:min(len(word), longest)], func(use string) string {
		return cmp.Or(t.variables[strings.Trim(use, "${}")], use)
	})
	return strings.Trim(word[:min(len(word), longest)], `"'`)
}

// open returns a command that starts another as a job.
func (t *terminals) open(b *block, c *command, text string) *command {
	t.opened++
	number := t.opened + 1 // The first terminal is the report's own.
	file := fmt.Sprintf("/tmp/terminal%d.out", number)
	launch := *c
	launch.checked = false
	launch.text = asJob(text, " >"+file+" 2>&1")
	b.note("line %d does not end by itself, so it runs beside the rest, and writes to %s", c.first+1, file)
	if isServer(text) {
		name := t.variables["ETCD_NAME"]
		if match := serverNamePattern.FindStringSubmatch(text); match != nil {
			name = t.expand(match[1])
		}
		if old, isRestart := t.servers[name]; isRestart {
			launch.text = fmt.Sprintf("kill $terminal%d 2>/dev/null; wait $terminal%[1]d; %s", old, launch.text)
			b.note("line %d starts a server again, so that one is stopped first", c.first+1)
		}
		t.servers[name] = number
		launch.text += fmt.Sprintf(" terminal%d=$!; %s", number, settlingTime)
		launch.text += "; kill -0 $! 2>/dev/null || { cat " + file + "; false; }"
		launch.expected = nil
		launch.reported = &reported{written: c.reported.written, startsServer: true}
		if c.checked {
			b.note("the server's output is not compared")
		}
		return &launch
	}
	launch.text += " " + settlingTime
	if c.copiedOutput() != "" {
		// Later commands may name an ID that this one prints at once, as `etcdctl lock` does.
		launch.text += "; cat " + file
	}
	read := *c
	read.text = "cat " + file
	read.reported = &reported{written: c.reported.written, elided: c.reported.elided, isReading: true}
	t.readings = append(t.readings, reading{b, &read})
	return &launch
}

// asJob leaves one program as it is, so that a signal reaches it.
func asJob(text, redirection string) string {
	if strings.ContainsAny(text, "#|;&<>") || strings.Contains(strings.ReplaceAll(text, "\\\n", ""), "\n") {
		text = "{ " + text + "\n}"
	}
	return text + redirection + " &"
}

// complaintOf returns the line that says why a command with no output to compare has failed, or "".
func (c *command) complaintOf(exchange engine.Exchange) string {
	lines := outputLines(exchange.Output)
	has := func(word string) int {
		return slices.IndexFunc(lines, func(text string) bool { return strings.Contains(text, word) })
	}
	switch {
	case c.reported.isReading && has("Error: ") >= 0:
		return lines[has("Error: ")]
	case exchange.Status == 0:
		return ""
	case c.reported.startsServer && len(lines) > 0:
		// A log ends in its fatal line, and an error in the flags comes before the usage.
		return lines[max(has(`"fatal"`), has(`"panic"`), has(" C | "), 0)]
	}
	return exchange.Complaint
}
