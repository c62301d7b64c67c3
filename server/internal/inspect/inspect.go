// Package inspect reads what a real incident leaves behind: logs, data folders, archives of them, and snapshots.
// It changes none of them. Package evidence reads the logs, datadir the data, and agreement compares the stores.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"raftarium/engine/evidence"
	"raftarium/engine/outside"
	"raftarium/engine/trace"
	"raftarium/server/internal/inspect/agreement"
	"raftarium/server/wire/inspection"
)

// Options say how to read.
type Options struct {
	// Values lets values into the document. Otherwise it has their sizes and checksums.
	Values bool
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	// Output is a file that the caller means to replace, if any. Read fails if that is one of the inputs.
	Output string
}

// ErrOutputIsInput is Read's error if Options.Output is among the files that it was given.
var ErrOutputIsInput = errors.New("it is one of the inputs, which are never changed; give -o another file")

// Read fails if a path does not exist. Any other trouble with a file is a problem in the document.
// It leaves no temporary file behind, even if the context ends.
func Read(ctx context.Context, paths []string, options Options) (document *inspection.Document, err error) {
	scratch, err := os.MkdirTemp("", "raftarium-inspect-")
	if err != nil {
		return nil, fmt.Errorf("there is no temporary folder to work in; set TMPDIR to one: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	g := &gatherer{
		Options: options, ctx: ctx, scratch: scratch, problems: &problems{}, isTaken: map[string]bool{},
		logs: evidence.NewReader(evidence.Options{Values: options.Values}),
	}
	if err := g.gather(paths); err != nil {
		return nil, err
	}
	sources := openSources(ctx, g.walFiles, g.databases, g.problems)
	defer closeSources(sources)

	clusters := groupSources(sources)
	for _, c := range clusters {
		for id, name := range c.ownNames() {
			if name != "" {
				g.logs.Name(hex(id), showName(name))
			}
		}
	}
	report := g.logs.Report()
	nameClusters(clusters, report)
	noteSeveralClusters(clusters, report, g.problems)

	b := newBuilder(report, options.Values)
	for _, s := range sources {
		if err := s.passFailures(ctx, b.failures); err != nil {
			return nil, err
		}
	}
	for _, c := range clusters {
		if err := c.compare(ctx, b.values.checksums, scratch); err != nil {
			return nil, err
		}
		for _, store := range c.stores {
			if store.Damage != nil {
				g.problems.add(store.Name, store.Damage)
			}
		}
		if err := b.addCluster(ctx, c); err != nil {
			return nil, err
		}
	}
	b.document.Data.Problems = g.problems.list()
	return b.document, ctx.Err()
}

// noteSeveralClusters leaves it to the report if the logs alone show them.
func noteSeveralClusters(clusters []*cluster, report *evidence.Report, problems *problems) {
	var names []string
	for _, logged := range report.Clusters {
		if logged.Product == "etcd" {
			names = append(names, logged.Name)
		}
	}
	logged := len(names)
	for _, c := range clusters {
		if c.logged == nil {
			names = append(names, c.name)
		}
	}
	if len(names) <= max(logged, 1) {
		return
	}
	proof := "They have different IDs"
	for i, c := range clusters {
		if c.id != 0 && slices.ContainsFunc(clusters[:i], func(other *cluster) bool { return other.id == c.id }) {
			proof = "Some have the same cluster ID, as after a restore or a rebuild, but their WALs share no history"
		}
	}
	const text = "The inputs are of %d clusters, here called %s. %s. The data of each is read on its own."
	problems.addText(fmt.Sprintf(text, len(names), outside.List(names), proof))
}

// builder puts the document together.
type builder struct {
	document *inspection.Document
	values   valueStyle
	failures loggedFailures
	findings int
}

func newBuilder(report *evidence.Report, showsValues bool) *builder {
	return &builder{
		document: inspection.OfLogs(report), values: valueStyle{showsValues, agreement.NewChecksums()},
		failures: findFailures(report),
	}
}

// emit adds an event at the end of the trace.
func (b *builder) emit(event trace.Event) {
	if finding, isFinding := event.(trace.Finding); isFinding {
		b.findings = max(b.findings, finding.ID)
	}
	b.document.Trace.Events = append(b.document.Trace.Events, trace.Encode(event).At(b.document.End))
}

func (b *builder) addCluster(ctx context.Context, c *cluster) error {
	facts, err := c.facts(b.values)
	if err != nil {
		return err
	}
	entries, err := c.describeShown(ctx, facts, b.values)
	if err != nil {
		return err
	}
	explainBlames(facts.Blamed, entries)
	story := narrator{cluster: c, facts: facts, failures: b.failures, entries: entries}
	sentences := story.tell()
	data := &b.document.Data
	data.Clusters, data.Summary = append(data.Clusters, facts), append(data.Summary, sentences...)
	return b.emitCluster(c, story)
}
