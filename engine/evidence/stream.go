package evidence

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// maxStreams is how many an input follows at once. Past it they all begin new segments.
	maxStreams = 1000
	maxSource  = 255
	// A time may be this much before the last in one segment: some lines have whole seconds, and threads race to write.
	maxStepBack = 2 * second
)

// inputReader is the state of reading one input.
type inputReader struct {
	*Input
	reader *Reader
	index  int
	stem   string

	// heading is the name of the file that tail said the next lines are from.
	heading string
	// entry is the journal's entry whose fields are being gathered.
	entry    *envelope
	partials []*partial
	// unterminated says that the line is the last and has no ending, so it may have been cut.
	unterminated bool
	overlong     int
	hasProduct   bool

	streams map[source]*stream
	latest  *stream
	hosts   map[source]*host

	// These are reused from line to line.
	envelope envelope
	record   record
	fact     fact
	scratch  fields
}

// source is what the wrappers say of where a line came from.
type source struct{ host, program, process string }

// stream is the lines of an input that have one source.
type stream struct {
	source  source
	segment *segment
	run     *run
	// authors are the segments of the run, by the ID or address of their member.
	authors map[identity]*segment
	// last is the latest time of the run.
	last int64
	// toWrapper turns a line's own time into one on its wrapper's clock, where one of them has no zone.
	toWrapper int64
	// continues says that the last line may have more after it, such as a stack.
	continues bool
}

// host is where one product's lines came from. Systemd's lines there concern its stream, unless it has several members.
type host struct {
	stream  *stream
	author  identity
	several bool
}

func newInputReader(r *Reader, name string) *inputReader {
	input := &Input{Name: printable(name, MaxText)}
	r.inputs = append(r.inputs, input)
	return &inputReader{
		Input: input, reader: r, index: len(r.inputs) - 1, stem: rotationStem(input.Name),
		streams: map[source]*stream{}, hosts: map[source]*host{},
	}
}

// rotationSuffix matches what logrotate, lumberjack, the kubelet and Consul add to a rotated file's name.
var rotationSuffix = regexp.MustCompile(
	`(-\d{4}-\d\d-\d\dT[\d.-]+|-\d{19})?(\.log|\.json)([.-][\d.-]+)?(\.gz)?$|(\.\d+)?\.gz$`)

func rotationStem(name string) string { return rotationSuffix.ReplaceAllString(name, "") }

func (in *inputReader) found(format string) {
	if !slices.Contains(in.Formats, format) {
		in.Formats = append(in.Formats, format)
	}
}

func (in *inputReader) notUnderstood(line int) {
	in.Lines.NotUnderstood++
	if len(in.NotUnderstood) < maxNotUnderstood {
		in.NotUnderstood = append(in.NotUnderstood, line)
	}
}

// knownStream is the stream of a line, or nil if no line of a member's has come from its source.
func (in *inputReader) knownStream(e *envelope) *stream {
	from := source{e.host, e.program, e.process}
	if in.latest != nil && in.latest.source == from {
		return in.latest
	}
	return in.streams[from]
}

func (in *inputReader) streamOf(e *envelope) *stream {
	if st := in.knownStream(e); st != nil {
		in.latest = st
		return st
	}
	from := source{printable(e.host, maxSource), printable(e.program, maxSource), printable(e.process, maxSource)}
	if in.streams[from] == nil {
		if len(in.streams) == maxStreams {
			clear(in.streams)
			clear(in.hosts)
		}
		in.streams[from] = &stream{source: from, run: &run{}}
	}
	in.latest = in.streams[from]
	return in.latest
}

// interpret reads a whole line that is out of its wrappers.
func (in *inputReader) interpret(e *envelope) {
	if skipSpaces(e.text) == "" {
		return
	}
	rec := &in.record
	if !rec.parse(e.text) {
		if !in.interpretPlain(e) {
			in.notUnderstood(e.line)
		}
		return
	}
	rules := etcdRules
	if rec.format.product == consul {
		rules = consulRules
	}
	r := rules.match(rec)
	if r == nil && (isRetyped(rec) || rec.format.product == etcd && in.knownStream(e) == nil && !isEtcds(rec)) {
		in.notUnderstood(e.line)
		return
	}
	in.take(in.streamOf(e), e, rec, r)
}

// isRetyped reports whether an editor or a chat has put its own quotes, dashes or dots into a message, which may
// therefore have missed its rule. They are all in Unicode's block of general punctuation.
func isRetyped(rec *record) bool { return strings.Contains(rec.message, "\xe2\x80") }

