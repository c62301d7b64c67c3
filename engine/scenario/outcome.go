package scenario

import (
	"fmt"
	"slices"
	"strings"
)

// A block's label has this many characters at most.
const maxLabel = 80

// The states of a report's block.
const (
	stateAgrees  = "agrees"
	stateDiffers = "differs"
	// stateRan is a block for which the report shows no output.
	stateRan = "ran"
	// statePartly is a block that shows no difference, and some of whose commands did not run.
	statePartly  = "partly"
	stateSkipped = "skipped"
	// stateWaiting is a block that a run which is driven by hand has not finished yet.
	stateWaiting = "waiting"
)

// ReportOutcome says what came of a bug report.
type ReportOutcome struct {
	// Summary counts the blocks that ran, were skipped, and differ.
	Summary string `json:"summary"`
	// Verdict is "differs" if any output does. Otherwise it is "incomplete" if some of the report's commands or
	// code did not run, "ok" if every block ran and agrees, and "ran" for the rest.
	Verdict string `json:"verdict" enum:"differs,incomplete,ok,ran"`
	// Assumed has a sentence for each release that the report was run on.
	Assumed []string       `json:"assumed,omitempty"`
	Blocks  []BlockOutcome `json:"blocks,omitempty"`
}

// BlockOutcome says what came of one block of a report.
type BlockOutcome struct {
	// Line is where it starts in the file, from 1, and Step its place in Steps.
	Line int `json:"line"`
	Step int `json:"step"`
	// Label is its first command, or else its first line.
	Label string `json:"label"`
	State string `json:"state" enum:"agrees,differs,ran,partly,skipped,waiting"`
	// Verdict is the state in words, with the reason if it was skipped.
	Verdict string `json:"verdict"`
	// Notes say what was assumed or left out.
	Notes       []string           `json:"notes,omitempty"`
	Differences []OutputDifference `json:"differences,omitempty"`
}

// OutputDifference is a command of a report that printed something else here.
type OutputDifference struct {
	Line    int    `json:"line"`
	Command string `json:"command"`
	// Diff has "- " before each line that only the reporter has, and "+ " before each that only we have.
	Diff string `json:"diff"`
}

// Outcome is nil unless the scenario is a report.
func (r *Result) Outcome() *ReportOutcome {
	report := r.scenario.report
	if report == nil {
		return nil
	}
	mismatches := map[int]Mismatch{}
	for _, found := range r.Mismatches() {
		mismatches[found.Command] = found
	}
	outcome := &ReportOutcome{Assumed: report.assumed}
	counts, leavesOut := map[string]int{}, false
	for _, b := range report.blocks {
		result, isWhole := r.blockOutcome(b, mismatches)
		outcome.Blocks = append(outcome.Blocks, result)
		counts[result.State]++
		leavesOut = leavesOut || !isWhole
	}
	ran := len(report.blocks) - counts[stateSkipped] - counts[stateWaiting]
	outcome.Summary = summarize(ran, counts)
	switch {
	case counts[stateDiffers] > 0:
		outcome.Verdict = "differs"
	case leavesOut || ran == 0:
		outcome.Verdict = "incomplete"
	case counts[stateAgrees] == len(report.blocks):
		outcome.Verdict = "ok"
	default:
		outcome.Verdict = "ran"
	}
	return outcome
}

func summarize(ran int, counts map[string]int) string {
	text := fmt.Sprintf("%d blocks ran", ran)
	if ran == 1 {
		text = "1 block ran"
	}
	if counts[statePartly] > 0 {
		text += fmt.Sprintf(" (%d in part)", counts[statePartly])
	}
	text += fmt.Sprintf(", %d skipped, %d differ", counts[stateSkipped], counts[stateDiffers])
	if counts[stateDiffers] == 1 {
		text += "s"
	}
	if counts[stateWaiting] > 0 {
		text += fmt.Sprintf(", %d still to run", counts[stateWaiting])
	}
	return text
}

