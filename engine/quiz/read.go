package quiz

import (
	"fmt"
	"slices"
	"strings"
)

const mostReaders = 2

// The answers to a read that follows a write.
const (
	freshRead = iota
	staleRead
	failedRead
)

var readCaptions = [...]string{
	freshRead:  " answered with the new value.",
	staleRead:  " answered from before the write.",
	failedRead: " could not answer the read.",
}

// staleProbes ask what a read returns just after a write has been acknowledged.
func staleProbes(e *examiner, c *cluster) (probes []probe) {
	writers := filter(c.members, func(m *member) bool { return m.votes() && m.hasMajority() })
	if len(writers) == 0 {
		return nil
	}
	writer := preferring(writers, func(m *member) bool { return m == c.leader() })[0]
	readers := filter(c.representatives(), func(m *member) bool { return m != writer })
	for _, reader := range firstFew(readers, mostReaders) {
		for _, mode := range []readMode{localRead, checkedRead} {
			probes = append(probes, func() *Question { return askStale(e, writer, reader, mode) })
		}
	}
	return probes
}

func askStale(e *examiner, writer, reader *member, mode readMode) *Question {
	c := reader.cluster
	p := newPair(c)
	commands, when := []string{put(writer, p), get(reader, p.key, mode)}, "A client now writes"
	if !writer.leads() {
		wait := timeoutsToSettle * writer.electionTimeout()
		commands = slices.Insert(commands, 0, sleep(wait))
		when = fmt.Sprintf("After %s s a client writes", seconds(wait))
	}
	t := e.play(commands...)
	if t == nil {
		return nil
	}
	write, read := t.answered(writer, p.request()), t.answered(reader, "get "+p.key)
	if write == nil || read == nil || !write.succeeded() || t.entryOf(write) == nil {
		return nil
	}
	written := t.entryOf(write)
	q := Question{
		Kind: "stale", Members: []string{reader.name, writer.name},
		Text: fmt.Sprintf("%s %v to %s, and is told OK. At once it reads %s from %s%s. What does it get?",
			when, p, writer.name, code(p.key), reader.name, describeMode(c, mode)),
		Options: []string{
			freshRead:  "The new value, " + code(p.value),
			staleRead:  "A stale answer, from before the write",
			failedRead: "An error, or no answer",
		},
		Explanation: fmt.Sprintf("The write was committed as entry %d. %s", written.Index, explainRead(t, read, mode)),
	}
	switch {
	case !read.succeeded():
		q.Answer, q.Interest = failedRead, telling+1
	case read.reply.Result == "value "+p.value:
		q.Answer, q.Interest = freshRead, routine+1
		if mode == localRead {
			q.Explanation += " This time the write got there before the read."
		}
	case p.key != ownKey && t.entries[len(t.entries)-1] != written:
		// Another client has written since, so the value may be a newer one.
		return nil
	default:
		q.Answer, q.Interest = staleRead, surprising
	}
	t.Caption = reader.name + readCaptions[q.Answer]
	return e.finish(q, c, t)
}

// readProbes ask whether a read is answered where no member has a majority, and so no write can come first.
func readProbes(e *examiner, c *cluster) (probes []probe) {
	readers := c.representatives()
	if len(readers) == 0 || slices.ContainsFunc(readers, (*member).hasMajority) {
		return nil
	}
	for _, mode := range []readMode{localRead, checkedRead} {
		probes = append(probes, func() *Question { return askRead(e, readers[0], mode) })
	}
	return probes
}

func askRead(e *examiner, reader *member, mode readMode) *Question {
	c := reader.cluster
	key := newPair(c).key
	t := e.play(get(reader, key, mode))
	if t == nil {
		return nil
	}
	read := t.answered(reader, "get "+key)
	if read == nil {
		return nil
	}
	t.Caption = reader.name + readCaptions[failedRead]
	if read.succeeded() {
		t.Caption = reader.name + " answered the read."
	}
	return e.finish(Question{
		Kind: "read", Members: []string{reader.name}, Interest: telling,
		Text: fmt.Sprintf("A client now reads %s from %s%s. Does the read succeed?",
			code(key), reader.name, describeMode(c, mode)),
		Options:     []string{"Yes, it gets an answer", "No, it gets an error or no answer"},
		Answer:      yesOrNo(read.succeeded()),
		Explanation: explainRead(t, read, mode),
	}, c, t)
}

func describeMode(c *cluster, mode readMode) string {
	switch {
	case mode == localRead:
		return fmt.Sprintf(", which may answer from its own copy (%s)", code(mode.flag(c)))
	case mode.flag(c) == "":
		return ", with an ordinary read"
	default:
		return ", with " + code(mode.flag(c))
	}
}

func explainRead(t *trial, r *request, mode readMode) string {
	reader := t.members[r.Member]
	if !r.succeeded() {
		if mode == localRead || reader.hasMajority() {
			return sentences(noMajority(reader), failure(r))
		}
		return sentences("This kind of read waits for a leader that a majority still follows.",
			noMajority(reader), failure(r))
	}
	result := "The client was told that there is no such key."
	if value, found := strings.CutPrefix(r.reply.Result, "value "); found {
		result = "The read returned " + code(value) + "."
	}
	var route []string
	if passed := t.messageFor(r, "read", "forward"); passed != nil {
		route = append(route, fmt.Sprintf("%s asked its leader, %s.", passed.From, passed.To))
	}
	if check := t.messageFor(r, "confirm"); check != nil {
		route = append(route, check.From+" checked with the others that it still leads.")
	}
	switch {
	case len(route) > 0 || mode == checkedRead:
		return sentences(append(route, result)...)
	case r.applied == 0:
		return fmt.Sprintf("%s asked no other member, and its own copy was empty. %s", reader.name, result)
	default:
		return fmt.Sprintf("%s asked no other member, and its own copy went up to entry %d. %s",
			reader.name, r.applied, result)
	}
}