// take applies a record, and its rule if it has one, to its stream.
func (in *inputReader) take(st *stream, e *envelope, rec *record, r *rule) {
	if in.unterminated && r != nil && st.mayBeCut(e, rec) {
		in.notUnderstood(e.line)
		return
	}
	in.found(rec.format.name)
	in.hasProduct = true
	st.continues = rec.format != zapJSON && rec.format != hclogJSON
	author, cluster := consulAuthor(rec), ""
	if rec.format.product == etcd {
		author, cluster = etcdAuthor(rec)
	}
	time := st.timeOf(rec.time, e.time)
	// A line that bypasses the logger has no zone, though the log's other lines may. Its time could be hours off.
	if bypasses := rec.byLibrary || r != nil && r.early; bypasses && !time.zoned && !st.isInUTC() {
		time = stamp{}
	}
	s := in.segmentFor(st, rec.format.product, time, author, r != nil && r.boots)
	if cluster != "" && s.cluster == "" && (author.id != "" || !s.run.mixed) {
		s.cluster = strings.Clone(cluster)
	}
	s.client = s.client || strings.HasPrefix(rec.logger, "agent.client")
	before := s.last
	now := s.advance(time, e.line)
	switch {
	case r != nil || rec.fatal || author != identity{}:
		s.preamble = preamble{}
	case time.known() && !s.preamble.reaches(now):
		s.preamble = preamble{before, s.last}
	}
	if r == nil && !rec.fatal {
		return
	}
	f := in.newFact(s, e, time, now)
	f.signed = author != identity{}
	if rec.time.known() {
		f.written = rec.time.micros
	}
	if r != nil {
		r.apply(s, rec, f)
	} else {
		f.kind, f.detail = Crashed, knownError(rec.message+" "+rec.fields.text("error"))
	}
	in.keep(f, e, func() string { return safeText(rec, r) })
}

func (in *inputReader) newFact(s *segment, e *envelope, time stamp, now int64) *fact {
	if !time.known() {
		time = stamp{micros: now, precision: unknownPrecision}
	}
	in.fact = fact{
		segment: s, input: in.index, line: e.line, count: 1,
		time: now, until: now, logged: time.micros, written: time.micros, precision: time.precision,
	}
	return &in.fact
}

func (r *rule) apply(s *segment, rec *record, f *fact) {
	f.kind, f.detail = r.kind, r.detail
	f.term, f.index, f.took = rec.fields.number("term"), rec.fields.number(r.index), rec.fields.duration(r.took)
	if peer := rec.fields.text(r.peer); s.product == etcd {
		f.peer.id = etcdID(peer)
	} else {
		f.peer = consulPeer(peer)
	}
	s.learn(f.peer)
	if r.then != nil {
		r.then(s, rec, f)
	}
	s.term = max(s.term, f.term)
	if s.product == consul {
		f.peer = s.complete(f.peer)
	}
}

// keep stores a fact if it tells an event.
func (in *inputReader) keep(f *fact, e *envelope, safe func() string) {
	s := f.segment
	if f.kind == "" || s.endedAt != 0 && !s.run.mixed && f.isPartOfEnding() {
		return
	}
	switch f.kind {
	case Started, Recovered:
		s.booting = s.product == consul && f.kind == Recovered
	case Stopping, Crashed:
		s.booting, s.endedAt = false, f.time
	}
	if kept := in.reader.facts.add(f); kept != nil {
		text := skipSpaces(e.text)
		if !in.reader.options.Values {
			text = safe()
		}
		kept.text = printable(text, MaxText)
	}
}

// isPartOfEnding reports whether a fact is no news from a member that is already ending. Such a member says so several
// times, and loses all its peers. But the first line of a shutdown does not say that it is a leave.
func (f *fact) isPartOfEnding() bool {
	return f.kind == PeerLost || f.kind == PeerUnhealthy || f.kind == Crashed ||
		f.kind == Stopping && f.detail != "leave"
}

