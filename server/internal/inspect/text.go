package inspect

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"raftarium/engine/evidence"
	"raftarium/engine/outside"
	"raftarium/server/wire/inspection"
)

const (
	lineWidth      = 100
	maxPrintedKeys = 20
	maxCitedLines  = 2
)

// Text is the summary for a terminal. It leaves out the Problems. Every name, key and value in a document is display
// text already, so none can control the terminal.
func Text(document *inspection.Document) string {
	p := &printer{report: &document.Report}
	problems := Problems(document)
	if len(p.report.Clusters) > 0 {
		p.text.WriteString("The logs\n\n")
		for _, sentence := range p.report.Summary {
			if !slices.Contains(problems, sentence.Text) {
				p.sentence(sentence.Text, sentence.Events, sentence.Story)
			}
		}
		p.text.WriteString("\n")
	}
	for _, c := range document.Data.Clusters {
		if len(document.Data.Clusters) > 1 {
			fmt.Fprintf(&p.text, "The data of %s\n\n", c.Name)
		} else {
			p.text.WriteString("The data\n\n")
		}
		for _, sentence := range document.Data.Summary {
			if sentence.Cluster == c.Name {
				p.sentence(sentence.Text, sentence.Events, sentence.Story)
			}
		}
		p.text.WriteString("\n")
		p.stores(c.Stores)
		p.differences(c)
		p.blames(c.Blamed)
	}
	return strings.TrimSuffix(p.text.String(), "\n")
}

type printer struct {
	text   strings.Builder
	report *evidence.Report
}

func (p *printer) sentence(text string, events []int, story string) {
	var notes []string
	for _, at := range events[:min(len(events), maxCitedLines)] {
		event := p.report.Events[at]
		notes = append(notes, fmt.Sprintf("%s:%d", p.report.Inputs[event.Input].Name, event.Line))
	}
	if story != "" {
		notes = append(notes, "see `raftarium run --print "+story+"`")
	}
	line := "-"
	for word := range strings.SplitSeq(text, " ") {
		if len(line) > len("- ") && len([]rune(line+" "+word)) > lineWidth {
			p.text.WriteString(line + "\n")
			line = " "
		}
		line += " " + word
	}
	p.text.WriteString(line + "\n")
	if len(notes) > 0 {
		p.text.WriteString("    " + strings.Join(slices.Compact(notes), ", ") + "\n")
	}
}

// table leaves no spaces at the end of a line.
func (p *printer) table(rows [][]string) {
	var aligned strings.Builder
	writer := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	// Writing to memory cannot fail.
	for _, row := range rows {
		_, _ = fmt.Fprintln(writer, strings.Join(row, "\t"))
	}
	_ = writer.Flush()
	for line := range strings.Lines(aligned.String()) {
		p.text.WriteString("  " + strings.TrimRight(line, " \n") + "\n")
	}
	p.text.WriteString("\n")
}

func (p *printer) stores(stores []inspection.Store) {
	rows := [][]string{{"STORE", "ENTRIES", "COMMIT", "TERM", "APPLIED", "REVISION", "COMPACTED", "KEYS"}}
	for _, store := range stores {
		log, data := []string{"-", "-", "-"}, []string{"-", "-", "-", "-"}
		if w := store.WAL; w != nil {
			log = []string{fmt.Sprintf("%d-%d", w.First, w.Last), fmt.Sprint(w.Commit), fmt.Sprint(w.Term)}
		}
		if db := store.Database; db != nil {
			data = []string{fmt.Sprint(db.Applied), fmt.Sprint(db.Revision), fmt.Sprint(db.Compacted), fmt.Sprint(db.Keys)}
		}
		rows = append(rows, slices.Concat([]string{store.Name}, log, data))
	}
	p.table(rows)
}

func (p *printer) differences(c inspection.Cluster) {
	if c.Diverged == 0 {
		return
	}
	rows := [][]string{{"KEY", "STORE", "VALUE", "WRITTEN BY"}}
	for _, difference := range c.Differences[:min(len(c.Differences), maxPrintedKeys)] {
		for _, holding := range difference.Holdings {
			value, writer := outside.Brief(showHeld(holding)), "-"
			if holding.Absent {
				value = "(no such key)"
			}
			if holding.Entry != 0 {
				writer = fmt.Sprintf("entry %d", holding.Entry)
			}
			if holding.Candidates > 0 {
				writer += fmt.Sprintf(", the last of %d alike", holding.Candidates)
			}
			rows = append(rows, []string{difference.Key, holding.Store, value, writer})
		}
	}
	if c.Diverged > maxPrintedKeys {
		rows = append(rows, []string{fmt.Sprintf("and %d more; --json lists them", c.Diverged-maxPrintedKeys)})
	}
	p.table(rows)
}

func (p *printer) blames(blames []inspection.Blame) {
	for _, blame := range blames[:min(len(blames), maxSentences)] {
		if len(blame.Steps) > 0 {
			steps := strings.Join(blame.Steps, "\n    ")
			fmt.Fprintf(&p.text, "  Entry %d, in term %d:\n    %s\n\n", blame.Entry, blame.Term, steps)
		}
	}
}