// blockOutcome also reports whether all that the block asks for has been done.
func (r *Result) blockOutcome(b *block, mismatches map[int]Mismatch) (result BlockOutcome, isWhole bool) {
	result = BlockOutcome{Line: b.first + 1, Step: b.step, Label: b.label()}
	if b.skipped != "" {
		result.State, result.Verdict = stateSkipped, "skipped: "+b.skipped
		return result, !b.leavesOut
	}
	hasEnded := r.limit != nil || r.exitedEarly()
	var isCompared, isWaiting, lostServer bool
	stops := map[int]string{} // why commands did not do their work, by their first line
	result.Notes = slices.Clone(b.notes)
	for _, place := range b.places {
		c, found := r.scenario.commands[place], mismatches[place]
		switch {
		case stops[c.first] != "":
		case place >= len(r.exchanges) && !hasEnded:
			isWaiting = true
		case place >= len(r.exchanges):
			stops[c.first] = "an earlier command ended the run"
			result.Notes = append(result.Notes, fmt.Sprintf("line %d is skipped: %s", c.first+1, stops[c.first]))
		case found.Diff != "":
			result.Differences = append(result.Differences, OutputDifference{c.first + 1, c.reported.written, found.Diff})
		case found.Cause != "":
			stops[c.first] = found.Cause
			result.Notes = append(result.Notes, fmt.Sprintf("line %d was stopped: %s", c.first+1, found.Cause))
		case c.checked:
			isCompared = true
		default:
			if complaint := c.complaintOf(r.exchanges[place]); complaint != "" {
				result.Notes = append(result.Notes, fmt.Sprintf("line %d fails here: %.400s", c.first+1, complaint))
			}
			lostServer = lostServer || c.reported.startsServer && r.exchanges[place].Status != 0
		}
	}
	isWhole = !b.leavesOut && len(stops) == 0 && !isWaiting && !lostServer
	switch {
	case len(result.Differences) > 0:
		result.State, result.Verdict = stateDiffers, "ran, and our output differs"
	case isWaiting:
		result.State, result.Verdict = stateWaiting, "has not run to its end yet"
	case len(stops) == len(b.commands):
		result.State, result.Verdict, result.Notes = stateSkipped, "skipped: "+stops[b.commands[0].first], nil
	case lostServer:
		result.State, result.Verdict = statePartly, "ran, but its server did not stay up"
	case !isWhole:
		result.State, result.Verdict = statePartly, "ran in part"
	case isCompared:
		result.State, result.Verdict = stateAgrees, "ran, and agrees with the output that is shown"
	default:
		result.State, result.Verdict = stateRan, "ran, with no output to compare"
	}
	return result, isWhole
}

func (b *block) label() string {
	text := strings.Join(b.texts()[:min(len(b.lines), kindSample)], "\n")
	if len(b.commands) > 0 {
		text = b.commands[0].reported.written
	}
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	if characters := []rune(tidy(text)); len(characters) > maxLabel {
		return string(characters[:maxLabel-1]) + "…"
	}
	return tidy(text)
}

// Text is the outcome for a terminal, with the file's name before each line number.
func (o *ReportOutcome) Text(name string) string {
	var text strings.Builder
	for _, sentence := range o.Assumed {
		fmt.Fprintf(&text, "%s: %s\n", name, sentence)
	}
	for _, b := range o.Blocks {
		fmt.Fprintf(&text, "%s:%d: %s\n", name, b.Line, b.Verdict)
		for _, note := range b.Notes {
			fmt.Fprintf(&text, "  %s\n", note)
		}
		for _, found := range b.Differences {
			command := strings.Join(commandLines(found.Command), "\n  ")
			fmt.Fprintf(&text, "  line %d differs (- the reporter's, + ours)\n  %s\n%s\n", found.Line, command, found.Diff)
		}
	}
	return text.String()
}