// mayBeCut reports whether an input's unfinished last line ends in a value that is unlike those before it. Half of an
// ID would pass for another member, and half of a term for an earlier one.
func (st *stream) mayBeCut(e *envelope, rec *record) bool {
	if len(rec.fields) == 0 || st.segment == nil {
		return false
	}
	s, last := st.segment, rec.fields[len(rec.fields)-1]
	if !strings.HasSuffix(e.text, last.raw) {
		return false
	}
	switch last.key {
	case "term":
		return rec.fields.number("term") < s.term
	case "error", "_", "signal":
		return false
	case "configuration":
		return !strings.HasSuffix(last.raw, ")")
	}
	return last.raw != s.cluster && !slices.ContainsFunc(s.known, func(known identity) bool {
		return last.raw == known.id || last.raw == known.address || last.raw == known.name
	})
}

// isInUTC reports whether the stream has shown that its times need no zone.
func (st *stream) isInUTC() bool { return st.last != 0 && st.segment != nil && st.segment.zone == 0 }

// timeOf prefers a line's own time. Its wrapper may supply the zone, or the whole time.
func (st *stream) timeOf(own, wrapper stamp) stamp {
	if wrapper.known() && wrapper.micros < 0 {
		if own.known() {
			wrapper.micros = nearYear(wrapper.micros, own.micros)
		} else if st.last != 0 {
			wrapper.micros = nearYear(wrapper.micros, st.last)
		}
	}
	if own.known() && wrapper.known() {
		if difference, ok := asZone(wrapper.micros - own.micros); ok {
			st.toWrapper = difference
		}
	}
	switch {
	case own.zoned:
		return own
	case own.known():
		own.micros += st.toWrapper
		own.zoned, own.zone = wrapper.zoned, wrapper.zone
		return own
	case wrapper.known() && !wrapper.zoned && st.segment != nil && st.segment.zoned:
		wrapper.micros -= st.toWrapper
	}
	return wrapper
}

// segmentFor finds the segment that a line belongs to, which may be a new one.
func (in *inputReader) segmentFor(st *stream, product string, time stamp, author identity, boots bool) *segment {
	s := st.segment
	if time.known() {
		if st.last != 0 && time.micros < st.last-maxStepBack {
			st.run, st.authors, st.last = &run{}, nil, 0
			if s != nil && s.first.line == 0 && !s.overflows() { // It has only a banner, which has no time.
				s.run = st.run
			} else {
				s = nil
			}
		}
		if st.last == 0 || time.micros > st.last {
			st.last = time.micros
		}
	}
	switch {
	case s == nil || s.product != product:
		s = in.beginSegment(st, product)
		s.booted, s.booting = boots, boots
	case boots && !s.booting:
		s = in.beginProcess(st, s, time)
		s.booted, s.booting = true, true
	}
	if author != (identity{}) && !s.overflows() {
		s = in.segmentOfAuthor(st, s, author)
	}
	st.segment = s
	return s
}

// beginProcess returns the segment of a process that has just started, which takes over the last one's preamble.
func (in *inputReader) beginProcess(st *stream, last *segment, time stamp) *segment {
	p := last.preamble
	hasPreamble := time.known() && p.reaches(time.micros) && !last.overflows()
	isBlank := last.first.line == 0 || hasPreamble && p.before.line == 0
	if isBlank && last.self == (identity{}) && len(last.known) == 0 {
		return last
	}
	s := in.beginSegment(st, last.product)
	if hasPreamble && p.before.line != 0 && !s.overflows() {
		s.first, s.last, last.last = p.first, last.last, p.before
	}
	return s
}

func (in *inputReader) beginSegment(st *stream, product string) *segment {
	where := source{host: st.source.host, program: product}
	if in.hosts[where] == nil {
		in.hosts[where] = &host{}
	}
	in.hosts[where].stream = st
	return in.reader.newSegment(segment{
		reader: in.reader, input: in.index, product: product, host: st.source.host, stem: in.stem,
		run: st.run, previous: st.segment,
	})
}

// segmentOfAuthor returns the current segment, unless that is another member's.
func (in *inputReader) segmentOfAuthor(st *stream, s *segment, author identity) *segment {
	if author.matches(s.self) {
		return s
	}
	if author.or(s.self) != s.self.or(author) {
		if earlier := st.authors[author]; earlier != nil {
			st.run.mixed = true
			return earlier
		}
		s = in.beginSegment(st, s.product)
		if s.overflows() {
			return s
		}
	}
	author = author.clone()
	s.self = s.self.or(author)
	if st.authors == nil {
		st.authors = map[identity]*segment{}
	}
	st.authors[author] = s
	if h := in.hosts[source{host: s.host, program: s.product}]; h != nil {
		h.several = h.several || h.author != identity{} && h.author != author
		h.author = author
	}
	return s
}
