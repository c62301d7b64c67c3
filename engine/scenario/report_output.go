package scenario

import (
	"regexp"
	"slices"
	"strings"

	"raftarium/engine"
)

var (
	// remarkPattern is a line that a reporter puts among the output, such as "Terminal 2:", or the first line
	// of a prompt that has two.
	remarkPattern = regexp.MustCompile(`(?i)^\s*//\s|^\W*(?:(?:in|on|from) +)?` +
		`(?:(?:an?|the|another|other|new|first|second|third) +)*` +
		`(?:terminal|window|shell|session|tab)\b[ #\w]{0,6}\W*$|^[\w.-]+@[\w.-]+[ :].*[~/]\S*\s*$`)
	// annotationPattern is a reporter's word beside a line of output.
	annotationPattern = regexp.MustCompile(`\s+(?:# |// |<[-=]+).*`)
	// jobNoticePattern is what an interactive shell says when a job starts or ends.
	jobNoticePattern = regexp.MustCompile(`^\[\d+\][-+ ] *\S`)
	elisionPattern   = regexp.MustCompile(`^\s*[\[(<]?(?:\.{3,}|…+|snip)[\])>]?\s*$`)
	// tookPattern is a measured time, which no two runs share.
	tookPattern = regexp.MustCompile(`(took = )[\d.]+[µunm]?s|^(real)\s+\d+m[\d.]+s$`)
	cpuPattern  = regexp.MustCompile(`^(?:user|sys)\s+\d+m[\d.]+s$`)
	// readPattern is a command for which no output is an answer, and not a sign that the reporter left it out.
	readPattern = regexp.MustCompile(`\betcdctl\b.*\s(?:get|alarm list)\b`)
)

// reported is what is known of a command of a report, besides what a transcript has.
type reported struct {
	// written is the command as the reporter wrote it. What runs may be that in the background.
	written string
	// interrupted is true if the output has a Ctrl-C, and elided if it has "..." for lines that were left out.
	interrupted, elided bool
	// startsServer is true of a command that fails if its server has ended at once. isReading is true of one
	// that prints what a job has written.
	startsServer, isReading bool
	// mayBeWholeBlock is true if the output came in a block of its own. It may then also be that of the
	// block's earlier commands, which are so many.
	mayBeWholeBlock bool
	earlier         int
}

func isRemark(text string) bool { return remarkPattern.MatchString(text) }

// chooseOutput decides which lines of the reporter's output ours is compared with.
func (b *block) chooseOutput(showsOutput bool) {
	for i, c := range b.commands {
		shown := len(c.expected)
		if c.keepComparableLines() {
			b.note("log lines are not compared")
		}
		if c.reported.elided {
			b.note("line %d shows only a part of its output, so only that part is compared", c.first+1)
		}
		if c.reported.mayBeWholeBlock {
			c.reported.earlier = i
		}
		isOwnOutput := showsOutput && !b.commands[len(b.commands)-1].reported.mayBeWholeBlock
		c.checked = len(c.expected) > 0 || c.status != 0 || shown == 0 && isOwnOutput && readPattern.MatchString(c.text)
	}
}

func (c *command) keepComparableLines() (hadLogs bool) {
	var kept []expectation
	for _, e := range c.expected {
		if text, found := strings.CutSuffix(e.text, "^C"); found {
			c.reported.interrupted = true
			e.text, e.source = text, text
		}
		switch {
		case isLogLine(e.text):
			hadLogs = true
		case elisionPattern.MatchString(e.text):
			c.reported.elided = true
		case e.text == "" || isRemark(e.text) || jobNoticePattern.MatchString(e.text) || cpuPattern.MatchString(e.text):
		default:
			pattern := tookPattern.ReplaceAllString(annotationPattern.ReplaceAllString(e.text, ""), "$1$2*")
			if e.pattern == nil && pattern != e.text {
				e.pattern = &pattern
			}
			kept = append(kept, e)
		}
	}
	c.expected = kept
	return hadLogs
}

// reportedDiff is diff for a command of a report, whose exchange is the last of these. A terminal does not
// show an exit status, so that counts only if the report gives one.
func (c *command) reportedDiff(exchanges []engine.Exchange) []string {
	diffFrom := func(first int) []string {
		var lines []string
		for _, exchange := range exchanges[first:] {
			lines = append(lines, slices.DeleteFunc(outputLines(exchange.Output), c.isNotCompared)...)
		}
		shown := engine.Exchange{Output: strings.Join(lines, "\n")}
		if c.status != 0 {
			shown.Status = exchanges[len(exchanges)-1].Status
		}
		return c.diff(shown)
	}
	last := len(exchanges) - 1
	own := diffFrom(last)
	if c.reported.earlier == 0 {
		return own
	}
	if whole := diffFrom(last - c.reported.earlier); countChanges(whole) < countChanges(own) {
		return whole
	}
	return own
}

func (c *command) isNotCompared(actual string) bool {
	isShown := func(e expectation) bool { return e.matches(actual) }
	return tidy(actual) == "" || isLogLine(actual) || cpuPattern.MatchString(actual) ||
		c.reported.elided && !slices.ContainsFunc(c.expected[:min(len(c.expected), lookAhead)], isShown)
}

func countChanges(diff []string) (count int) {
	for _, text := range diff {
		if text[0] != ' ' {
			count++
		}
	}
	return count
}
